"""Works out the classes and namespaces that a scope's steps lead through."""

from __future__ import annotations

from typing import TYPE_CHECKING, Final

from bearings.facts.entries import Entry
from bearings.facts.kinds import TYPE_KINDS
from bearings.languages.cpp import keys
from bearings.languages.cpp.link import includes, names
from bearings.languages.cpp.link.values import CONST
from bearings.semantics.lookups import Lookups
from bearings.semantics.values import Instance, Resolution, Static, Variable

if TYPE_CHECKING:
    from bearings.languages.cpp.link.rules import Rules

MAX_DIRECTIVES: Final = 16  # Namespaces reached through the using-directives of headers, which may form cycles.


class Scope:
    def __init__(self) -> None:
        self.classes: list[Instance] = []
        """From the inside out, like the namespaces. The first is the type of `*this`."""
        self.namespaces: tuple[str, ...] = ("",)
        self.used: tuple[str, ...] = ()
        """The namespaces that using-directives may mean."""
        self.aliases: dict[str, str] = {}
        self.locals: dict[str, tuple[str, ...]] = {}
        """The names that are local to this file or to source files that it includes, each with their paths."""
        self.types: dict[str, Resolution] | None = None
        """The types that have been found. Only the file being linked keeps them, in its own copy."""

    def copy(self) -> Scope:
        scope = Scope()
        scope.classes, scope.namespaces, scope.used = self.classes, self.namespaces, self.used
        scope.aliases, scope.locals = self.aliases, self.locals
        return scope


def scope_at(rules: Rules, text: str) -> Scope:
    """A scope of the file whose expression is being evaluated."""
    if not rules.table.is_file_task() or rules.path != rules.linked_path:
        return rules.table.remember(_scope, rules, rules.path, text) or Scope()
    scope = rules.own_scopes.get(text)
    if scope is None:
        scope = rules.own_scopes[text] = (rules.table.remember(_scope, rules, rules.path, text) or Scope()).copy()
        scope.types = {}
    return scope


def scope_of(rules: Rules, type_: Entry) -> Scope:
    """The scope in which a class is defined."""
    outer, rules.path = rules.path, type_.path
    scope = scope_at(rules, type_.origin)
    rules.path = outer
    return scope


def _scope(rules: Rules, path: str, text: str) -> Scope:
    if not text:
        scope = Scope()
        scope.locals = _locals(rules.table, path)
        return scope
    outer_text, _, step = text.rpartition("\n")
    outer = scope_at(rules, outer_text)
    scope = outer.copy()
    mark, name = step[0], step[1:]
    if mark == keys.IN_NAMESPACE:
        scope.namespaces = _joined((f"{outer.namespaces[0]}{name}::",), outer.namespaces)
    elif mark == keys.USING_NAMESPACE:
        alias, equals, target = name.partition("=")
        if equals:
            scope.aliases = {**outer.aliases, alias: target}
        else:
            scope.used = _joined(outer.used, namespaces_named(rules.table, outer, name))[-4 * MAX_DIRECTIVES :]
    elif mark == keys.IN_CONST_METHOD:
        scope.classes = [Instance(own.type, own.arguments, CONST) for own in outer.classes[:1]] + outer.classes[1:]
    elif mark == keys.IN_CLASS or mark == keys.IN_LOCAL_CLASS:
        entries = rules.table.lookup(name if mark == keys.IN_CLASS else keys.local_key(path, name))
        declared = [_generic(entry) for entry in entries if entry.path == path and entry.kind in TYPE_KINDS]
        scope.classes = declared[:1] + outer.classes
    elif mark == keys.IN_FIXTURE:
        fixture = _class_named(rules, outer, name)
        if fixture is not None:
            scope.classes = [_generic(fixture)]
    else:
        _enter_written(rules, scope, step)
    return scope


