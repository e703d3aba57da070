"""Turns what a description's patterns match into facts."""

from __future__ import annotations

import re
from collections import Counter
from typing import NamedTuple

from tree_sitter import Node, QueryCursor

from bearings.facts.entries import MAX_NAME, Entry
from bearings.facts.expressions import Member, Name
from bearings.facts.file_facts import Facts
from bearings.facts.kinds import CONTAINER_KINDS, TYPE_KINDS
from bearings.languages.kit import by_name
from bearings.languages.kit.trees import end_line_of, line_of
from bearings.languages.language import SourceFile
from bearings.languages.tier import spelling
from bearings.languages.tier.description import Description
from bearings.languages.tier.parsing import MAX_NESTING, parse

_HAS_MEMBERS = TYPE_KINDS | {"module", "extension", "anonymous"}
_AS_MEMBER = {"function": "method", "variable": "field"}
_SORTS = dict.fromkeys([*TYPE_KINDS, "module"], by_name.TYPE) | {
    "function": by_name.FUNCTION,
    "method": by_name.METHOD,
    "property": by_name.PROPERTY,
}
_CALLED_NAME = re.compile(r"`.+`|[^\W\d]\w*[?!]?")


class Capture(NamedTuple):
    start: int
    end: int
    label: str
    node: Node
    names: list[Node]


class Scope(NamedTuple):
    end: int
    kind: str
    source: int
    """The symbol that its sites belong to."""
    path: tuple[str, ...]


def extract(description: Description, file: SourceFile, facts: Facts) -> None:
    root, facts.unparsed = parse(description, file.text)
    reader = Reader(description, file.text, facts)
    for capture in _captures(description, root, len(file.text)):
        reader.read(capture)


def _captures(description: Description, root: Node, size: int) -> list[Capture]:
    """In source order, and the outer before the inner."""
    cursor = QueryCursor(description.query)
    cursor.set_max_start_depth(MAX_NESTING)
    found: list[Capture] = []
    named: dict[int, Capture] = {}
    for _, match in sorted(cursor.matches(root), key=lambda match: match[0]):
        names = match.pop("name", [])
        for label, nodes in match.items():
            capture = Capture(nodes[0].start_byte, min(nodes[0].end_byte, size), label, nodes[0], names)
            if label.startswith("_"):
                continue
            if not names:
                found.append(capture)
            elif names[0].end_byte > names[0].start_byte:
                named.setdefault(names[0].start_byte, capture)
    seen: set[int] = set()
    next_package = size
    for start in sorted(named):
        capture = named[start]
        # In `int a = f(), b = g();`, the first call is not the second field's.
        found.append(capture._replace(start=start) if capture.node.id in seen else capture)
        seen.add(capture.node.id)
    found.sort(key=lambda capture: (capture.start, -capture.end))
    for at in reversed(range(len(found))):
        if found[at].label == "package":
            found[at], next_package = found[at]._replace(end=next_package), found[at].start
    return found


class Reader:
    def __init__(self, description: Description, text: bytes, facts: Facts) -> None:
        self._description = description
        self._text = text
        self._facts = facts
        self._scopes = [Scope(len(text) + 1, "file", facts.file_id, ())]
        self._namesakes: Counter[str] = Counter()
        self._declaration = 0
        """The node of the latest definition, which may have more names."""

    def read(self, capture: Capture) -> None:
        scopes = self._scopes
        if capture.names and capture.node.id == self._declaration:
            scopes[-1] = scopes[-1]._replace(end=0) if scopes[-1].end == capture.end else scopes[-1]
        while len(scopes) > 1 and scopes[-1].end <= capture.start:
            scopes.pop()
        if capture.label.startswith("call."):
            self._call(capture.node, capture.label.split(".")[1:])
        elif capture.label == "base":
            self._base(capture.node)
        elif capture.label == "anonymous":
            scopes.append(scopes[-1]._replace(end=capture.end, kind="anonymous"))
        elif capture.label == "extension":
            scopes.append(Scope(capture.end, "extension", scopes[-1].source, self._path_of(capture.names)))
        else:
            self._define(capture)

    def _path_of(self, names: list[Node]) -> tuple[str, ...]:
        return spelling.path_of(self._text[names[0].start_byte : names[-1].end_byte][:MAX_NAME])

    def _define(self, capture: Capture) -> None:
        facts, node, separator = self._facts, capture.node, self._description.separator
        around = self._scopes[-1]
        if capture.label == "variable" and around.kind == "constructor":  # A parameter that declares a field.
            around = self._scopes[-2]
        kind = "namespace" if capture.label == "package" else capture.label
        if around.kind in _HAS_MEMBERS:
            kind = _AS_MEMBER.get(kind, kind)
        is_from_top = self._text.startswith(b"::", capture.names[0].start_byte)
        path = (() if is_from_top else around.path) + self._path_of(capture.names)
        name, qualifier = path[-1], "".join(part + separator for part in path[:-1])
        end_line = end_line_of(node)
        if capture.label == "package":
            end_line = line_of(node) + self._text[capture.start : capture.end].rstrip().count(b"\n")
        id_ = facts.define(
            self._identity(kind, qualifier + name),
            kind,
            qualifier,
            name,
            line_of(node),
            min(end_line, facts.definitions[0].end_line),
            spelling.signature(self._text, node, capture.names[-1]),
            spelling.comment_above(self._text, node.start_byte, self._description.comment),
            body=b"" if kind in CONTAINER_KINDS else self._text[capture.start : capture.end][: spelling.MAX_BODY],
        )
        if kind in _SORTS:
            facts.publish(_SORTS[kind] + name, Entry(kind, id_, origin=".".join(path)))
        elif kind == "constructor" and around.path:
            facts.publish(by_name.CONSTRUCTOR + around.path[-1], Entry(kind, id_))
        self._scopes.append(Scope(capture.end, kind, id_, path))
        self._declaration = node.id

    def _identity(self, kind: str, full_name: str) -> str:
        if kind == "namespace" or (self._description.reopens_types and kind in _HAS_MEMBERS):
            return f"{kind} {full_name}"
        self._namesakes[full_name] += 1
        return f"{self._facts.path} {full_name} {self._namesakes[full_name]}"

    def _call(self, callee: Node, sorts: list[str]) -> None:
        last = spelling.last_word(callee)
        name = self._text[last.start_byte : last.end_byte].decode("utf-8", "replace")
        if last.is_named and _CALLED_NAME.fullmatch(name):
            if sorts == ["setter"]:
                name, sorts = name + "=", ["method"]
            called = Name(" ".join(sorts), name.strip("`"))
            self._facts.sites.call(self._scopes[-1].source, line_of(last), last.start_point[1], called)

    def _base(self, node: Node) -> None:
        scope, last = self._scopes[-1], spelling.last_word(node)
        if scope.kind in _HAS_MEMBERS and scope.kind != "anonymous":
            base = Name(".".join(scope.path), ".".join(self._path_of([node])))
            written = Member(base, "") if scope.kind == "extension" else base
            self._facts.sites.base(scope.source, line_of(last), last.start_point[1], written)
