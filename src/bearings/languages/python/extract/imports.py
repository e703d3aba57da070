"""Reads import statements and `__all__`. `from module import name` stands for `Name(module, name)`."""

from __future__ import annotations

from bearings.facts.entries import Entry
from bearings.facts.expressions import Name, Op
from bearings.facts.operations import led_by
from bearings.languages.python import keys, operations
from bearings.languages.python.extract import (
    names,
)
from bearings.languages.python.extract.reader import Reader, column
from bearings.languages.python.syntax.cursor import BrokenError
from bearings.languages.python.syntax.grammar import RESERVED
from bearings.languages.python.syntax.tokens import is_string, unquoted


def import_statement(reader: Reader) -> None:
    cursor = reader.cursor
    start = cursor.at
    cursor.at += 1
    more = True
    while more:
        dotted = cursor.token()
        if dotted in RESERVED or dotted < "A" or is_string(dotted):
            raise BrokenError
        cursor.at += 1
        _import_site(reader, start, dotted, [])
        if cursor.take("as"):
            name = cursor.identifier()
        else:
            name = dotted = dotted.partition(".")[0]
        names.define(reader, name, _module_alias(dotted), start)
        more = cursor.take(",")


def from_statement(reader: Reader) -> None:
    cursor = reader.cursor
    start = cursor.at
    cursor.at = cursor.find(start, ("import", ".import"))
    module = "".join(cursor.tokens[start + 1 : cursor.at])
    if cursor.take(".import"):
        module += "."
    else:
        cursor.expect("import")
    if not module:
        raise BrokenError
    imported: list[str] = []
    try:
        if cursor.take("*"):
            reader.globals.clear()
            star = _module_alias(module)
            star.origin = _last_name(module, reader.facts.path)
            reader.module.entries.setdefault(keys.STAR_IMPORTS, []).append(star)
        else:
            _imported_names(reader, start, module, imported)
    finally:
        _import_site(reader, start, module, imported)


def exports(reader: Reader, start: int) -> None:
    """Publish `__all__`, whose value has just been read, unless it is computed or added to."""
    listed: list[str] = []
    is_literal = True
    for at in range(start, reader.cursor.at):
        token = reader.cursor.tokens[at]
        if is_string(token):
            listed.append(unquoted(token))
            reader.import_name(reader.shared.add(Name("", listed[-1])), at)
        elif token not in "[](),":
            is_literal = False
    earlier = reader.module.variables.get("__all__")
    is_first = earlier is None or not earlier.values
    if is_literal and is_first and len([line for line in reader.text_lines if "__all__" in line]) == 1:
        reader.module.entries[keys.EXPORTS] = [Entry("exports", names=tuple(listed))]


def _imported_names(reader: Reader, start: int, module: str, imported: list[str]) -> None:
    cursor = reader.cursor
    is_bracketed = cursor.take("(")
    more = True
    while more:
        at = cursor.at
        name = cursor.identifier()
        imported.append(name)
        named = Name(module, name)
        reader.import_name(reader.shared.share(named), at)
        alias = cursor.identifier() if cursor.take("as") else name
        names.define(reader, alias, Entry("alias", 0, named), start)
        more = cursor.more(")") if is_bracketed else cursor.take(",")


def _last_name(module: str, path: str) -> str:
    """Of the module that a file imports, which is a folder above it if only dots are written."""
    if module.strip("."):
        return module.rpartition(".")[2]
    folders = path.split("/")[: -len(module)]
    return folders[-1] if folders else ""


def _module_alias(dotted: str) -> Entry:
    return Entry("alias", 0, Op(operations.MODULE, (dotted,)))


def _import_site(reader: Reader, start: int, module: str, imported: list[str]) -> None:
    index = reader.shared.add(led_by(operations.MODULE, module, tuple(imported)))
    reader.sites.imported_file(reader.facts.file_id, reader.cursor.lines[start], column(start, 0), index)
