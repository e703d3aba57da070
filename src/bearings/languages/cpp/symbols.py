"""Turns what was read into symbols and table entries: their names, keys, signatures and doc comments."""

from __future__ import annotations

import re
from bisect import bisect_right
from collections.abc import Set

from msgspec import Struct

from bearings.facts.kinds import UNLIKELY
from bearings.languages.cpp import keys
from bearings.languages.cpp.source import Source
from bearings.languages.cpp.statements import StatementReader
from bearings.languages.cpp.words import words
from bearings.languages.language import SourceFile
from bearings.languages.old.facts import Entry, Facts, Parameter

MAX_SIGNATURE_TOKENS = 150  # They fill the 300 characters that are kept.
MAX_SIGNATURE_ROW = 400  # Characters. A longer row is generated, and may hold thousands of declarations.
NEEDLESS_SPACE = re.compile(r"(?<=[(\[<~.]) | (?=[)\]>,(\[<*&.])| (?=::)|(?<=::) ")


class Owner(Struct, gc=False):
    """The namespace, class or function whose contents are being read."""

    qualifier: str = ""
    namespace: str = ""
    members: str = ""
    """The prefix of the keys of a class's members."""
    name: str = ""
    hidden: bool = False
    """In an anonymous namespace."""
    in_function: bool = False
    has_bases: bool = False
    generics: tuple[str, ...] = ()


class Template(Struct, gc=False):
    """A template header."""

    parameters: tuple[Parameter, ...] = ()
    names: tuple[str, ...] = ()
    spelling: str = ""


NO_TEMPLATE = Template()


class SymbolWriter(StatementReader):
    __slots__ = words("in_source is_unlikely lead local_names owner path start template text unlikely")

    def __init__(self, file: SourceFile, facts: Facts, text: Source) -> None:
        super().__init__(file, facts)
        self.text = text
        self.path = file.path
        self.in_source = keys.is_source(file.path)
        self.owner = Owner()
        self.template = NO_TEMPLATE
        self.start = self.lead = 0
        """The first token of the current declaration, and that of the macros before it, which its comment is above."""
        self.local_names: dict[str, None] = {}
        self.unlikely: Set[int] = frozenset()
        self.is_unlikely = False
        """Of the symbol that was defined last."""

    def publish(self, name: str, entry: Entry, local: bool = True) -> str:
        """Enter a member of the current owner, and give its key. What a header declares is never local to it."""
        owner = self.owner
        if self.is_unlikely:
            entry.flags |= keys.UNLIKELY
        key = (owner.members or owner.qualifier) + name
        if not owner.members and (owner.in_function or (local and self.in_source)):
            self.local_names[key] = None
            key = keys.local_key(self.path, key)
        self.facts.entries.append((key, entry))
        return key

    def define(
        self, kind: str, name: str, stop: int, last: int, flags: int = 0, identity: str = "", qualifier: str = ""
    ) -> int:
        """Add the current declaration, whose signature ends before the token `stop` and whose span ends at `last`."""
        text, starts, start = self.text, self.starts, self.start
        line = bisect_right(starts, start)
        end_line = line if last < starts[line] else bisect_right(starts, min(last, starts[-1] - 1))
        self.is_unlikely = bool(self.unlikely) and bisect_right(starts, stop - 1) - 1 in self.unlikely
        flags |= UNLIKELY * self.is_unlikely
        doc = ""
        if comments := text.comments:
            above = line if self.lead == start else bisect_right(starts, self.lead)
            if above - 2 in comments and starts[above - 1] == self.lead:
                doc = text.comment_above(above - 1)
            if not doc and end_line - 1 in comments and self.tokens[last] != "}":
                doc = text.comment_beside(end_line - 1)
        qualifier = qualifier or self.owner.qualifier
        identity = identity or f"{self.path} {kind} {qualifier}{name}"
        signature = self._signature(start, stop, line - 1)
        row = self.first_row
        return self.facts.define(identity, kind, qualifier, name, line + row, end_line + row, signature, doc, flags)

    def attach_body(self, first: int, last: int) -> None:
        """Let the words between two tokens find the symbol that was just defined."""
        first, last = self.line(first), self.line(last)
        lines = self.text.lines
        if first != last or len(lines[first - 1]) < MAX_SIGNATURE_ROW:
            self.facts.definitions[-1].body = b"\n".join(lines[first - 1 : last])

    def fault(self, first: int, last: int) -> None:
        self.facts.unparsed.append((self.line(first), self.line(min(last, self.starts[-1] - 1))))

    def _signature(self, start: int, stop: int, row: int) -> str:
        tokens, starts, code = self.tokens, self.starts, self.text.code
        if starts[row] == start and stop - start < MAX_SIGNATURE_TOKENS and not self.first_row:
            last = row if stop < starts[row + 1] else bisect_right(starts, stop) - 1
            mark = tokens[stop]
            text = ""
            if stop == starts[last]:
                last -= 1
                text = " ".join(code[row : last + 1])
            elif len(code[last]) < MAX_SIGNATURE_ROW and mark in ";{," and tokens.index(mark, starts[last]) == stop:
                text = code[last].partition(mark)[0]
                text = " ".join([*code[row:last], text]) if last > row else text
            if text and '"' not in text and "'" not in text:
                return text.rstrip()
            if text and stop + 1 >= starts[last + 1]:
                return self.text.written(row, last).strip().rstrip(";{, ")
        spelt = " ".join(tokens[start : min(stop, start + MAX_SIGNATURE_TOKENS)])
        return NEEDLESS_SPACE.sub("", spelt).replace('"', '"…"').replace("'", "'…'")
