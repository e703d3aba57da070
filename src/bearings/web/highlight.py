"""Source as coloured pieces of text. They travel as data, so the page never parses markup."""

from __future__ import annotations

import functools
import os
import time

from msgspec import Struct
from pygments.lexer import Lexer
from pygments.lexers import find_lexer_class_by_name, find_lexer_class_for_filename
from pygments.token import Token, _TokenType

MAX_LINE_LENGTH = 2000  # A longer line is generated, and some lexers' patterns take quadratic time on it.
MAX_CPU_SECONDS = 3.0  # Many thousand lines. The page shows the plain text meanwhile.

# Where Pygments would choose another language than the graph does, or none.
_LEXERS = {".h": "cpp", ".inc": "cpp", ".inl": "cpp", ".ipp": "cpp", ".mts": "typescript", ".cts": "typescript"}
_STYLES = {
    Token.Comment.Preproc: "meta",
    Token.Comment.PreprocFile: "string",
    Token.Comment: "comment",
    Token.Keyword.Type: "type",
    Token.Keyword.Constant: "number",
    Token.Keyword: "keyword",
    Token.Operator.Word: "keyword",
    Token.Name.Tag: "keyword",
    Token.Name.Builtin: "type",
    Token.Name.Class: "type",
    Token.Name.Function: "function",
    Token.Name.Attribute: "function",
    Token.Name.Decorator: "meta",
    Token.Literal.String: "string",
    Token.Literal.Number: "number",
    Token.Generic.Heading: "keyword",
    Token.Generic.Subheading: "keyword",
}


class Highlighted(Struct):
    lines: list[list[list[str]]]
    """For each of the text's first lines, its pieces as `[style, text]`. The lines after these stay plain."""


def highlight(path: str, text: str) -> Highlighted:
    lexer = _lexer(os.path.basename(path)[-255:])
    if lexer is None:
        return Highlighted([])
    source = text.split("\n")
    del source[next((at for at, line in enumerate(source) if len(line) > MAX_LINE_LENGTH), len(source)) :]
    deadline = time.thread_time() + MAX_CPU_SECONDS
    lines: list[list[list[str]]] = []
    pieces: list[list[str]] = []
    for _, token, value in lexer().get_tokens_unprocessed("".join(line + "\n" for line in source)):
        style = _style(token)
        for number, part in enumerate(value.split("\n")):
            if number:
                # Some lexers drop or rewrite text, and what is shown must be what is in the file.
                if ["".join(piece[1] for piece in pieces)] != source[len(lines) : len(lines) + 1]:
                    return Highlighted(lines)
                lines.append(pieces)
                pieces = []
            if pieces and pieces[-1][0] == style:
                pieces[-1][1] += part
            elif part:
                pieces.append([style, part])
        if not pieces and time.thread_time() > deadline:
            break
    return Highlighted(lines)


@functools.lru_cache(maxsize=256)
def _lexer(name: str) -> type[Lexer] | None:
    chosen = _LEXERS.get(os.path.splitext(name)[1].lower())
    if chosen:
        return find_lexer_class_by_name(chosen)
    return find_lexer_class_for_filename(name) or find_lexer_class_for_filename(name.lower())


@functools.cache
def _style(token: _TokenType) -> str:
    return next((style for kind, style in _STYLES.items() if token in kind), "")
