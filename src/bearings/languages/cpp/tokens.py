"""A flat list of tokens whose brackets all match, which is what keeps a syntax error from spreading."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import accumulate, chain, compress, count

from bearings.languages.cpp.words import CLOSERS, OPENERS

CLOSER_OF = {"(": ")", "[": "]", "{": "}"}
BRACKETS = OPENERS | CLOSERS
PADDING = [";"] * 8  # More than any reader looks ahead.


class Tokens:
    def __init__(self, rows: Sequence[list[str]], first_row: int = 0) -> None:
        self.tokens = tokens = list(chain.from_iterable(rows))
        self.count = len(tokens)
        self.starts = [0, *accumulate(map(len, rows))]
        """The index of each row's first token."""
        self.first_row = first_row
        self.closers: dict[int, int] = {}
        """By the index of each opening bracket."""
        self.balanced = self._match()
        tokens += PADDING

    def _match(self) -> bool:
        tokens, closers = self.tokens, self.closers
        stack: list[int] = []
        for index in compress(count(), map(BRACKETS.__contains__, tokens)):
            token = tokens[index]
            if token in CLOSER_OF:
                stack.append(index)
            elif stack and CLOSER_OF[tokens[opener := stack.pop()]] == token:
                closers[opener] = index
            else:
                return False
        return not stack


def repaired(rows: Sequence[list[str]], lines: Sequence[bytes]) -> tuple[list[list[str]], list[tuple[int, int]]]:
    """Balance the brackets of code that is being edited, and give the ranges of rows that were guessed at.

    Indentation tells which brace is missing: a `}` that starts its line closes a `{` that is indented no further.
    """
    result: list[list[str]] = [[] for _ in rows]
    faults: list[tuple[int, int]] = []
    stack: list[tuple[str, int, int]] = []  # The closer, its opener's row, and that statement's indentation.
    braces = indent = last_filled = 0
    missing = sum(row.count("{") - row.count("}") for row in rows)

    def close_unclosed(into: list[str], row: int) -> None:
        nonlocal braces, missing
        closer, opened, _ = stack.pop()
        into.append(closer)
        faults.append((opened, row))
        if closer == "}":
            braces, missing = braces - 1, missing - 1

    for row, tokens in enumerate(rows):
        if not tokens:
            continue
        kept, previous = result[row], result[last_filled]
        own_indent = len(lines[row]) - len(lines[row].lstrip()) if row < len(lines) else 0
        if not stack or stack[-1][0] == "}":
            indent = own_indent
        if tokens[0] == "}":
            while stack and (stack[-1][0] != "}" or (missing > 0 and braces > 1 and stack[-1][2] > own_indent)):
                close_unclosed(previous, last_filled)
        elif missing > 0 and own_indent == 0 and _leaves_indented_block(stack, rows, lines, last_filled, tokens):
            close_unclosed(previous, last_filled)
        for token in tokens:
            if token in CLOSER_OF:
                stack.append((CLOSER_OF[token], row, indent))
                braces += token == "{"
            elif token in CLOSERS:
                while token == "}" and stack and stack[-1][0] != "}":
                    close_unclosed(kept, row)
                is_extra = token == "}" and missing < 0 and (not stack or stack[-1][2] < own_indent)
                if is_extra or not stack or stack[-1][0] != token:
                    faults.append((row, row))
                    missing += is_extra
                    continue
                stack.pop()
                braces -= token == "}"
            elif token == ";":
                while stack and stack[-1][0] != "}" and "for" not in rows[stack[-1][1]][:3] and token is tokens[-1]:
                    close_unclosed(kept, row)
            kept.append(token)
        last_filled = row
    while stack:
        close_unclosed(result[last_filled], last_filled)
    return result, faults


def _leaves_indented_block(
    stack: list[tuple[str, int, int]], rows: Sequence[list[str]], lines: Sequence[bytes], previous: int, row: list[str]
) -> bool:
    """Whether an unindented row follows the statements of a body that was never closed."""
    if not stack or stack[-1][0] != "}" or row[-1] == ":" or previous >= len(lines):
        return False
    return rows[previous][-1] in {";", "}"} and lines[previous][:1].isspace() and rows[stack[-1][1]][0] != "namespace"
