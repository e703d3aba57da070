"""Evaluates `cfg` conditions, only ever to choose among definitions that exclude each other."""

from __future__ import annotations

import re
from collections.abc import Collection

# One fixed build, so that a tree gives the same graph on every machine.
ASSUMED = frozenset(
    {
        "test",
        "unix",
        "debug_assertions",
        'target_os="linux"',
        'target_family="unix"',
        'target_env="gnu"',
        'target_arch="x86_64"',
        'target_endian="little"',
        'target_pointer_width="64"',
        'panic="unwind"',
    }
)

_TOKEN = re.compile(r'\w+\(|\w+(?:="[^"]*")?|\)')


def holds(condition: str, features: Collection[str]) -> bool:
    """Whether a condition, written without spaces, holds in a test build with these features."""
    groups: list[tuple[str, list[bool]]] = [("all(", [])]
    for token in _TOKEN.findall(condition):
        if token.endswith("("):
            groups.append((token, []))
        elif token != ")":
            is_enabled = token.startswith('feature="') and token[9:-1] in features
            groups[-1][1].append(is_enabled or token in ASSUMED or token.startswith("target_has_atomic"))
        elif len(groups) > 1:
            operator, results = groups.pop()
            groups[-1][1].append(all(results) if operator == "all(" else any(results) != (operator == "not("))
    return all(groups[0][1])
