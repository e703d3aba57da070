"""Which module an import means, and what a module's names mean."""

from __future__ import annotations

import posixpath
import re
import sys
from collections.abc import Iterator, Sequence
from itertools import takewhile

from bearings.facts.kinds import FUNCTION_KINDS, TYPE_KINDS
from bearings.languages.old.facts import Entry
from bearings.languages.old.linker import Linker
from bearings.languages.python import keys
from bearings.semantics.substitution import one_of
from bearings.semantics.values import Either, Functions, Instance, Outside, Static, Value

NOTHING = Instance("None")
SOURCE_FOLDERS = ("src", "lib", "python")
"""Where projects keep their packages without saying so."""
SAMPLE_FOLDER = re.compile(r"(?:^|/)(?:tests?|testing|testdata|fixtures?|examples?|samples?|docs?|build)(?:/|$)")
DEFINITION_KINDS = FUNCTION_KINDS | TYPE_KINDS | {"property"}

# How surely a folder is on a file's import path, from least to most.
STRAY_PACKAGE, OTHER_PROJECT, NEARBY = range(3)


def union(values: Sequence[Value]) -> Value:
    """Like `one_of`, but `None` objects do not count, and what is partly unknown never passes for outside."""
    known = [value for value in values if value is not None and value != NOTHING]
    is_partial = None in values
    if not known:
        return NOTHING if values and not is_partial else None
    value = known[0] if len(known) == 1 else one_of(known)
    return None if is_partial and not mentions_project(value) else value


def mentions_project(value: Value) -> bool:
    if isinstance(value, Either):
        return any(map(mentions_project, value.options))
    if isinstance(value, Outside) or (isinstance(value, Instance) and isinstance(value.type, str)):
        return any(map(mentions_project, value.arguments))
    return value is not None


def options_of(value: Value) -> tuple[Value, ...]:
    return value.options if isinstance(value, Either) else (value,)


def ancestors(folder: str) -> Iterator[str]:
    """A folder and those above it."""
    yield folder
    while (parent := posixpath.dirname(folder)) != folder:
        yield (folder := parent)


