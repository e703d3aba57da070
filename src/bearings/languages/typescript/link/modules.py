"""Finds the file that a module specifier means, through `tsconfig.json` and the workspace's packages."""

from __future__ import annotations

import posixpath
from typing import Final

from bearings.facts.entries import Entry
from bearings.languages.typescript.keys import AMBIENT_MODULE_KEY, FILE_KEY, PLAIN_EXTENSIONS, split_extension
from bearings.languages.typescript.link import configurations, conventions, names, packages
from bearings.languages.typescript.manifests import package_in
from bearings.semantics.lookups import Lookups
from bearings.semantics.resolver import Resolver
from bearings.semantics.values import Outside, Static, Value

SOURCES_OF: Final[dict[str, tuple[str, ...]]] = {
    ".js": (".ts", ".tsx", ".d.ts", ".js", ".jsx"),
    ".jsx": (".tsx", ".ts", ".d.ts", ".jsx"),
    ".mjs": (".mts", ".d.mts", ".mjs"),
    ".cjs": (".cts", ".d.cts", ".cjs"),
    "": (".ts", ".tsx", ".d.ts", ".js", ".jsx", ".mts", ".mjs", ".cts", ".cjs"),
}
"""What a specifier's extension may stand for, best first."""


def module(resolver: Resolver, specifier: str) -> Value:
    """A file, something outside the project, or None for what may be the project's but cannot be found."""
    if not specifier:
        found = file_itself(resolver.table, resolver.path)
        return None if found is None else Static(found)
    plain = resolver.path.lower().endswith(PLAIN_EXTENSIONS)
    return resolver.table.remember(_module, resolver, resolver.path.rpartition("/")[0], specifier, plain)


def conditional_files(table: Lookups, folder: str, specifier: str, plain: bool) -> list[Entry]:
    """The sources that a package's `imports` give a specifier, under whatever conditions, such as `browser`."""
    package = packages.package_around(table, folder) if specifier.startswith("#") else None
    if package is None:
        return []
    by_stem: dict[str, Entry] = {}
    for target in packages.expand(package_in(package.manifest).imports, specifier):
        if found := _built(table, package, [target], plain):
            by_stem.setdefault(split_extension(found.path)[0], found)
    return list(by_stem.values())


def file_itself(table: Lookups, path: str) -> Entry | None:
    for entry in table.lookup(FILE_KEY + split_extension(path)[0]):
        if entry.path == path:
            return entry
    return None


def file_at(table: Lookups, path: str, plain: bool) -> Entry | None:
    """The source that a path stands for. Plain JavaScript prefers its own kind to a declaration file."""
    stem, extension = split_extension(path)
    entries = table.lookup(FILE_KEY + stem)
    if not entries:
        return None
    files = {split_extension(entry.path)[1]: entry for entry in entries}
    if extension in files and (plain or path.lower().endswith((".vue", ".svelte"))):
        return files[extension]
    declarations: Entry | None = None
    for wanted in SOURCES_OF.get(extension) or (extension,):
        if wanted in files:
            if not (plain and wanted.startswith(".d.")):
                return files[wanted]
            declarations = files[wanted]
    return declarations


def _module(resolver: Resolver, folder: str, specifier: str, plain: bool) -> Value:
    table = resolver.table
    specifier = specifier.partition("?")[0].replace("\\", "/")
    if specifier.startswith(("./", "../", "/")) or specifier in (".", ".."):
        found = _relative(table, folder, specifier, plain)
        return None if found is None else Static(found)
    if found := _first(table, configurations.configured_paths(table, folder, specifier), plain):
        return Static(found)
    if found := _first(table, conventions.aliased_paths(table, folder, specifier), plain):
        return Static(found)
    match = packages.SPECIFIER.fullmatch(specifier)
    name, subpath = (match[1], match[2] or "") if match else ("", "")
    if specifier.startswith("#") and packages.package_around(table, folder):
        options = conditional_files(table, folder, specifier, plain)
        found = options[0] if len(options) == 1 else None  # Calls into one of several are only possible.
    elif name and not packages.NODE_MODULE.fullmatch(name) and (package := packages.package_named(table, folder, name)):
        found = _in_package(table, package, "." + subpath, plain)
    elif declared := names.followed(resolver, table.lookup(AMBIENT_MODULE_KEY + specifier)):
        found = declared[0]
    elif name and packages.is_outside(table, folder, name, bool(subpath)):
        return Outside(specifier)
    return None if found is None else Static(found)


def _relative(table: Lookups, folder: str, specifier: str, plain: bool) -> Entry | None:
    path = table.join(folder, specifier)
    is_folder = specifier.endswith(("/", "."))
    if found := _in_folder(table, path, plain) if is_folder else _first(table, [path], plain):
        return found
    for options in configurations.options_for(table, folder):
        merged = [root + "/" if root else "" for root in configurations.folders(table, options, "rootDirs")]
        inside = [path.removeprefix(root) for root in merged if path.startswith(root)]
        if found := _first(table, [root + rest for rest in inside for root in merged], plain):
            return found
    package = packages.package_around(table, path)
    if package is None:
        return None
    rest = path.removeprefix(configurations.folder_of(package)).lstrip("/")
    return _built(table, package, [rest], plain) if packages.BUILD_FOLDER.fullmatch(rest.partition("/")[0]) else None


def _first(table: Lookups, paths: list[str], plain: bool) -> Entry | None:
    for path in paths:
        if found := file_at(table, path, plain) or _in_folder(table, path, plain):
            return found
        if found := file_at(table, path + ".vue", plain) or file_at(table, path + "/index.vue", plain):
            return found  # Webpack is commonly set up to try these.
    return None


def _in_folder(table: Lookups, folder: str, plain: bool) -> Entry | None:
    package = configurations.manifest_at(table, posixpath.join(folder, "package.json"))
    found = None if package is None else _in_package(table, package, ".", plain)
    return found or file_at(table, posixpath.join(folder, "index"), plain)


def _in_package(table: Lookups, package: Entry, subpath: str, plain: bool) -> Entry | None:
    stated = package_in(package.manifest)
    targets = packages.expand(stated.exports, subpath)
    if subpath == ".":
        targets.extend(stated.main)
    targets.append(subpath)
    return _built(table, package, targets, plain)


def _built(table: Lookups, package: Entry, targets: list[str], plain: bool) -> Entry | None:
    """The source of the first target that has any."""
    folder = configurations.folder_of(package)
    for target in targets:
        for source in packages.sources_of(table, folder, target):
            found = None if source == folder else file_at(table, source, plain)
            if found := found or file_at(table, posixpath.join(source, "index"), plain):
                return found
    return None
