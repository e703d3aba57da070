"""A flat list of tokens whose brackets all match, which is what keeps a syntax error from spreading."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Final

from bearings.languages.cpp.syntax.words import CLOSERS, OPENERS

CLOSER_OF: Final = {"(": ")", "[": "]", "{": "}"}
BRACKETS: Final = OPENERS | CLOSERS
PADDING: Final = [";"] * 8  # More than any reader looks ahead.


class Tokens:
    def __init__(self, rows: list[list[str]], first_row: int = 0) -> None:
        tokens: list[str] = []
        starts = [0]
        for row in rows:
            tokens += row
            starts.append(len(tokens))
        self.tokens = tokens
        self.count = len(tokens)
        self.starts = starts
        """The index of each row's first token, and then `count`."""
        self.first_row = first_row
        self.closers = [0] * (len(tokens) + len(PADDING))
        """The index of the bracket that closes each token, or 0."""
        self.balanced = _match(tokens, self.closers)
        tokens += PADDING


def _match(tokens: list[str], closers: list[int]) -> bool:
    opened: list[int] = []
    for index, token in enumerate(tokens):
        if token not in BRACKETS:
            continue
        if token in CLOSER_OF:
            opened.append(index)
            continue
        if not opened:
            return False
        opener = opened.pop()
        if CLOSER_OF[tokens[opener]] != token:
            return False
        closers[opener] = index
    return not opened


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
        elif own_indent == 0 and rows[last_filled] == ["}"] and tokens[0].isidentifier():
            while stack and stack[-1][0] != "}":  # A declaration starts, so no other bracket can be open.
                close_unclosed(previous, last_filled)
            if previous[-1:] in ([")"], ["]"]):
                previous.append(";")
        for token in tokens:
            if token in CLOSER_OF:
                stack.append((CLOSER_OF[token], row, indent))
                braces += int(token == "{")
            elif token in CLOSERS:
                while token == "}" and stack and stack[-1][0] != "}":
                    close_unclosed(kept, row)
                is_extra = token == "}" and missing < 0 and (not stack or stack[-1][2] < own_indent)
                if is_extra or not stack or stack[-1][0] != token:
                    faults.append((row, row))
                    missing += int(is_extra)
                    continue
                stack.pop()
                braces -= int(token == "}")
            elif token == ";":
                while stack and stack[-1][0] != "}" and "for" not in rows[stack[-1][1]][:3] and token == tokens[-1]:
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