def _enter_written(rules: Rules, scope: Scope, written: str) -> None:
    """Enter the class or namespace that a definition names."""
    owner = _written_class(rules, scope, written)
    if owner is not None:
        home = scope_of(rules, owner)
        scope.classes = [_generic(owner), *home.classes]
        scope.namespaces = _joined(home.namespaces[:-1], scope.namespaces)
        return
    meant = namespaces_named(rules.table, scope, written)
    if meant:
        scope.namespaces = _joined(tuple(_candidates(meant[0], "")[:-1]), scope.namespaces)
        scope.used += meant[1:]


def _written_class(rules: Rules, scope: Scope, written: str) -> Entry | None:
    head, angle, arguments = written.partition("<")
    if not angle:
        return _class_named(rules, scope, written)
    special = _class_named(rules, scope, written) if "::" not in arguments else None
    return special or _class_named(rules, scope, head + arguments.rpartition(">")[2])


def _class_named(rules: Rules, scope: Scope, name: str) -> Entry | None:
    found = names.find(rules, scope, name, True).value
    return found.entry if type(found) is Static and found.entry.kind in TYPE_KINDS else None


def _locals(table: Lookups, path: str) -> dict[str, tuple[str, ...]]:
    paths = [path]
    if any(keys.is_source(written) for written in includes.written_includes(table, path)):
        paths += [included for included in includes.includes(table, path) if keys.is_source(included)]
    if keys.is_fragment(path):
        includers = [entry.path for entry in table.lookup(keys.FRAGMENT + path.rpartition("/")[2])]
        paths += [includer for includer in includers if path in includes.includes(table, includer)]
    found: dict[str, tuple[str, ...]] = {}
    for source in sorted(set(paths[1:])):
        for entry in table.lookup(keys.LOCALS + source):
            for name in entry.names:
                found[name] = _joined(found.get(name, ()), (source,))
    for entry in table.lookup(keys.LOCALS + path):
        found.update(dict.fromkeys(entry.names, (path,)))
    return found


def namespaces_named(table: Lookups, scope: Scope, written: str) -> tuple[str, ...]:
    """The namespaces that a qualifier may mean, likeliest first."""
    first, separator, rest = written.partition("::")
    starts = scope.namespaces + scope.used
    if not first:
        starts, written = ("",), rest
    elif target := scope.aliases.get(first):
        written = (target + separator + rest).removeprefix("::")
    return table.remember(_namespaces_named, table, starts, written) or ()


def _namespaces_named(table: Lookups, starts: tuple[str, ...], written: str) -> tuple[str, ...]:
    found = list(starts + directed(table, starts))
    for name in written.split("::"):
        inner: list[str] = []
        for outer in found:
            aliases = table.lookup(keys.NAMESPACE_ALIAS + outer + name)
            if not aliases:
                inner.append(f"{outer}{name}::")
            elif aliases[0].origin:
                inner += _candidates(outer, aliases[0].origin)
            else:
                inner.append(outer)  # It is inline.
        found = inner[:MAX_DIRECTIVES]
    return tuple(dict.fromkeys(found))


def directed(table: Lookups, namespaces: tuple[str, ...]) -> tuple[str, ...]:
    """The namespaces that headers bring into these with `using namespace`."""
    return table.remember(_directed, table, namespaces) or ()


def _directed(table: Lookups, namespaces: tuple[str, ...]) -> tuple[str, ...]:
    found = list(namespaces)
    for namespace in found:
        for entry in table.lookup(keys.USING + namespace):
            if len(found) < MAX_DIRECTIVES:
                found += [used for used in _candidates(namespace, entry.origin) if used not in found]
    return tuple(found[len(namespaces) :])


def _candidates(namespace: str, written: str) -> list[str]:
    """What a namespace's name may mean in another, from the inside out."""
    suffix = f"{written}::" if written else ""
    if written.startswith("::"):
        return [suffix[2:]]
    found, outer = [suffix], ""
    for part in namespace.split("::")[:-1]:
        outer += f"{part}::"
        found.append(outer + suffix)
    return found[::-1]


def _joined(first: tuple[str, ...], second: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(first + second))


def _generic(type_: Entry) -> Instance:
    return Instance(type_, tuple([Variable(name) for name in type_.generics]))
