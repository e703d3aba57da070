"""Reads import statements."""

from __future__ import annotations

import re

from bearings.graph.expressions import Op
from bearings.graph.facts import Entry
from bearings.graph.kinds import IMPORTS
from bearings.languages.python import keys
from bearings.languages.python.expressions import HANDLERS
from bearings.languages.python.flow import Flow
from bearings.languages.python.scopes import Node

FILLER = re.compile(r"#.*|[()\\]")
FROM_IMPORT = re.compile(r"from\b(.*?)\bimport\b(.*)", re.DOTALL)


class Imports(Flow):
    """An import is simple enough to be read from its text, which is quicker than making its many nodes."""

    def import_statement(self, node: Node) -> None:
        for dotted, alias in _imported(self._statement_text(node)[len("import") :]):
            self._import_site(Op("module", (dotted,)), node)
            top = dotted.partition(".")[0]
            self._bind_import(alias or top, Op("module", (dotted if alias else top,)))

    def import_from_statement(self, node: Node) -> None:
        match = FROM_IMPORT.match(self._statement_text(node))
        if match is None:
            return
        module = "".join(match[1].split())
        imported = _imported(match[2])
        self._import_site(Op("module", (module, *[name for name, _ in imported])), node)
        for name, alias in imported:
            if name == "*":
                self.has_star_import = True
                self.globals.clear()
                self.facts.publish(self.module.members + keys.STAR_IMPORTS, Entry("alias", 0, Op("module", (module,))))
            else:
                self._bind_import(alias or name, Op("from", (module, name)))

    def _statement_text(self, node: Node) -> str:
        return FILLER.sub(" ", self.text_of(node).decode("utf-8", "replace"))

    def _import_site(self, module: Op, node: Node) -> None:
        self.sites += (IMPORTS, self.facts.file_id, node.start_point[0] + 1, self.add(module))

    def _bind_import(self, alias: str, imported: Op) -> None:
        name, namespace = alias.encode(), self.namespace
        if namespace.kind != "function":
            self.facts.publish(namespace.members + alias, Entry("alias", 0, imported))
        if namespace is self.module:
            self.define_global(name)
        else:
            value = self.add(imported)
            self.referable.add(value)
            self.bind(name, value)


def _imported(text: str) -> list[tuple[str, str]]:
    """The names of `a as b, c`, each with its alias."""
    items = [item.split() for item in text.split(",")]
    return [(words[0], words[2] if len(words) == 3 and words[1] == "as" else "") for words in items if words]


HANDLERS.add(Imports.import_statement, "import_statement")
HANDLERS.add(Imports.import_from_statement, "import_from_statement")
HANDLERS.add(lambda reader, node: None, "future_import_statement", "nonlocal_statement")
