"""Helpers shared by the tests."""

import os
import re
import textwrap
from pathlib import Path

import pytest


def parse_project(text):
    """Split one string into files: each starts at a line `--- path`."""
    _, *parts = re.split(r"^--- (.+)\n", textwrap.dedent(text), flags=re.MULTILINE)
    return dict(zip(parts[::2], parts[1::2], strict=True))


def write_project(root, text):
    for name, content in parse_project(text).items():
        path = Path(root, name)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(content, encoding="utf-8")
    return Path(root)


def require(found, what):
    """Skip a test whose real component is missing, except in CI, where that is a failure."""
    if not found:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{what} is not installed")
    return found
