"""Reads where a project keeps its importable code from `pyproject.toml` and `setup.cfg`."""

from __future__ import annotations

import configparser
import posixpath
import tomllib
from collections.abc import Iterator
from typing import Any

from bearings.languages.language import SourceFile
from bearings.languages.old.facts import Entry, Facts
from bearings.languages.python import keys

# The settings under `[tool]` that name folders on the import path. A `*` stands for each item of a list.
FOLDER_SETTINGS = (
    ("setuptools", "package-dir", ""),
    ("setuptools", "packages", "find", "where"),
    ("poetry", "packages", "*", "from"),
    ("hatch", "build", "sources"),
    ("hatch", "build", "targets", "wheel", "sources"),
    ("pdm", "build", "package-dir"),
    ("uv", "build-backend", "module-root"),
    ("maturin", "python-source"),
    ("pytest", "pythonpath"),
    ("pytest", "ini_options", "pythonpath"),
    ("pyright", "extraPaths"),
    ("mypy", "mypy_path"),
)
PACKAGE_SETTINGS = (("hatch", "build", "packages"), ("hatch", "build", "targets", "wheel", "packages"))


def extract(file: SourceFile, facts: Facts) -> None:
    text = file.text.decode("utf-8", "replace")
    try:
        folders = list(_pyproject_folders(text) if file.path.endswith(".toml") else _setup_folders(text))
    except (ValueError, configparser.Error):
        folders = []
        facts.unparsed.append((1, text.count("\n") + 1))
    facts.publish(keys.PROJECT + posixpath.dirname(file.path), Entry("project", data=folders))


def _pyproject_folders(text: str) -> Iterator[str]:
    tool = tomllib.loads(text).get("tool")
    for setting in FOLDER_SETTINGS:
        yield from _strings(tool, setting)
    for setting in PACKAGE_SETTINGS:
        yield from map(posixpath.dirname, _strings(tool, setting))


def _strings(value: Any, setting: tuple[str, ...]) -> Iterator[str]:
    if isinstance(value, list):
        for item in value:
            yield from _strings(item, setting[1:] if setting[:1] == ("*",) else setting)
    elif setting and isinstance(value, dict):
        yield from _strings(value.get(setting[0]), setting[1:])
    elif not setting and isinstance(value, str):
        yield value.rstrip("/")


def _setup_folders(text: str) -> Iterator[str]:
    settings = configparser.ConfigParser(interpolation=None, strict=False)
    settings.read_string(text)
    yield from settings.get("options.packages.find", "where", fallback="").split()
    yield from settings.get("tool:pytest", "pythonpath", fallback="").split()
    for line in settings.get("options", "package_dir", fallback="").splitlines():
        if line.startswith("="):
            yield line[1:].strip()
