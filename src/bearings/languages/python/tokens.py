"""Splits source into the tokens that the readers walk.

Python is read from tokens, with no syntax tree: building and walking a tree costs more than all else that indexing
does, and a language of lines and brackets needs none to recover from errors. A dotted name is one token.
"""

from __future__ import annotations

import re

END = "\n"
"""The token that ends a logical line."""
CLOSERS = {"(": ")", "[": "]", "{": "}"}

# Anything beyond ASCII counts as a letter. Written as what is left out, since a wide range is slow to compile.
_WORD = r"[^\x00-/:-@\[-^`{-\x7f]"
_LETTER = r"[^\x00-@\[-^`{-\x7f]"
_BRACES = r"\{(?:[^{}]++|\{(?:[^{}]++|\{[^{}]*+\}){0,50}\}){0,50}\}"
_HASH = r"\#[^\n{}]*+(?:\n|(?=[{}]))"  # A comment, or else part of a format.
FIELD = rf"""\{{(?!\{{)(?:[^{{}}"'\#]++|"(?:[^"\\\n]++|\\.)*"|'(?:[^'\\\n]++|\\.)*'|{_HASH}|{_BRACES}){{0,50}}\}}"""
"""A formatted string's replacement field, which may hold the string's own kind of quote. It has few parts, which
keeps a line full of unclosed fields from taking quadratic time. Each text matches it in one way at most, and `{{`
never does: otherwise an unclosed string takes exponential time."""


def _strings(quote: str) -> str:
    long = rf"(?<!\\){quote * 3}[^{quote}\\]*+(?:(?:\\.|{quote}(?!{quote * 2}))[^{quote}\\]*+)*{quote * 3}"
    return rf"{long}|{quote}[^{quote}\\\n]*+(?:\\.[^{quote}\\\n]*+)*{quote}?"


def _formatted(quote: str) -> str:
    return rf"{quote}(?!{quote * 2})(?:[^{quote}\\\n{{]++|\\[^{{]|\\(?=\{{)|\{{\{{|{FIELD})*{quote}"


_STRING = "|".join(map(_strings, "\"'"))
_split = re.compile(
    r"[ \t\f\r]*+("
    rf"""{_LETTER}{_WORD}*+(?!["'])(?:\.{_WORD}++)*"""
    r"|[,()\[\]{}]"
    r"|\n(?:[ \t\f]*+(?:\#[^\n]*+)?\n)*[ \t\f]*+"
    r"|[-+*/<>=!|&%^@:](?:(?<=-)>|(?<=\*)\*?=?|(?<=/)/?=?|(?<=<)<?=?|(?<=>)>?=?|=?)"
    rf"|{_STRING}"
    rf"|\.{_WORD}++(?:\.{_WORD}++)*"
    r"|[0-9][0-9A-Za-z_.]*+"
    r"|\#[^\n]*+\n(?:[ \t\f]*+(?:\#[^\n]*+)?\n)*[ \t\f]*+"
    rf"""|(?i:r?[ft]|[ft]r)(?:{_formatted('"')}|{_formatted("'")})"""
    rf"|[rRbBuUfFtT]{{1,2}}(?:{_STRING})"
    rf"|\\\n|\.\.\.|{_WORD}++|."
    ")",
    re.DOTALL,
).findall
_STRUCTURAL = frozenset({*CLOSERS, *CLOSERS.values(), "for", "def", "class"})
_COMPOUND = frozenset({"def", "class", "async", "if", "elif", "for", "while", "with", "except"})
_STATEMENT_ONLY = frozenset(
    {"def", "class", "return", "raise", "import", "while", "with", "try", "except", "finally", "elif", "pass", "del"}
)


class UnbalancedError(Exception):
    pass


class Tokens:
    """A text's tokens, whose brackets always match. Positions are indexes into `texts`."""

    __slots__ = ("broken_lines", "ends", "indents", "lines", "loops", "texts")

    def __init__(self, text: str, first_line: int = 1) -> None:
        self.broken_lines: list[int] = []
        pieces = _split(f"\n{text}\n".replace("\n\f", "\n"))  # A form feed is no indentation.
        try:
            self._arrange(pieces, first_line - 1)
        except UnbalancedError:
            self._arrange(self._balanced(pieces, first_line - 1), first_line - 1)

    def _arrange(self, pieces: list[str], line: int) -> None:
        texts: list[str] = []
        lines: list[int] = []
        indents: dict[int, int] = {}  # Of each logical line, by its first token.
        ends: dict[int, int] = {}  # A bracket's closer, and what follows the body of a `def` or `class`.
        loops: dict[int, int] = {}  # The first `for` directly inside a bracket.
        self.texts, self.lines, self.indents, self.ends, self.loops = texts, lines, indents, ends, loops
        brackets: list[int] = []
        definitions = [(-2, 0)]
        indent = 0
        for piece in pieces:
            if piece in _STRUCTURAL:
                if piece in CLOSERS:
                    brackets.append(len(texts))
                elif piece in ")]}":
                    if not brackets or CLOSERS[texts[opener := brackets.pop()]] != piece:
                        raise UnbalancedError
                    ends[opener] = len(texts)
                elif piece == "for":
                    if brackets:
                        loops.setdefault(brackets[-1], len(texts))
                elif brackets:
                    raise UnbalancedError
                else:
                    definitions.append((indent, len(texts)))
            elif "\n" in piece:
                if piece[0] not in "\n#\\":
                    texts.append(piece)
                    lines.append(line)
                elif not brackets and piece[0] != "\\":
                    if texts and texts[-1] != END:
                        texts.append(END)
                        lines.append(line)
                    indent = indents[len(texts)] = len(piece) - piece.rfind("\n") - 1
                    while indent <= definitions[-1][0]:
                        ends[definitions.pop()[1]] = len(texts)
                line += piece.count("\n")
                continue
            texts.append(piece)
            lines.append(line)
        if brackets:
            raise UnbalancedError
        if texts and texts[-1] != END:
            texts.append(END)
            lines.append(line)
        ends.update({position: len(texts) for _, position in definitions[1:]})
        indents[len(texts)] = -1
        texts += [END] * 3  # Readers look this far ahead.
        lines += [line] * 3

    def _balanced(self, pieces: list[str], line: int) -> list[str]:
        """Close each open bracket where its statement seems to end, and drop the closers that match nothing."""
        balanced: list[str] = []
        wanted: list[str] = []
        indent, start, start_line = 0, 0, line

        def close() -> None:
            is_header = balanced[-1] == ":" and balanced[start] in _COMPOUND
            position = len(balanced) - is_header
            balanced[position:position] = reversed(wanted)
            wanted.clear()
            self.broken_lines.append(start_line)

        for piece, following in zip(pieces, [*pieces[1:], "def"], strict=True):
            if piece[0] in "\n#":
                width = len(piece) - piece.rfind("\n") - 1
                is_header = len(wanted) == 1 and balanced[-1] == ":" and balanced[start] in _COMPOUND
                if wanted and (
                    is_header or following in _STATEMENT_ONLY or (width <= indent and following not in ")]}")
                ):
                    close()
                if not wanted:
                    indent, start, start_line = width, len(balanced) + 1, line + piece.count("\n")
            elif piece in CLOSERS:
                wanted.append(CLOSERS[piece])
            elif piece in ")]}":
                if not wanted or wanted[-1] != piece:
                    self.broken_lines.append(line)
                    continue
                wanted.pop()
            elif wanted and piece in {"def", "class"}:
                close()
            balanced.append(piece)
            line += piece.count("\n")
        if wanted:
            close()
        return balanced
