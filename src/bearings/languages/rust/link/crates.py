"""The tree of modules, and the packages that Cargo's manifests tie together."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterator, Sequence
from typing import Any, TypeAlias

from bearings.languages.old.facts import Entry
from bearings.languages.old.linker import Linker
from bearings.languages.rust import keys
from bearings.languages.rust.link.conditions import holds

Module: TypeAlias = tuple[str, str]
"""A file, and a scope in it."""

BUILT_IN_CRATES = frozenset({"std", "core", "alloc", "proc_macro", "test"})
_WRAPPER = re.compile(r"\w+!")
_IMPLICIT_TARGET = re.compile(r"build\.rs|src/(lib|main)\.rs|(src/bin|tests|examples|benches)/[^/]+(/main)?\.rs")


class Crates(Linker):
    def file_entry(self, path: str) -> Entry | None:
        return next(iter(self.lookup(keys.file(self.join("", path)))), None)

    def active_first(self, entries: Sequence[Entry]) -> Sequence[Entry]:
        return entries if len(entries) < 2 else sorted(entries, key=self.unmet_conditions)

    def most_active(self, entries: Sequence[Entry]) -> list[Entry]:
        """Those that exist in the default build, or else are nearest to it."""
        fewest = min(map(self.unmet_conditions, entries), default=0)
        return [entry for entry in entries if self.unmet_conditions(entry) == fewest]

    def unmet_conditions(self, entry: Entry) -> int:
        """How many `cfg`s, of an item and of the modules around it, keep it out of the default build."""
        return self.remember(self._unmet_conditions, entry.path, entry.data) or 0

    def module_file(self, declaration: Entry) -> Entry | None:
        """The file that one of the places for a `mod name;` holds."""
        if declaration.flags & keys.BESIDE and not self._owns_folder(declaration.path):
            return None
        return self.file_entry(str(declaration.type))

    def declaration(self, path: str) -> Entry | None:
        """What makes a file part of another: a `mod`, or an `include!`."""
        return self.remember(self._declaration, path)

    def parent(self, module: Module) -> Module | None:
        path, scope = self.enclosing_module(module)
        if scope:
            return self.enclosing_module((path, outer_scope(scope)))
        if declaration := self.declaration(path):
            return self.enclosing_module((declaration.path, declaration.members))
        return self.remember(self._conventional_parent, path)

    def enclosing_module(self, module: Module) -> Module:
        """What `self` means in a scope."""
        path, scope = module
        while scope.endswith("/"):
            scope = outer_scope(scope)
        if not scope and (declaration := self.declaration(path)) and declaration.kind == "include":
            return self.remember(self.enclosing_module, (declaration.path, declaration.members)) or (path, "")
        return path, scope

    def ancestry(self, module: Module) -> tuple[Module, ...]:
        """A module and those around it, out to the crate's root."""
        return self.remember(self._ancestry, module) or (module,)

    def crate_root(self, path: str) -> str:
        return (self.remember(self._crate_of, path) or (path, None))[0]

    def manifest_of(self, path: str) -> Entry | None:
        return (self.remember(self._crate_of, path) or (path, None))[1]

    def dependency(self, path: str, name: str) -> Entry | str | None:
        """The root file of the crate that a file knows by this name, or the name itself for one outside the project."""
        if manifest := self.manifest_of(path):
            return self.remember(self._dependency, manifest, name)
        return name if name in BUILT_IN_CRATES else None

    def _crate_of(self, path: str) -> tuple[str, Entry | None]:
        root = self.ancestry((path, ""))[-1][0]
        return root, self.remember(self._nearest_manifest, posixpath.dirname(root))

    def _unmet_conditions(self, path: str, condition: str | None) -> int:
        if condition:
            manifest = self.remember(self._nearest_manifest, posixpath.dirname(path))
            condition = _WRAPPER.sub(lambda macro: f"all({self._wrapper_condition(macro[0], path)})", condition)
            is_met = holds(condition, manifest.data["features"] if manifest else ())
            return (self.remember(self._unmet_conditions, path, None) or 0) + (not is_met)
        declaration = self.declaration(path)
        return self.unmet_conditions(declaration) if declaration else 0

    def _wrapper_condition(self, key: str, path: str) -> str:
        root = self.crate_root(path)
        return next((str(macro.type or "") for macro in self.lookup(key) if self.crate_root(macro.path) == root), "")

    def _owns_folder(self, path: str) -> bool:
        """Whether a file's modules lie beside it, as a crate root's do, rather than in a folder of its name."""
        return all(entry.flags & (keys.EXPLICIT_PATH | keys.BESIDE) for entry in self.lookup(keys.declared(path)))

    def _declaration(self, path: str) -> Entry | None:
        for entry in self.lookup(keys.declared(path)):
            if entry.path != path and (not entry.flags & keys.BESIDE or self._owns_folder(entry.path)):
                return entry
        return None

    def _conventional_parent(self, path: str) -> Module | None:
        """For a file that nothing visible declares: a macro may, or the `mod` line is yet to be written."""
        folder, name = posixpath.split(path)
        manifest = self.remember(self._nearest_manifest, folder)
        if name in ("lib.rs", "main.rs") or (manifest and _is_target(manifest, path)):
            return None
        for above in _folders_upward(posixpath.dirname(folder) if name == "mod.rs" else folder):
            candidates = [posixpath.join(above, file) for file in ("mod.rs", "lib.rs", "main.rs")]
            for candidate in (f"{above}.rs", *candidates):
                if candidate != path and self.lookup(keys.file(candidate)):
                    return candidate, ""
            if self.lookup(keys.manifest(above)):
                break
        return None

    def _ancestry(self, module: Module) -> tuple[Module, ...]:
        found: dict[Module, None] = {}
        current: Module | None = self.enclosing_module(module)
        while current is not None and current not in found:
            found[current] = None
            current = self.parent(current)
        return tuple(found)

    def _manifest_in(self, folder: str) -> Entry | None:
        return next(iter(self.lookup(keys.manifest(folder))), None)

    def _nearest_manifest(self, folder: str) -> Entry | None:
        return next(filter(None, map(self._manifest_in, _folders_upward(folder))), None)

    def _workspace(self, manifest: Entry) -> Entry:
        folder = posixpath.dirname(manifest.path)
        named = manifest.data["workspace_path"]
        candidates = map(self._manifest_in, [self.join(folder, named)] if named else _folders_upward(folder))
        return next((found for found in candidates if found and found.data["is_workspace"]), manifest)

    def _dependency(self, manifest: Entry, name: str) -> Entry | str | None:
        dependencies = manifest.data["dependencies"]
        if name not in dependencies and name == manifest.data["library"]:
            return self._library(manifest)
        if name in dependencies:
            package = self._package(manifest, name)
            return (package and self._library(package)) or name
        if name in BUILT_IN_CRATES:
            return name
        for key, details in dependencies.items():  # A library's name may differ from its package's.
            if not details["renamed"] and (package := self._package(manifest, key)) and package.data["library"] == name:
                return self._library(package)
        return None

    def _package(self, manifest: Entry, key: str) -> Entry | None:
        """The manifest of a dependency, if the project holds it."""
        details = manifest.data["dependencies"][key]
        workspace = self._workspace(manifest)
        if details["inherited"]:
            manifest, details = workspace, workspace.data["shared"].get(key, details)
        if not details["path"]:
            patch = workspace.data["patches"].get(details["package"].replace("-", "_"))
            if patch and patch["path"]:
                manifest, details = workspace, patch
        if details["path"]:
            return self._manifest_in(self.join(posixpath.dirname(manifest.path), details["path"]))
        # One from a registry or a repository, whose source is in the project all the same: vendored, or another root.
        namesakes = [
            self._manifest_in(posixpath.dirname(e.path)) for e in self.lookup(keys.package(details["package"]))
        ]
        fitting = [found for found in namesakes if found and found is not manifest and _fits(found.data, details)]
        return fitting[0] if len(fitting) == 1 else None

    def _library(self, manifest: Entry) -> Entry | None:
        return self.file_entry(self.join(posixpath.dirname(manifest.path), manifest.data["library_path"]))


def outer_scope(scope: str) -> str:
    inner = scope[:-2] if scope.endswith("::") else scope[:-1]
    return inner[: max(inner.rfind("/"), inner.rfind(":")) + 1]


def _folders_upward(folder: str) -> Iterator[str]:
    yield folder
    while (above := posixpath.dirname(folder)) != folder:
        yield (folder := above)


def _is_target(manifest: Entry, path: str) -> bool:
    relative = path[len(posixpath.dirname(manifest.path)) :].lstrip("/")
    listed = (*manifest.data["targets"], posixpath.normpath(manifest.data["library_path"]))
    return relative in listed or _IMPLICIT_TARGET.fullmatch(relative) is not None


def _fits(package: dict[str, Any], dependency: dict[str, Any]) -> bool:
    """False only where a plain version requirement names another major version, which is another crate to Cargo."""
    wanted = re.match(r"[\^~=]?\s*(0\.\d+|\d+)", dependency["version"])
    return not (wanted and package["version"]) or f"{package['version']}.".startswith(f"{wanted[1]}.")
