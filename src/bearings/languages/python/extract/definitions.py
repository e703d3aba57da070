"""What functions and classes share: decorators, identity, symbol and body."""

from __future__ import annotations

from typing import Final

from bearings.facts import kinds
from bearings.facts.depth import TooDeepError
from bearings.languages.python.extract import (
    classes,
    expressions,
    functions,
    names,
    statements,
)
from bearings.languages.python.extract.reader import Reader
from bearings.languages.python.extract.records import (
    UNKNOWN,
    Namespace,
)
from bearings.languages.python.syntax import spelling
from bearings.languages.python.syntax.cursor import BrokenError
from bearings.languages.python.syntax.grammar import RESERVED
from bearings.languages.python.syntax.tokens import END

ACCESSORS: Final = ("setter", "deleter", "getter")


def definition(reader: Reader, indent: int) -> None:
    """The cursor is at `def`, `class` or a decorator. Decorators are passed on as the positions of their `@`."""
    cursor = reader.cursor
    decorators: list[int] = []
    while cursor.token() == "@":
        decorators.append(cursor.at)
        cursor.at = cursor.line_end(cursor.at) + 1
    keyword = cursor.at + 1 if cursor.token() == "async" else cursor.at
    if cursor.tokens[keyword] == "def":
        cursor.at = keyword
        functions.function(reader, indent, decorators)
    elif cursor.tokens[keyword] == "class":
        cursor.at = keyword
        classes.class_(reader, indent, decorators)
    else:
        reader.mark_broken(decorators[0], decorators[-1])


def identity(namespace: Namespace, name: str, is_declaration: bool) -> str:
    """Tell apart the definitions of one name, as in the arms of an `if`. A declaration joins the next one."""
    count = namespace.counts.get(name, 0)
    if not is_declaration:
        namespace.counts[name] = count + 1
    return f"{namespace.members}{name}#{count}" if count else namespace.members + name


def symbol(reader: Reader, key: str, kind: str, keyword: int, colon: int, decorators: list[int], flags: int) -> int:
    """Make a symbol of the `def` or `class` whose header lies between two positions, and give its id."""
    tokens, lines = reader.cursor.tokens, reader.cursor.lines
    start = keyword - 1 if tokens[keyword - 1] == "async" else keyword
    first, last = lines[start], lines[reader.cursor.ends[keyword] - 1]
    signature = reader.text_lines[first - 1].strip()
    if lines[colon] == first and signature.endswith(":") and "#" not in signature:
        signature = signature[:-1]
    else:
        signature = spelling.header(tokens, start, colon)
    words = b""
    if tokens[keyword] == "def" and not flags & kinds.TEST:
        words = "\n".join(reader.text_lines[lines[colon + 2] - 1 : last]).encode()
    doc = spelling.docstring(tokens, colon + 2 if tokens[colon + 1] == END else colon + 1)
    if decorators:
        first = lines[decorators[0]]
    qualifier, name = reader.namespace.qualifier, tokens[keyword + 1]
    return reader.facts.define(key, kind, qualifier, name, first, last, signature, doc, flags, words)


def body(reader: Reader, colon: int, indent: int) -> None:
    """Read a body, even below a header that lacks its colon."""
    cursor, level = reader.cursor, reader.depth.level
    cursor.at = colon
    try:
        if cursor.take(END):
            statements.block(reader, indent)
        else:
            reader.namespace.indent = cursor.indents.get(colon + 2, 0)
            statements.body(reader, indent)
    except (BrokenError, TooDeepError):
        reader.depth.level = level
        reader.mark_broken(colon, colon)


def decorate(reader: Reader, decorators: list[int]) -> int:
    """A decorator is called by the definition that it stands on. Gives what the outermost makes of it."""
    cursor = reader.cursor
    made = UNKNOWN
    for decorator in reversed(decorators):
        at = cursor.at = decorator + 1
        text = cursor.token()
        head, _, name = text.rpartition(".")
        if cursor.following() != END or text in RESERVED:
            made = reader.result(expressions.expression(reader), (UNKNOWN,))
            cursor.expect(END)
        elif head and name in ACCESSORS:
            names.receiver(reader, head, at)
        else:
            callee = names.callee(reader, text, at)
            made = UNKNOWN if callee in reader.builtins else reader.call(callee, (UNKNOWN,), at)
    return made
