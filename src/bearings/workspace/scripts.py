"""Tells a script's language from its first line."""

import re

FIRST_LINE_BYTES = 256  # As far as Linux reads.

_INTERPRETERS = {
    "python": rb"python[\d.]*w?|pypy[\d.]*|uv +run|pipx +run",
    "typescript": rb"tsx|ts-node[\w-]*|deno|bun",
    "javascript": rb"node|nodejs|zx",
}
_SHEBANGS = {
    dialect: re.compile(rb"(?:\xef\xbb\xbf)?#!(?:[^\n]*[/ \t])?(?:%b)(?:\s|\Z)" % programs).match
    for dialect, programs in _INTERPRETERS.items()
}
_NOT_RUN = ("~", ".bak", ".in", ".j2", ".old", ".orig", ".rej", ".template", ".tmpl")


def may_be_script(name: str, mode: int) -> bool:
    """Whether a file that its extension does not explain is worth a look."""
    return ("." not in name[1:] or bool(mode & 0o111)) and not name.endswith(_NOT_RUN)


def dialect_of(start: bytes) -> str | None:
    first_line = start[:FIRST_LINE_BYTES]
    return next((dialect for dialect, matches in _SHEBANGS.items() if matches(first_line)), None)
