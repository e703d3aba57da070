"""Gets the best tree that a grammar will give for a file, and says which lines it does not stand for."""

import re
from collections.abc import Iterator

from tree_sitter import Node

from bearings.languages.kit.trees import MAX_UNPARSED_RANGES, end_line_of, line_of, unparsed_ranges
from bearings.languages.tier.description import Description

MAX_NESTING = 400  # Levels of the tree. A chain of calls takes two for each link.

Ranges = list[tuple[int, int]]
_DIRECTIVE = re.compile(rb"\s*#\s*(if|elif|elseif|else|endif)\b")
_BRACKETS = re.compile(
    rb"""//.*|/\*(?s:.*?)(?:\*/|\Z)|(?<!\S)# .*|"(?:[^"\\\n]|\\.)*+"?|'(?:[^'\\\n]|\\.)*+'|[][(){}]|\n[ \t]*"""
)
_OPENER_OF = {b")": b"(", b"]": b"["}
_EMPTY_PAIRS = {pair[0]: pair for pair in (b"()", b"[]", b"{}")}
_UNFINISHED = re.compile(rb"(?m)(?:\.|->|::|=)(?=[ \t]*+\n\s*+(?:\}|end\b))")


def parse(description: Description, text: bytes) -> tuple[Node, Ranges]:
    """The tree may be of a mended text, in which everything is where it was."""
    root = description.parser.parse(text).root_node
    ranges = unparsed_ranges(root)
    for mended in _mended(description, text) if ranges else ():
        other = description.parser.parse(mended).root_node
        other_ranges = unparsed_ranges(other) + _blanked(text, mended)
        if _extent(unparsed_ranges(other)) < _extent(unparsed_ranges(root)):
            root, ranges = other, other_ranges
        if not root.has_error:
            break
    return root, (_too_deep(root) + ranges)[:MAX_UNPARSED_RANGES]


def first_branches(text: bytes) -> bytes:
    """Blank the lines of `#if` and `#endif`, and all branches but the first."""
    lines = text.split(b"\n")
    is_past_first: list[bool] = []
    hiding = 0
    for number, line in enumerate(lines):
        directive = _DIRECTIVE.match(line)
        if directive and directive[1] == b"if":
            is_past_first.append(False)
        elif directive and is_past_first:
            hiding -= is_past_first.pop()
            if directive[1] != b"endif":
                is_past_first.append(True)
                hiding += 1
        if directive or hiding:
            lines[number] = b" " * len(line)
    return b"\n".join(lines)


def _mended(description: Description, text: bytes) -> Iterator[bytes]:
    mended = description.mend(text) if description.mend else text
    if mended != text:
        yield mended
    if (finished := _without_unfinished(text)) != text:
        yield finished
        if description.mend and mended != text:
            yield description.mend(finished)


def _without_unfinished(text: bytes) -> bytes:
    """Blank what is being typed: a bracket that is never closed, with the rest of its line, or a last operator."""
    unclosed, open_braces = _unclosed(text, by_indentation=False)
    if open_braces:
        unclosed, open_braces = _unclosed(text, by_indentation=True)
    mended = bytearray(_UNFINISHED.sub(lambda operator: b" " * len(operator[0]), text) + b"\n")
    for opener in unclosed[:MAX_UNPARSED_RANGES]:
        start, end = opener - text.endswith(b" ", 0, opener), mended.index(b"\n", opener)
        mended[start:end] = (_EMPTY_PAIRS[text[opener]] if end - start > 1 else b"").ljust(end - start)
    return bytes(mended[:-1]) + b"}" * open_braces


def _unclosed(text: bytes, *, by_indentation: bool) -> tuple[list[int], int]:
    """The offsets of the brackets that lack their closer, and how many braces are still open at the end."""
    pending: list[tuple[int, int]] = []
    unclosed = []
    indentation, line_start = 0, 0
    for token in _BRACKETS.finditer(text):
        if token[0].startswith(b"\n"):
            indentation, line_start = len(token[0]), token.end()
        elif token[0] in (b"(", b"[", b"{"):
            pending.append((token.start(), indentation))
        elif token[0] == b"}":
            skips_deeper = by_indentation and token.start() == line_start
            while pending:
                start, opened_at = pending.pop()
                if text.startswith(b"{", start) and not (skips_deeper and opened_at > indentation):
                    break
                unclosed.append(start)
        elif token[0] in _OPENER_OF and pending and text.startswith(_OPENER_OF[token[0]], pending[-1][0]):
            pending.pop()
    others = [start for start, _ in pending if not text.startswith(b"{", start)]
    return unclosed + others, len(pending) - len(others)


def _blanked(text: bytes, mended: bytes) -> Ranges:
    """The lines that lost code. Mending that only adds a semicolon, or hides a directive, loses none."""
    ranges: Ranges = []
    for number, (old, new) in enumerate(zip(text.split(b"\n"), mended.split(b"\n"), strict=True), 1):
        if old != new and old.replace(b";", b" ") != new.replace(b";", b" ") and not _DIRECTIVE.match(old):
            first = ranges.pop()[0] if ranges and ranges[-1][1] == number - 1 else number
            ranges.append((first, number))
    return ranges


def _extent(ranges: Ranges) -> int:
    return sum(last - first + 1 for first, last in ranges)


def _too_deep(root: Node) -> Ranges:
    ranges: Ranges = []
    pending = [(root, 0)]
    while pending and len(ranges) < MAX_UNPARSED_RANGES:
        node, depth = pending.pop()
        if depth == MAX_NESTING:
            ranges.append((line_of(node), end_line_of(node)))
        else:
            pending += [(child, depth + 1) for child in node.children if depth + child.descendant_count > MAX_NESTING]
    return ranges
