"""Reads import statements."""

from __future__ import annotations

from bearings.facts.kinds import IMPORTS
from bearings.languages.old.expressions import Name, Op
from bearings.languages.old.facts import Entry
from bearings.languages.python import keys
from bearings.languages.python.cursor import BrokenError, is_string
from bearings.languages.python.expressions import OPENINGS
from bearings.languages.python.patterns import Patterns
from bearings.languages.python.statements import SIMPLE


class Imports(Patterns):
    """`from module import name` stands for `Name(module, name)`."""

    def _import(self) -> None:
        start, more = self.at - 1, True
        while more:
            dotted = self.tokens[self.at]
            if dotted in OPENINGS or dotted < "A" or is_string(dotted):
                raise BrokenError
            self.at += 1
            self._import_site(start, dotted)
            name = self.identifier() if self.take("as") else (dotted := dotted.partition(".")[0])
            self.define(name, Entry("alias", 0, Op("module", (dotted,))), start)
            more = self.take(",")

    def _from(self) -> None:
        start = self.at - 1
        self.at = self.find(start, ("import", ".import"))
        module = "".join(self.tokens[start + 1 : self.at]) + ("." if self.take(".import") else "")
        if self.tokens[self.at - 1] != ".import":
            self.expect("import")
        if not module:
            raise BrokenError
        names: list[str] = []
        try:
            if self.take("*"):
                self.globals.clear()
                self.module.entries.setdefault(keys.STAR_IMPORTS, []).append(Entry("alias", 0, Op("module", (module,))))
                return
            is_bracketed, more = self.take("("), True
            while more:
                names.append(self.identifier())
                alias = self.identifier() if self.take("as") else names[-1]
                self.define(alias, Entry("alias", 0, Name(module, names[-1])), start)
                more = self.more(")") if is_bracketed else self.take(",")
        finally:
            self._import_site(start, module, *names)

    def _import_site(self, start: int, module: str, *names: str) -> None:
        self.sites += (IMPORTS, self.facts.file_id, self.lines[start], self.add(Op("module", (module, *names))))


SIMPLE |= {"import": Imports._import, "from": Imports._from}
