"""Reads the code cells of a Jupyter notebook as one Python module, with the lines of the notebook's own file."""

from __future__ import annotations

import re
from typing import Final

from bearings.facts.file_facts import Facts
from bearings.languages.language import SkipFileError, SourceFile
from bearings.languages.python.extract import files
from bearings.search.cells import Cell, Notebook

_RUNS_ITS_CELL: Final = re.compile(r"%%(?:time|timeit|capture|prun|debug|python3?)\b")
_COMMAND: Final = re.compile(r"(\s*)(?:[%!?]|[\w.*]+\?\??\s*$|(?:pip|conda|cd|ls|cat|mkdir) +[-\w./~])")
_ASSIGNED_COMMAND: Final = re.compile(r"([\w\s,.]+=)\s*[%!]")
_MARK: Final = re.compile(r"""\\.|\"\"\"|'''|["'#()\[\]{}]""")


def extract(file: SourceFile, facts: Facts) -> None:
    notebook = Notebook(file.text)
    if notebook.language and "python" not in notebook.language.lower():
        raise SkipFileError(f"a notebook in {notebook.language[:30]}, not Python")
    lines: Cell = [(1, ""), (1, "")]  # JSON is UTF-8, whatever a comment on the first two lines declares.
    for cell in notebook.cells:
        lines.extend(_python_of(cell))
    code = "\n".join([text for _, text in lines]).encode("utf-8", "replace")
    try:
        files.extract(SourceFile(file.path, code, file.dialect, file.macros), facts)
    finally:
        _renumber(facts, [1] + [number for number, _ in lines] + [lines[-1][0]] * 2)
    if not notebook.is_whole:
        facts.unparsed.append((1, facts.definitions[0].end_line))


def _python_of(cell: Cell) -> Cell:
    """A magic or a shell line becomes a statement that does nothing."""
    first = next((text for _, text in cell if text.strip()), "")
    if first.lstrip().startswith("%%") and not _RUNS_ITS_CELL.match(first.lstrip()):
        return []
    margin = first[: len(first) - len(first.lstrip())]  # IPython takes it off the whole cell.
    found: Cell = []
    statement = _Statement()
    command_goes_on = False
    for number, written in cell:
        text = written.removeprefix(margin)
        if command_goes_on:
            command_goes_on = text.endswith("\\")
            continue
        command = None if statement.goes_on else _COMMAND.match(text) or _ASSIGNED_COMMAND.match(text)
        if command is not None:
            command_goes_on = text.endswith("\\")
            text = command.group(1) + "..."
        statement.read(text)
        found.append((number, text))
    return found


class _Statement:
    """Knows whether a line continues the one before, where `%` and `!=` are operators."""

    def __init__(self) -> None:
        self.goes_on = False
        self._depth = 0
        self._quote = ""

    def read(self, line: str) -> None:
        for mark in _MARK.findall(line):
            if self._quote:
                if mark.startswith(self._quote):
                    self._quote = ""
            elif mark == "#":
                break
            elif mark in "([{":
                self._depth += 1
            elif mark in ")]}":
                self._depth = max(self._depth - 1, 0)
            elif mark[0] != "\\":
                self._quote = mark
        if len(self._quote) == 1 and not line.endswith("\\"):
            self._quote = ""
        self.goes_on = self._depth > 0 or self._quote != "" or line.endswith("\\")


def _renumber(facts: Facts, lines: list[int]) -> None:
    for definition in facts.definitions[1:]:
        definition.line, definition.end_line = lines[definition.line], lines[definition.end_line]
    for site in facts.sites.take(0):
        facts.sites.add(site.kind, site.source, lines[site.line], site.column, site.expression)
    facts.unparsed = [(lines[first], lines[last]) for first, last in facts.unparsed]
