"""C++ name look-up: through classes and their bases, namespaces, using-directives and what is local to a file."""

from __future__ import annotations

from collections.abc import Sequence

from msgspec import Struct

from bearings.facts.kinds import FUNCTION_KINDS, TYPE_KINDS
from bearings.languages.cpp import keys, standard
from bearings.languages.cpp.includes import IncludeRules
from bearings.languages.cpp.standard import CONST, FUNCTION, REFERENCE, marked, marks_of
from bearings.languages.old.facts import Body, Entry
from bearings.languages.old.linker import Linked
from bearings.semantics.substitution import bindings_of, substitute
from bearings.semantics.values import Functions, Instance, Outside, Static, Value, Variable

TYPE_NAMES = TYPE_KINDS | {"alias", "using", "forward"}
CALLABLE_KINDS = FUNCTION_KINDS | {"macro"}
STANDARD_NAMES = standard.KNOWN_TYPES | standard.FUNCTIONS | set(standard.SYNONYMS)
MAX_DIRECTIVES = 16  # Namespaces reached through the using-directives of headers, which may form cycles.


class Scope(Struct, frozen=True, gc=False):
    classes: tuple[Instance, ...] = ()
    """From the inside out, like the namespaces. The first is the type of `*this`."""
    namespaces: tuple[str, ...] = ("",)
    used: tuple[str, ...] = ()
    """The namespaces that using-directives may mean."""
    aliases: tuple[tuple[str, str], ...] = ()
    locals: tuple[tuple[str, frozenset[str]], ...] = ()
    """The names that are local to this file and to the source files that it includes, by path."""


EMPTY_SCOPE = Scope()
Found = tuple[Sequence[Entry], Instance | None]
"""The entries of a member, and the class that declares them."""


