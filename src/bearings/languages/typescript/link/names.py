"""What names mean: a file's own, imported, exported and global ones. A name may be both a value and a type."""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Sequence

from bearings.facts.kinds import FUNCTION_KINDS
from bearings.languages.old.expressions import Expr, Member, Name
from bearings.languages.old.facts import Entry
from bearings.languages.typescript.link.library import LIBRARY_PATH, SAME_AS, STANDARD_GLOBALS, library
from bearings.languages.typescript.link.modules import Modules
from bearings.languages.typescript.vocabulary import (
    AMBIENT_MODULE_KEY,
    AUGMENTATION_KEY,
    DEFAULT_IMPORTED,
    EXPORTED,
    GLOBAL,
    GLOBAL_KEY,
    IMPORTED,
    IN_GLOBAL_SCOPE,
    OWN,
    SCRIPT_ONLY,
    STAR_EXPORT,
    WHOLE_EXPORT,
    global_name,
)
from bearings.semantics.values import Functions, Instance, Outside, Static, Value

ALIASES = ("export", "import")
TYPE_RANKS = {
    kind: rank for rank, kind in enumerate(("class", "interface", "alias", "enum", "enumerator", "namespace"))
}

Entries = tuple[Entry, ...]


class Names(Modules):
    def lookup(self, key: str) -> Entries:
        return library().get(key, ()) if key.startswith(LIBRARY_PATH) else super().lookup(key)

    def resolve_name(self, scope: str, text: str) -> Value:
        return self.remember(self._resolve_name, self.path, scope, text)

    def ambient_module(self, specifier: str) -> Value:
        found = self.followed(self.lookup(AMBIENT_MODULE_KEY + specifier))
        return Static(found[0]) if found else None

    def declarations(self, expression: Expr) -> Entries:
        """What a name, qualified or not, finally leads to through imports and exports."""
        if isinstance(expression, int):
            expression = self.shared[expression]
        if isinstance(expression, Name):
            return self.remember(self._declarations, self.path, expression.scope, expression.text) or ()
        if isinstance(expression, Member):
            container = self.declarations(expression.base)
            if container and container[0].kind != "variable":
                return self.static_members(container[0], expression.name)
            value = self.evaluate(expression.base)
            return self.static_members(value.entry, expression.name) if isinstance(value, Static) else ()
        return ()

    def static_members(self, container: Entry, name: str) -> Entries:
        """What a file exports, or what a namespace, enum, class or function itself holds."""
        return self.remember(self._static_members, container, name) or ()

    def followed(self, entries: Sequence[Entry]) -> Entries:
        """Aliases give way to the declarations that they name. Those that stand for other values stay."""
        found: list[Entry] = []
        for entry in entries:
            found += (self.remember(self._target, entry) if entry.kind in ALIASES else None) or (entry,)
        return tuple(dict.fromkeys(found))

    def merged(self, type_: Entry) -> Entries:
        """All the declarations of a type: in its file, in other scripts, and in `declare module` blocks."""
        if type_.kind not in ("class", "interface") or type_.path == LIBRARY_PATH:
            return (type_,)
        return self.remember(self._merged, type_) or (type_,)

    def whole_export(self, value: Value) -> Value:
        """A module stands for what it assigned to `module.exports`, if anything."""
        if isinstance(value, Static) and value.entry.kind in ("file", "namespace"):
            entries = self.followed(self.lookup(_member_key(value.entry, WHOLE_EXPORT)))
            if entries:
                return self.remember(self._whole_export, entries)
        return value

    def outside_export(self, file: Entry, name: str) -> Value:
        """A name that a module lacks may come from an outside one that it re-exports."""
        is_open = any(not isinstance(module, Static | None) for module in self.remember(self._stars, file) or ())
        return Outside(name) if is_open else None

    def value_of(self, entries: Sequence[Entry], receiver: Value = None, owner: Instance | None = None) -> Value:
        """The value among declarations that may include types."""
        functions = tuple([entry for entry in entries if entry.kind in FUNCTION_KINDS])
        if functions:
            return Functions(functions, receiver, owner, certain=functions[0].path == functions[-1].path or bool(owner))
        for entry in entries:
            if entry.kind in ("class", "enum", "file"):
                return Static(entry)
        holders = [entry for entry in entries if entry.kind not in TYPE_RANKS and entry.kind not in ("object", "shape")]
        if holders:
            return self.held_value(holders, receiver, owner)
        for entry in entries:
            if entry.kind in ("namespace", "enumerator"):
                return Static(entry) if entry.kind == "namespace" else self.type_of(entry)
        return next((Instance(entry) for entry in entries if entry.kind == "object"), None)

    @abstractmethod
    def held_value(self, holders: Sequence[Entry], receiver: Value, owner: Instance | None) -> Value:
        """The value of variables or fields of one name."""

    def _whole_export(self, entries: Entries) -> Value:
        return self.whole_export(self.value_of(entries))

    def _target(self, alias: Entry) -> Entries:
        outer, self.path = self.path, alias.path
        try:
            return self.declarations(alias.type)
        finally:
            self.path = outer

    def _resolve_name(self, path: str, scope: str, text: str) -> Value:
        entries = self.declarations(Name(scope, text))
        if scope[0] == GLOBAL:
            if any(entry.kind not in ("interface", "alias") for entry in entries):
                return self.value_of(entries)
            is_unsure = not entries and text not in STANDARD_GLOBALS and self.lookup(GLOBAL_KEY + text)
            return None if is_unsure else Outside(text)
        if entries or scope[0] == OWN:
            return self.value_of(entries)
        module = self.module(scope[1:])
        if isinstance(module, Outside):
            return Outside(text)
        if scope[0] == DEFAULT_IMPORTED or text == "default":
            return module
        return self.member(module, text)

    def _declarations(self, path: str, scope: str, text: str) -> Entries:
        if scope[0] == OWN:
            return self.followed([entry for entry in self.lookup(path + scope + text) if entry.kind != "export"])
        if scope[0] == GLOBAL:
            return self._global(path, scope[1:], text)
        module = self.module(scope[1:])
        if not isinstance(module, Static):
            return ()
        if scope[0] == DEFAULT_IMPORTED or text == "default":
            whole = self.static_members(module.entry, "default") or self.static_members(module.entry, WHOLE_EXPORT)
            return whole or (module.entry,)
        return self.static_members(module.entry, text)

    def _global(self, path: str, namespace: str, text: str) -> Entries:
        while namespace:
            if found := self.lookup(GLOBAL_KEY + namespace + text):
                return self.followed(found)
            namespace = namespace[: namespace.rfind(".", 0, -1) + 1]
        if path == LIBRARY_PATH or SAME_AS.get(text, text) in STANDARD_GLOBALS:
            return ()
        found = self.lookup(GLOBAL_KEY + text)
        if found and not ((file := self.file_at(path, False)) and file.flags & IN_GLOBAL_SCOPE):
            found = tuple([entry for entry in found if not entry.flags & SCRIPT_ONLY])
        return self.followed(found)

    def _static_members(self, container: Entry, name: str) -> Entries:
        if container.kind in ALIASES:
            value = self.type_of(container)
            return self.static_members(value.entry, name) if isinstance(value, Static) else ()
        if found := self._global_members(container, name) or self._exported(container, name):
            return self.followed(found)
        if container.kind not in ("file", "namespace") or name == WHOLE_EXPORT:
            return ()
        if name != "default":
            for module in self.remember(self._stars, container) or ():
                if isinstance(module, Static) and (found := self._exported(module.entry, name)):
                    return self.followed(found)
        whole = self.static_members(container, WHOLE_EXPORT)
        return self.static_members(whole[0], name) if whole else ()

    def _global_members(self, container: Entry, name: str) -> Entries:
        """Any script may add to a global namespace."""
        if container.kind == "file" or not container.flags & IN_GLOBAL_SCOPE:
            return ()
        return self.lookup(f"{GLOBAL_KEY}{global_name(container.key[len(container.path) :])}.{name}")

    def _exported(self, container: Entry, name: str) -> Entries:
        found = self.lookup(_member_key(container, name))
        if container.kind != "file" or not found:
            return found
        return tuple([entry for entry in found if entry.flags & EXPORTED])

    def _stars(self, file: Entry) -> tuple[Value, ...]:
        """Every module whose names a module passes on with `export *`, nearest first."""
        modules: list[Value] = [Static(file)]
        seen = set(modules)
        for module in modules:
            for star in self.lookup(_member_key(module.entry, STAR_EXPORT)) if isinstance(module, Static) else ():
                if (found := self.type_of(star)) not in seen:
                    seen.add(found)
                    modules.append(found)
        return tuple(modules[1:])

    def _merged(self, type_: Entry) -> Entries:
        found = [type_, *self.lookup(type_.key)]
        name = global_name(type_.key[len(type_.path) :])
        if type_.flags & IN_GLOBAL_SCOPE:
            found += self.followed(self.lookup(GLOBAL_KEY + name))
        for augmentation in self.lookup(AUGMENTATION_KEY + name):
            outer, self.path = self.path, augmentation.path
            try:
                if type_ in self.declarations(Name(IMPORTED + augmentation.data, name)):
                    found += self.followed([augmentation])
            finally:
                self.path = outer
        return tuple([entry for entry in dict.fromkeys(found) if entry.kind in ("class", "interface")])


def _member_key(container: Entry, name: str) -> str:
    return container.path + OWN + name if container.kind == "file" else f"{container.key}.{name}"
