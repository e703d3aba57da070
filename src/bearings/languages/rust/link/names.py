"""Resolves paths through scopes, imports and globs, to entries."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TypeAlias

from bearings.languages.old.facts import Entry
from bearings.languages.rust import keys
from bearings.languages.rust.link.crates import Crates, Module, outer_scope
from bearings.languages.rust.link.standard import PRELUDE

Found: TypeAlias = tuple[Entry, ...] | str | None
"""A project's definitions, of which several exclude each other by `cfg`; or the last name of an outside path."""

TYPES = frozenset({"struct", "union", "enum", "enumerator", "trait", "type", "module", "mod", "crate"})
VALUES = frozenset({"function", "variable", "struct", "enumerator"})
HAS_ITEMS = frozenset({"file", "module", "enum"})
ALL_GLOBS = 2
"""How many globs deep a look-up may go. A glob's own path may need another glob, and must not go round in circles."""


class Names(Crates):
    def resolve(self, module: Module, path: str, kinds: frozenset[str]) -> Found:
        """What a path that is written in a scope names."""
        return self.remember(self._resolve, module, path, kinds, None, ALL_GLOBS)

    def variant(self, enum: Entry, name: str) -> Found:
        return self.lookup(keys.item(enum.path, enum.members, name))

    def imported(self, alias: Entry, kinds: frozenset[str], globs: int = ALL_GLOBS) -> Found:
        if (path := str(alias.type)).startswith("std::") and not self.lookup(
            keys.item(alias.path, alias.members, "std")
        ):
            return path.rpartition(":")[2]  # Half of all imports, and so worth a short cut.
        return self.remember(self._resolve, (alias.path, alias.members), path, kinds, alias, globs)

    def imported_file(self, alias: Entry) -> Entry | None:
        """The file that defines what a `use` names, or else the nearest module on its path."""
        found, path = self.imported(alias, TYPES) or self.imported(alias, VALUES), str(alias.type)
        while not found and (path := path.rpartition("::")[0]):
            found = self.resolve((alias.path, alias.members), path, TYPES)
        return next(iter(self.lookup(keys.file(found[0].path))), None) if isinstance(found, tuple) else None

    def is_in_scope(self, module: Module, trait: Entry | str, name: str) -> bool:
        """Whether a trait's methods can be called in a scope."""
        return bool(self.remember(self._is_in_scope, module, trait, name))

    def find_macro(self, module: Module, path: str) -> Entry | None:
        """A macro is in scope after its definition, and further with `macro_use`; the nearest one is taken."""
        prefix, _, name = path.rpartition("::")
        candidates = self.active_first(self.lookup(keys.macro(name)))
        file, scope = module
        if not prefix:
            local = [entry for entry in candidates if entry.path == file and scope.startswith(entry.members)]
            if local:
                return max(local, key=lambda entry: len(entry.members))
            for alias in self.lookup(keys.item(*self.enclosing_module(module), name)):
                if alias.kind == "alias" and "::" in str(alias.type) and not str(alias.type).startswith("self::"):
                    return self.find_macro(module, str(alias.type))
        if not candidates:
            return None
        holder = self.resolve(module, prefix, TYPES) if prefix else None
        if isinstance(holder, str):
            return None
        file = holder[0].path if holder else file
        around = [outer for outer, _ in self.ancestry((file, ""))]
        own = [entry for entry in candidates if self.crate_root(entry.path) == around[-1]]
        if own:
            return min(own, key=lambda entry: around.index(entry.path) if entry.path in around else len(around))
        return next((e for e in candidates if e.flags & keys.PUBLIC and self._depends_on(file, e.path)), None)

    def _depends_on(self, path: str, other: str) -> bool:
        manifest, root = self.manifest_of(path), self.crate_root(other)
        names = [manifest.data["library"], *manifest.data["dependencies"]] if manifest else []
        return any(isinstance(found := self.dependency(path, name), Entry) and found.path == root for name in names)

    def _resolve(self, module: Module, path: str, kinds: frozenset[str], alias: Entry | None, globs: int) -> Found:
        """`alias` is the `use` that holds the path, and must not find itself."""
        first, *rest = path.split("::")
        if not first and rest:
            first = rest.pop(0)
            found = self._crate(module[0], first) or self._in_root(module[0], first, TYPES if rest else kinds, alias)
        elif first in ("crate", "self", "super"):
            current: Module | None = (self.crate_root(module[0]), "") if first == "crate" else module
            rest = [first, *rest] if first == "super" else rest
            while current and rest[:1] == ["super"]:
                current, rest = self.parent(current), rest[1:]
            found = self._module_entry(self.enclosing_module(current)) if current and (rest or kinds is TYPES) else None
        else:
            found = self._first_name(module, first, TYPES if rest else kinds, alias, globs)
        for position, name in enumerate(rest, 1):
            if isinstance(found, str):
                return rest[-1]
            if not found or found[0].kind not in HAS_ITEMS:
                return None
            wanted = kinds if position == len(rest) else TYPES
            holders, found = found, None
            for holder in holders:
                place = holder.path, holder.members
                is_own = alias is not None and place == (alias.path, alias.members)
                inner = self.remember(self._member, place, name, wanted, alias if is_own else None, globs)
                if isinstance(found, tuple) and isinstance(inner, tuple):
                    found = tuple(dict.fromkeys((*found, *inner)))
                else:
                    found = found or inner
        return found

    def _first_name(self, module: Module, name: str, kinds: frozenset[str], alias: Entry | None, globs: int) -> Found:
        path = module[0]
        manifest = self.manifest_of(path) if alias else None
        if manifest and manifest.data["old_edition"] and (found := self._in_root(path, name, kinds, alias)):
            return found
        for place in self._scopes(module):
            if found := self._member(place, name, kinds, alias, globs if alias is None else 0):
                return found
        if kinds is TYPES and (found := self._crate(path, name)):
            return found
        if alias is not None and globs:  # Tried last, since the glob's own path would come back here.
            for place in self._scopes(module):
                if found := self._member(place, name, kinds, alias, globs):
                    return found
        return name if name in PRELUDE else None

    def _scopes(self, module: Module) -> list[Module]:
        path, scope = module
        found = [module]
        while scope.endswith("/"):
            found.append((path, scope := outer_scope(scope)))
        if (enclosing := self.enclosing_module(module)) != found[-1]:
            found.append(enclosing)
        return found

    def _in_root(self, path: str, name: str, kinds: frozenset[str], alias: Entry | None) -> Found:
        return self._member((self.crate_root(path), ""), name, kinds, alias, 0)

    def _crate(self, path: str, name: str) -> Found:
        for entry in self.lookup(keys.item(self.crate_root(path), "", name)):
            if entry.kind == "crate":
                return self._extern_crate(entry)
        found = self.dependency(path, name)
        return (found,) if isinstance(found, Entry) else found

    def _extern_crate(self, entry: Entry) -> Found:
        name = str(entry.type)
        found = self.file_entry(entry.path) if name == "self" else self.dependency(entry.path, name)
        return (found,) if isinstance(found, Entry) else name

    def _module_entry(self, module: Module) -> Found:
        path, scope = module
        if not scope:
            return self.lookup(keys.file(path))
        named = self.lookup(keys.item(path, "", scope.removesuffix("::")))
        return tuple([entry for entry in named if entry.kind == "module"][:1])

    def _member(self, module: Module, name: str, kinds: frozenset[str], alias: Entry | None, globs: int) -> Found:
        if found := self._own(module, name, kinds, alias, True, globs):
            return found
        for target, _, is_inside in (self.remember(self._glob_targets, module, globs) or ()) if globs else ():
            if found := self.remember(self._exported, target, name, kinds, is_inside, globs):
                return found
        return None

    def _own(
        self, module: Module, name: str, kinds: frozenset[str], alias: Entry | None, private: bool, globs: int
    ) -> Found:
        found: list[Entry] = []
        entries = self.lookup(keys.item(*module, name))
        if not entries:
            return None
        if len(entries) > 1:
            entries = tuple([entry for entry in entries if not entry.flags & keys.GENERATES]) or entries
        for entry in self.active_first(entries):
            if entry is alias or not (private or entry.flags & keys.PUBLIC):
                continue
            meaning: Found = None
            if entry.kind == "alias":
                meaning = self.imported(entry, kinds, globs)
            elif entry.kind not in kinds or (kinds is VALUES and entry.flags & keys.BRACED):
                continue
            elif entry.flags & keys.GENERATES:
                macro = self.remember(self.find_macro, module, entry.members)
                meaning = (entry,) if macro and macro.flags & keys.GENERATES else None
            elif entry.kind == "mod":
                meaning = (file,) if (file := self.module_file(entry)) else None
            else:
                meaning = self._extern_crate(entry) if entry.kind == "crate" else (entry,)
            if isinstance(meaning, tuple):
                found += meaning
            elif (
                meaning
                and not found
                and ((entry.data and not self.unmet_conditions(entry)) or not self._has_item(entry, kinds))
            ):
                return meaning
        return tuple(dict.fromkeys(found)) or None

    def _has_item(self, alias: Entry, kinds: frozenset[str]) -> bool:
        """An outside import is of unknown kind, so a definition of the same name wins: `use std::env; fn env()`."""
        return alias.kind == "alias" and any(entry.kind in kinds and entry.id for entry in self.lookup(alias.key))

    def _glob_targets(self, module: Module, globs: int) -> Sequence[tuple[Module, bool, bool]]:
        """The modules of a scope's globs, each with whether the glob is public and whether it sees private items."""
        targets: list[tuple[Module, bool, bool]] = []
        for glob in self.active_first(self.lookup(keys.item(*module, keys.GLOB))):
            if glob.kind == "include":
                targets.append(((str(glob.type), ""), True, True))
            elif isinstance(found := self.imported(glob, TYPES, globs - 1), tuple):
                places = [(entry.path, entry.members) for entry in found if entry.kind in HAS_ITEMS]
                targets += [(place, bool(glob.flags & keys.PUBLIC), place in self.ancestry(module)) for place in places]
        return targets

    def _exported(self, start: Module, name: str, kinds: frozenset[str], private: bool, globs: int) -> Found:
        for module, sees_private in self.remember(self._reachable, start, private, globs) or ():
            if found := self._own(module, name, kinds, None, sees_private, globs):
                return found
        return None

    def _reachable(self, start: Module, private: bool, globs: int) -> Sequence[tuple[Module, bool]]:
        """The modules whose items a glob of this one brings, each with whether private items come too."""
        found, seen = [(start, private)], {start}
        for module, sees_private in found:
            for target, is_public, is_inside in self.remember(self._glob_targets, module, globs) or ():
                if (is_public or sees_private) and target not in seen:
                    seen.add(target)
                    found.append((target, sees_private and is_inside))
        return found

    def _is_in_scope(self, module: Module, trait: Entry | str, name: str) -> bool:
        def is_it(found: Found) -> bool:
            return found == trait or (isinstance(found, tuple) and trait in found)

        for place in self._scopes(module):
            for reached, private in self.remember(self._reachable, place, True, ALL_GLOBS) or ():
                if is_it(self._own(reached, name, TYPES, None, private, ALL_GLOBS)):
                    return True
                for alias in self.lookup(keys.item(*reached, keys.RENAMED_IMPORT)):
                    if (private or alias.flags & keys.PUBLIC) and is_it(self.imported(alias, TYPES)):
                        return True
        return False