class ScopeRules(IncludeRules):
    def _begin_file(self) -> list[int]:
        self._file_keys = super()._begin_file()
        self._file_scopes: dict[str, Scope] = {}
        return self._file_keys

    def link(self, path: str, body: Body) -> Linked:
        self._linked_path = path
        return super().link(path, body)

    def resolve_name(self, scope: str, text: str) -> Value:
        return self.find(self.scope(scope), text, False)

    def scope(self, text: str) -> Scope:
        # The file already depends on what its own scopes do. Within `remember`, that must be recorded again.
        if self._used is not self._file_keys or self.path is not self._linked_path:
            return self.remember(self._scope, self.path, text) or EMPTY_SCOPE
        scope = self._file_scopes.get(text)
        if scope is None:
            scope = self._file_scopes[text] = self.remember(self._scope, self.path, text) or EMPTY_SCOPE
        return scope

    def find(self, scope: Scope, text: str, types_only: bool) -> Value:
        """What a name means. One that nothing declares is outside the project if it names a type or a macro."""
        if "::" in text:
            return self._find_qualified(scope, text, types_only)
        for type_ in scope.classes:
            if found := self.remember(self.declared_in, type_.type, text, types_only):  # type: ignore[arg-type]
                return self._member_value(type_, text, found, types_only)
        for namespace in scope.namespaces:
            if entries := self.in_namespace(scope, namespace + text, types_only):
                break
        if scope.used and (not entries or entries[0].kind == "function"):
            entries = [*entries, *self._in_any(scope, scope.used, text, types_only)]
        if not entries and text not in STANDARD_NAMES:
            if directed := self.remember(self._directed, scope.namespaces):
                entries = self._in_any(scope, directed, text, types_only)
            entries = entries or (self._opaque(scope, text) if types_only else ())
        if entries:
            return self.value_of(entries)
        if text in STANDARD_NAMES or text.isupper() != types_only:
            return standard.outside_type(text)
        return None

    def in_namespace(self, scope: Scope, key: str, types_only: bool) -> Sequence[Entry]:
        entries: Sequence[Entry] = self.lookup(key)
        for path, names in scope.locals:
            if key in names:
                own = self.lookup(keys.local_key(path, key))
                if own and own[0].kind in {"function", "using"} and not path.endswith(".c"):
                    own = (*own, *[entry for entry in entries if entry.kind == "function"])
                entries = _types(own) or entries if types_only else own
                break
        return _types(entries) if types_only and entries else entries

    def _in_any(self, scope: Scope, namespaces: Sequence[str], text: str, types_only: bool) -> list[Entry]:
        return [entry for namespace in namespaces for entry in self.in_namespace(scope, namespace + text, types_only)]

    def _opaque(self, scope: Scope, text: str) -> Sequence[Entry]:
        """A class that this header only declares, and that a source file which includes it defines."""
        for namespace in () if keys.is_source(self.path) else scope.namespaces:
            entries = self.lookup(keys.OPAQUE + namespace + text)
            if found := [entry for entry in entries if self.path in self.visible(entry.path)]:
                return found
        return ()

    def _find_qualified(self, scope: Scope, text: str, types_only: bool) -> Value:
        if text.startswith("::"):
            text, scope = text[2:], Scope(locals=scope.locals)
            if "::" not in text:
                return self.find(scope, text, types_only) or Outside(text)
        head, _, last = text.rpartition("::")
        if text.startswith("std::") and "std::" not in scope.namespaces:
            return standard.outside_type(last)
        owner = self.find(scope, head, True)
        if type(owner) is Static:
            value = self.type_member(owner, last) if types_only else self.member(owner, last)
            if type(value) is Functions and scope.classes:
                return Functions(value.entries, scope.classes[0], value.owner)
            if value is not None:
                return value
        elif type(owner) is Outside and owner.arguments:
            return self.member(self.instance_of(owner), last)
        for namespace in self.namespaces_named(scope, head):
            entries = self.in_namespace(scope, namespace + last, types_only)
            if entries := entries or self._in_any(scope, self._used_in(namespace), last, types_only):
                return self.value_of(entries)
        if type(owner) is Static or type(owner) is Variable:
            return None
        if types_only and (entries := self._opaque(scope, text)):
            return self.value_of(entries)
        return standard.outside_type(last)

    def namespaces_named(self, scope: Scope, written: str) -> Sequence[str]:
        """The namespaces that a qualifier may mean, likeliest first."""
        first, separator, rest = written.partition("::")
        if not first:
            scope, written = EMPTY_SCOPE, rest
        elif target := dict(scope.aliases).get(first):
            written = (target + separator + rest).removeprefix("::")
        return self.remember(self._namespaces_named, scope.namespaces + scope.used, written) or ()

    def _namespaces_named(self, starts: tuple[str, ...], written: str) -> tuple[str, ...]:
        found = [*starts, *self._directed(starts)]
        for name in written.split("::"):
            inner = []
            for outer in found:
                if alias := self.lookup(keys.NAMESPACE_ALIAS + outer + name):
                    inner += _candidates(outer, alias[0].data) if alias[0].data else [outer]
                else:
                    inner.append(f"{outer}{name}::")
            found = inner[:MAX_DIRECTIVES]
        return tuple(dict.fromkeys(found))

    def _used_in(self, namespace: str) -> tuple[str, ...]:
        return self.remember(self._directed, (namespace,)) or ()

    def _directed(self, namespaces: tuple[str, ...]) -> tuple[str, ...]:
        """The namespaces that headers bring into these with `using namespace`."""
        found = list(namespaces)
        for namespace in found:
            for entry in self.lookup(keys.USING + namespace):
                if len(found) < MAX_DIRECTIVES:
                    found += [used for used in _candidates(namespace, entry.data) if used not in found]
        return tuple(found[len(namespaces) :])

    def _scope(self, path: str, text: str) -> Scope:
        if not text:
            return Scope(locals=self._locals(path))
        outer_text, _, step = text.rpartition("\n")
        outer = self.scope(outer_text)
        classes, namespaces, used, aliases = outer.classes, outer.namespaces, outer.used, outer.aliases
        mark, name = step[0], step[1:]
        if mark == keys.IN_NAMESPACE:
            namespaces = (f"{namespaces[0]}{name}::", *namespaces)
        elif mark == keys.USING_NAMESPACE:
            alias, equals, target = name.partition("=")
            if equals:
                aliases += ((alias, target),)
            else:
                used = tuple(dict.fromkeys((*used, *self.namespaces_named(outer, name))))[-4 * MAX_DIRECTIVES :]
        elif mark == keys.IN_CONST_METHOD:
            classes = tuple([Instance(type_.type, type_.arguments, CONST) for type_ in classes[:1]]) + classes[1:]
        elif mark == keys.IN_CLASS or mark == keys.IN_LOCAL_CLASS:
            key = name if mark == keys.IN_CLASS else keys.local_key(path, name)
            own = [entry for entry in self.lookup(key) if entry.path == path and entry.kind in TYPE_KINDS]
            classes = (_generic(own[0]), *classes) if own else classes
        elif mark == keys.IN_FIXTURE:
            if type(owner := self.find(outer, name, True)) is Static and owner.entry.kind in TYPE_KINDS:
                classes = (_generic(owner.entry),)
        elif type(owner := self._written_class(outer, step)) is Static and owner.entry.kind in TYPE_KINDS:
            home = self.scope_of(owner.entry)
            classes = (_generic(owner.entry), *home.classes)
            namespaces = tuple(dict.fromkeys(home.namespaces[:-1] + namespaces))
        else:
            inner = self.namespaces_named(outer, step)[:1] or ("",)
            namespaces = tuple(dict.fromkeys((*_candidates(inner[0], "")[:-1], *namespaces)))
            used += tuple(self.namespaces_named(outer, step)[1:])
        return Scope(classes, namespaces, used, aliases, outer.locals)

    def _written_class(self, scope: Scope, written: str) -> Value:
        head, angle, arguments = written.partition("<")
        if not angle:
            return self.find(scope, written, True)
        rest = arguments.rpartition(">")[2]
        special = self.find(scope, written, True) if "::" not in arguments else None
        return special if type(special) is Static else self.find(scope, head + rest, True)

    def scope_of(self, type_: Entry) -> Scope:
        """The scope in which a class is defined."""
        outer, self.path = self.path, type_.path
        try:
            return self.scope(type_.data[1])
        finally:
            self.path = outer

    def _locals(self, path: str) -> tuple[tuple[str, frozenset[str]], ...]:
        paths = [path]
        if any(map(keys.is_source, [name for entry in self.lookup(keys.INCLUDES + path) for name in entry.data])):
            paths += filter(keys.is_source, self.includes(path))
        return tuple([(path, frozenset(entry.data)) for path in paths for entry in self.lookup(keys.LOCALS + path)])

    # Members.

    def own_members(self, container: Entry, name: str) -> Sequence[Entry]:
        entries = self.lookup(container.members + name)
        if entries and (entries[0].path != container.path or entries[-1].path != container.path):
            return [entry for entry in entries if entry.path == container.path]
        return entries

    def declared_in(self, type_: Entry, name: str, types_only: bool) -> Found | None:
        """A member of a class or its bases. No entries means that the name is the class's own."""
        entries = self.own_members(type_, name)
        if entries := _types(entries) if types_only and entries else entries:
            return entries, None
        if type_.data and name == type_.data[0]:
            return (), None
        for base in self.bases(type_):
            if type(base.type) is Entry and (found := self.remember(self.declared_in, base.type, name, types_only)):
                owner = base if found[1] is None else substitute(found[1], bindings_of(base))
                return found[0], owner if type(owner) is Instance else None
        return None

    def _member_value(self, base: Instance | Static, name: str, found: Found, types_only: bool) -> Value:
        entries, declaring = found
        start = base if type(base) is Instance else Instance(base.entry, base.arguments)  # type: ignore[union-attr]
        owner = start if declaring is None else declaring
        if declaring is not None and start.arguments and declaring.arguments:
            owner = substitute(declaring, bindings_of(start))  # type: ignore[assignment]
        if not entries:
            return Static(owner.type, owner.arguments)  # type: ignore[arg-type]
        return self.value_of(entries, base, owner)

    def type_member(self, base: Static, name: str) -> Value:
        found = self.remember(self.declared_in, base.entry, name, True)
        return self._member_value(base, name, found, True) if found else self.missing_member(base, name)

    def project_member(self, base: Instance | Static, name: str) -> Value:
        start = base if isinstance(base, Instance) else Instance(base.entry, base.arguments)
        type_ = start.type
        assert isinstance(type_, Entry)
        if type_.kind == "enum":
            return Instance(type_)
        if found := self.remember(self.declared_in, type_, name, False):
            return self._member_value(base, name, found, False)
        for written in type_.bases if start.arguments else ():
            if type(parameter := self.evaluate_in(type_.path, written)) is Variable:
                return self.member(marked(substitute(parameter, bindings_of(start)), start.marks), name)
        return self.missing_member(base, name)

    def value_of(self, entries: Sequence[Entry], receiver: Value = None, owner: Instance | None = None) -> Value:
        first = entries[0]
        if len(entries) > 1:
            likely = likeliest(entries)
            if len(likely) == 1 and likely[0].kind == "using" and type(used := self.type_of(likely[0])) is Outside:
                return used  # The others stand in for a library's function where it is missing.
            if any(entry.kind in CALLABLE_KINDS for entry in entries):
                return self._overload_set(entries, receiver, owner)
            entries = [entry for entry in entries if entry.kind != "forward"] or entries
            entries = likeliest(self.closest(entries))
            first = next((entry for entry in entries if entry.kind not in {"alias", "using"}), entries[0])
        kind = first.kind
        if kind in CALLABLE_KINDS:
            return Functions((first,), receiver, owner)
        if kind in TYPE_KINDS:
            inherits_generics = owner is not None and first.generics and not first.parameters
            return Static(first, owner.arguments if owner is not None and inherits_generics else ())
        if kind == "forward":
            return Static(first) if first.generics else self.remember(self._nested_class, first)
        if kind == "alias" and first.generics:
            return Static(first)
        value = self.type_of(first)
        if owner is not None and owner.arguments:
            value = substitute(value, bindings_of(owner))
        if kind == "alias":
            return as_type(value)
        if kind == "using":
            return Functions(value.entries, receiver, value.owner) if type(value) is Functions else value
        if type(value) is Instance and kind != "enumerator":
            if value.type == FUNCTION:
                return Functions((first,), receiver, owner)
            if marks_of(receiver) & CONST and not value.marks & REFERENCE:
                return marked(value, value.marks | CONST)
        return value

    def _overload_set(self, entries: Sequence[Entry], receiver: Value, owner: Instance | None) -> Functions:
        found = [entry for entry in entries if entry.kind in CALLABLE_KINDS]
        spellings = {entry.data for entry in found}
        for entry in entries:
            if entry.kind == "using" and type(used := self.type_of(entry)) is Functions:
                found += [other for other in used.entries if owner is None or other.data not in spellings]
        return Functions(tuple(found), receiver, owner)

    def _nested_class(self, declaration: Entry) -> Value:
        """`struct Rep;` in a class is defined by a `struct Table::Rep {` whose file includes that class."""
        entries = self.lookup(keys.NESTED + declaration.data)
        if len(entries) > 1:
            entries = tuple([entry for entry in entries if declaration.path in self.visible(entry.path)])
        return Static(entries[0]) if entries else None


def as_type(value: Value) -> Value:
    """The type of a value, as a name for it would evaluate."""
    if type(value) is not Instance:
        return value
    if isinstance(value.type, str):
        return Outside(value.type, None, value.arguments)
    return Static(value.type, value.arguments)


def likeliest(entries: Sequence[Entry]) -> Sequence[Entry]:
    return [entry for entry in entries if not entry.flags & keys.UNLIKELY] or entries


def _types(entries: Sequence[Entry]) -> Sequence[Entry]:
    return [entry for entry in entries if entry.kind in TYPE_NAMES]


def _generic(type_: Entry) -> Instance:
    return Instance(type_, tuple([Variable(name) for name in type_.generics]))


def _candidates(namespace: str, written: str) -> list[str]:
    """What a namespace's name may mean in another."""
    suffix = f"{written}::" if written else ""
    if written.startswith("::"):
        return [suffix[2:]]
    parts = namespace.split("::")[:-1]
    return ["".join([f"{part}::" for part in parts[:depth]]) + suffix for depth in range(len(parts), -1, -1)]
