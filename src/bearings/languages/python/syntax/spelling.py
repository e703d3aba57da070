"""Turns tokens back into the texts that a symbol shows."""

from __future__ import annotations

import re
from typing import Final

from bearings.languages.python.syntax.tokens import CLOSERS, END, is_string, unquoted

MAX_SIGNATURE_TOKENS: Final = 200  # The engine keeps 300 characters.
MAX_DOC: Final = 2000  # The engine keeps 1,000 characters, which may be indented.
_ESCAPE: Final = re.compile(r"""\\(?:\n|([\\"']))""")


def header(tokens: list[str], start: int, end: int) -> str:
    """A header's tokens on one line, spaced as they are usually written."""
    parts: list[str] = []
    earlier, before = "(", "("
    is_annotated = False
    depth = 0
    for token in tokens[start : min(end, start + MAX_SIGNATURE_TOKENS)]:
        if token == ")" and before == ",":
            parts.pop()
        is_plain_default = not is_annotated and (token == "=" or before == "=")
        parts.append(token if is_plain_default or _is_tight(earlier, before, token) else " " + token)
        if token in CLOSERS:
            depth += 1
        elif token in ")]}":
            depth -= 1
        if depth == 1 and token in ",:":
            is_annotated = token == ":"
        earlier, before = before, token
    return "".join(parts)


def docstring(tokens: list[str], at: int) -> str:
    """The text of the statement at a position, if it is only a string."""
    token = tokens[at]
    if not is_string(token) or tokens[at + 1] != END:
        return ""
    text = unquoted(token)[:MAX_DOC]
    if "\\" in text and token[0] not in "rR":
        text = _ESCAPE.sub(r"\1", text)
    text = text.strip()
    return "\n".join([line.strip() for line in text.split("\n")]) if "\n" in text else text


def _is_tight(earlier: str, before: str, token: str) -> bool:
    if before in CLOSERS or token in ")]},:":
        return True
    if token in CLOSERS and before not in ("=", ",", ":", "->", "|"):
        return True
    follows_operand = earlier[-1].isalnum() or earlier[-1] in ")]}_"
    return before in ("*", "**", "-") and not follows_operand