class Modules(Linker):
    def resolve_name(self, scope: str, text: str) -> Value:
        """The scope is the module that the name is imported from, if it is."""
        if scope:
            return self.import_from(scope, text)
        members = keys.place_of(self.path) + ":"
        entries = self.lookup(members + text)
        return self.value_of(entries) if entries else self._undefined(members, text)

    def _undefined(self, members: str, name: str) -> Value:
        value = self._starred(members, name)
        if name in keys.BUILTINS and (value is None or isinstance(value, Outside)):
            return Outside(name)
        return value

    def value_of(self, entries: Sequence[Entry], receiver: Value = None, owner: Instance | None = None) -> Value:
        """A name may be bound several times, as in the arms of an `if`, and again in a stub."""
        if len(entries) == 1:
            if entries[0].kind in FUNCTION_KINDS:
                return Functions(tuple(entries), receiver, owner)
            return super().value_of(entries, receiver, owner)
        entries = preferred(entries)
        functions: dict[int, list[Entry]] = {}
        values: list[Value] = []
        for entry in entries:
            if entry.kind in FUNCTION_KINDS:
                functions.setdefault(entry.id, []).append(entry)
            else:
                values.append(super().value_of([entry], receiver, owner))
        return union([*[Functions(tuple(group), receiver, owner) for group in functions.values()], *values])

    # A module's members.

    def module_member(self, module: Entry, name: str) -> Value:
        if entries := self.lookup(module.members + name):
            return self.value_of(entries)
        starred = self._starred(module.members, name)
        if starred is not None and not isinstance(starred, Outside):
            return starred
        if module.id and not keys.is_package(module.path):
            return starred
        found = self.module_at(keys.child_place(module.members[:-1], name))
        return found if found.entry.id else starred or found

    def namespace_member(self, package: str, name: str) -> Value:
        """A package that the project does not define may be a namespace in which it defines some modules."""
        dotted = f"{package}.{name}"
        return Outside(dotted) if is_standard(package) or package in keys.BUILTINS else self.import_module(dotted)

    def _starred(self, members: str, name: str) -> Value:
        """What a module's star imports bring in under a name. One from outside may bring any."""
        outside: Value = None
        for star in reversed(self.lookup(members + keys.STAR_IMPORTS)):
            module = self.type_of(star)
            if isinstance(module, Static):
                exports = self.lookup(module.entry.members + keys.EXPORTS)
                if name in exports[-1].data if exports else not name.startswith("_"):
                    value = self.member(module, name)
                    if value is not None and not is_folder(value):
                        return value
            elif isinstance(module, Outside):
                outside = outside or Outside(f"{module.name}.{name}")
        return outside

    def import_from(self, dotted: str, name: str) -> Value:
        module = self.import_module(dotted)
        if isinstance(module, Static) and self.path in (module.entry.path, module.entry.path + "i"):
            submodule = self.module_at(keys.child_place(module.entry.members[:-1], name))
            if submodule.entry.id:  # A package that imports from itself would only find this very import.
                return submodule
        return self.member(module, name)

    # Finding modules.

    def import_module(self, dotted: str) -> Value:
        folder = self.path.rpartition("/")[0]
        if top := dotted.partition(".")[0]:
            # Most names mean one thing from everywhere, and so need finding only once.
            candidates = self.lookup(keys.IMPORTABLE + top)
            if top in sys.stdlib_module_names:
                if not candidates:
                    return Outside(dotted)
            elif len(candidates) == 1 and not candidates[0].data:
                folder = ""
        return self.remember(self._import_module, folder, dotted)

    def _import_module(self, folder: str, dotted: str) -> Value:
        if dotted.startswith("."):
            rest = dotted.lstrip(".")
            return self.module_at(self.join(folder, "../" * (len(dotted) - len(rest) - 1) + rest.replace(".", "/")))
        parent, _, name = dotted.rpartition(".")
        if parent:
            package = self.remember(self._import_module, folder, parent)
            if isinstance(package, Static):
                found = self.module_at(keys.child_place(package.entry.members[:-1], name))
                # A namespace package may go on in another project, and a module may stand for a package.
                if found.entry.id or not isinstance(elsewhere := self._search(folder, dotted), Static):
                    return found
                return elsewhere
            if package is None or is_standard(dotted):
                return package and Outside(dotted)
        return self._search(folder, dotted)

    def module_at(self, place: str) -> Static:
        """The module in a place. Where there is none, the place may still be a folder that holds some."""
        module = self.remember(self._module_at, place)
        assert module is not None
        return module

    def _module_at(self, place: str) -> Static:
        entries = self.lookup(keys.MODULE + place)
        if not entries:
            return Static(Entry("module", members=place + ":"))
        return Static(min(entries, key=lambda entry: (not keys.is_package(entry.path), keys.is_stub(entry.path))))

    def _search(self, folder: str, dotted: str) -> Value:
        """Find a top-level module, or one in a namespace package. Two that are equally likely give unknown."""
        ranked: dict[str, tuple[int, int]] = {}
        candidates = self.lookup(keys.IMPORTABLE + dotted)
        for entry in candidates:
            rank = self._rank(folder, entry, is_standard(dotted))
            if rank is not None:
                agreeing = map(str.__eq__, folder.split("/"), entry.data.split("/"))
                ranked[keys.place_of(entry.path)] = (rank, sum(takewhile(bool, agreeing)))
        if ranked:
            best = max(ranked.values())
            places = [place for place, rank in ranked.items() if rank == best]
            return self.module_at(places[0]) if len(places) == 1 else None
        if self._is_package("") and self.join("", "../" * (dotted.count(".") + 1) + dotted.replace(".", "/")) == "":
            return self.module_at("")
        if not is_standard(dotted) and any(entry.data == folder for entry in candidates):
            return None  # In a package, a neighbour can be imported so only by a file that is run as a script.
        return Outside(dotted)

    def _rank(self, folder: str, module: Entry, is_standard_name: bool) -> int | None:
        """Why the folder that a module would be imported from is on the path of the files in `folder`, if it is."""
        root = module.data
        projects = self.remember(self._projects_of, root) or ()
        above = set(ancestors(folder))
        is_package = self._is_package(root)
        if above.intersection(projects):
            return None if is_standard_name and is_package else NEARBY
        if is_standard_name:
            return None
        if projects or keys.place_of(module.path) + "/" in self.roots():
            return OTHER_PROJECT
        if any(map(self._is_package, ancestors(root))) and (is_package or root not in above):
            return None
        if root in above:
            return NEARBY
        return STRAY_PACKAGE if keys.is_package(module.path) and not SAMPLE_FOLDER.search(root) else None

    def _projects_of(self, folder: str) -> tuple[str, ...]:
        """The folders of the projects that have this one on their import path."""
        roots = {root.rstrip("/") for root in self.roots()}
        projects = []
        for above in ancestors(folder):
            manifests = self.lookup(keys.PROJECT + above)
            named = [self.join(above, source) for manifest in manifests for source in manifest.data]
            usual = [keys.child_place(above, name) for name in SOURCE_FOLDERS if not self._is_package(folder)]
            if folder in named or ((manifests or above in roots) and (folder == above or folder in usual)):
                projects.append(above)
        return tuple(projects)

    def _is_package(self, folder: str) -> bool:
        return any(keys.is_package(entry.path) for entry in self.lookup(keys.MODULE + folder))


def is_standard(dotted: str) -> bool:
    return dotted.partition(".")[0] in sys.stdlib_module_names


def is_folder(value: Value) -> bool:
    return isinstance(value, Static) and value.entry.kind == "module"


def preferred(entries: Sequence[Entry]) -> Sequence[Entry]:
    """Definitions and imports count before assignments, which mostly wrap them, and a stub before its source."""
    definitions = [entry for entry in entries if entry.kind in DEFINITION_KINDS]
    stubs = [entry for entry in definitions or entries if keys.is_stub(entry.path)]
    if stubs:
        return stubs
    if definitions:
        return [entry for entry in entries if entry.kind in DEFINITION_KINDS or entry.kind == "alias"]
    return [entry for entry in entries if entry.flags & keys.DECLARED] or entries
