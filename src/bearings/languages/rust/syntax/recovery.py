"""Keeps a mistake in one function's body from taking the rest of the file with it.

The parser's own recovery follows brackets, so one that is left open swallows every later item. Indentation still shows
where the function ends.
"""

from __future__ import annotations

import re
from typing import Final

from tree_sitter import Parser

_FUNCTION_BODY: Final = re.compile(
    rb"""^([ \t]*+)(?:[\w()"]++\ ){0,5}?fn\ (?:[^{;]|;\ ){0,2000}+
    (\{[^\n}]*+\n (?:\1[ \t][^\n]*+\n|[ \t]*+\n|//[^\n]*+\n)*+ \1\})""",
    re.MULTILINE | re.VERBOSE,
)
_NOT_A_LINE_END: Final = re.compile(rb"[^\n]")


def without_broken_bodies(parser: Parser, text: bytes) -> tuple[bytes, dict[int, bytes]]:
    """The text with those bodies emptied that do not parse, and the bodies by their offsets."""
    repaired, bodies = bytearray(text), {}
    for function in _FUNCTION_BODY.finditer(text):
        if parser.parse(function[2]).root_node.has_error:
            start, end = function.span(2)
            bodies[start] = function[2]
            repaired[start + 1 : end - 1] = _NOT_A_LINE_END.sub(b" ", function[2][1:-1])
    return bytes(repaired), bodies
