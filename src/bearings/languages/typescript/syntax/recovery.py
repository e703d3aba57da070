"""Confines a syntax error to its own lines. Left alone, an unclosed bracket can dissolve every declaration around it.

Indentation still shows where statements and members begin and end, so each is parsed apart, and the smallest ones that
fail are blanked out.
"""

from __future__ import annotations

import re
from typing import Final

from tree_sitter import Node, Parser

from bearings.languages.kit.trees import unparsed_ranges

MAX_DEPTH: Final = 6  # Each level parses the damaged part again; below this, the part is given up whole.
MAX_SEARCHED_LINES: Final = 12  # Trying to leave out each line takes quadratic time.
BLANKS: Final = bytes(byte if byte == ord("\n") else ord(" ") for byte in range(256))
CONTINUATION: Final = re.compile(rb"[)\]}>.,?:|&*+=`{]|(?:else|catch|finally|extends|implements)\b")
WRAPPERS: Final = (
    (b"", b""),
    (b"class C{\n", b"\n}"),
    (b"x={\n", b"\n}"),
    (b"interface I{\n", b"\n}"),
    (b"switch(x){\n", b"\n}"),
)
"""A part is sound if it parses as a statement, or as a member of any of these."""


def without_damage(parser: Parser, source: bytes, root: Node) -> tuple[Node, list[tuple[int, int]]]:
    """A better tree if there is one, and the lines that were taken out or completed to get it."""
    lines = source.split(b"\n")
    changed: list[tuple[int, int]] = []
    _repair(parser, lines, 0, len(lines), 0, changed)
    repaired = parser.parse(b"\n".join(lines)).root_node
    lost = _size(changed) + _size(unparsed_ranges(repaired))
    # The parser understates its losses: an unclosed bracket is one missing token to it.
    is_unbalanced = source.count(b"{") != source.count(b"}") or source.count(b"(") != source.count(b")")
    is_better = lost <= _size(unparsed_ranges(root)) or (is_unbalanced and lost * 2 < len(lines))
    return (repaired, changed) if is_better else (root, [])


def _size(ranges: list[tuple[int, int]]) -> int:
    return sum(last - first + 1 for first, last in ranges)


def _repair(
    parser: Parser, lines: list[bytes], first: int, end: int, depth: int, changed: list[tuple[int, int]]
) -> None:
    for start, stop in _parts(lines, first, end):
        if _is_sound(parser, lines[start:stop], depth):
            continue
        original, count = lines[start:stop], len(changed)
        opening = next((at for at in range(start, stop) if lines[at].rstrip().endswith(b"{")), stop)
        if depth < MAX_DEPTH and opening < stop - 1:
            is_closed = lines[stop - 1].lstrip().startswith(b"}") and _indent(lines[stop - 1]) == _indent(lines[start])
            _repair(parser, lines, opening + 1, stop - is_closed, depth + 1, changed)
            if not is_closed and _close(lines, stop):
                changed.append((stop, stop))
            if _is_sound(parser, lines[start:stop], depth):
                continue
        lost = _faulty_lines(parser, original, depth)
        lines[start:stop] = [line.translate(BLANKS) if at in lost else line for at, line in enumerate(original)]
        changed[count:] = [(start + lost.start + 1, start + lost.stop)]


def _faulty_lines(parser: Parser, lines: list[bytes], depth: int) -> range:
    """The one line without which a short part is sound, or else all of them."""
    for at in reversed(range(len(lines) if len(lines) <= MAX_SEARCHED_LINES else 0)):
        if _is_sound(parser, lines[:at] + lines[at + 1 :], depth):
            return range(at, at + 1)
    return range(len(lines))


def _close(lines: list[bytes], stop: int) -> bool:
    """Add the closing brace that a part lacks, in place of white space or at the end of the file."""
    last = lines[stop - 1]
    if stop == len(lines) or not any(map(bytes.strip, lines[stop:])):
        lines[stop - 1] += b"}"
    elif last.endswith((b" ", b";")):
        lines[stop - 1] = last[:-1] + b"}"
    elif last.endswith(b"}") and last[-2:-1].isspace():
        lines[stop - 1] = last[:-2] + b"}}"
    else:
        return False
    return True


def _is_sound(parser: Parser, lines: list[bytes], depth: int) -> bool:
    text = b"\n".join(lines)
    wrappers = WRAPPERS if depth else WRAPPERS[:1]
    return any(not parser.parse(before + text + after).root_node.has_error for before, after in wrappers)


def _indent(line: bytes) -> int:
    return len(line) - len(line.lstrip(b" \t;"))


def _parts(lines: list[bytes], first: int, end: int) -> list[tuple[int, int]]:
    """Each starts at a line that is indented no deeper than the first, and ends with its last line of text."""
    parts: list[tuple[int, int]] = []
    margin = -1
    in_template = in_comment = decorates = attached = False
    for at in range(first, end):
        line = lines[at]
        text = line.strip()
        if not text or (text.startswith(b"//") and not in_template):
            continue
        if margin < 0:
            margin = _indent(line) if at else 0  # What is blank before the first line is a component's `<script>`.
        continues = in_template or in_comment or attached or _indent(line) > margin or CONTINUATION.match(text)
        if continues and parts:
            parts[-1] = (parts[-1][0], at + 1)
        else:
            parts.append((at, at + 1))
        if in_comment or (text.startswith(b"/*") and not in_template):
            in_comment = b"*/" not in text
        elif (text.count(b"`") - text.count(b"\\`")) % 2:
            in_template = not in_template
        if _indent(line) <= margin:
            decorates = text.startswith(b"@") or (decorates and text.startswith((b")", b"}")))
        attached = decorates or text.endswith(b"=>")
    return parts
