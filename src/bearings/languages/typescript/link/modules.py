"""Finds the file that a module specifier means, through `tsconfig.json` and the workspace's packages."""

from __future__ import annotations

import posixpath
import re
from abc import abstractmethod
from collections.abc import Iterable, Iterator
from typing import Any

from bearings.languages.old.facts import Entry
from bearings.languages.old.linker import Linker
from bearings.languages.typescript.vocabulary import (
    FILE_KEY,
    MANIFEST_KEY,
    PACKAGE_KEY,
    PLAIN_EXTENSIONS,
    UNREAD,
    split_extension,
)
from bearings.semantics.values import Outside, Static, Value

PACKAGE_SPECIFIER = re.compile(r"((?:@[\w.-]+/)?\w[\w.:-]*)(/.*)?")
NODE_MODULES = frozenset(
    [
        "assert",
        "buffer",
        "child_process",
        "cluster",
        "console",
        "constants",
        "crypto",
        "dns",
        "domain",
        "events",
        "fs",
        "http",
        "http2",
        "https",
        "module",
        "net",
        "os",
        "path",
        "process",
        "querystring",
        "readline",
        "stream",
        "timers",
        "tls",
        "tty",
        "url",
        "util",
        "v8",
        "vm",
        "worker_threads",
        "zlib",
    ]
)
"""Node.js prefers these to a package of the same name."""
BUILD_FOLDER = re.compile(r"_?(dist|lib|libs|build|out|output|target|esm?\d*|cjs|mjs|umd|commonjs|types|dts)([-_.].*)?")
BUILD_FLAVOUR = re.compile(r"modern|legacy|browser|node|web|development|production|dev|prod|module|import|require|src")
"""Folders inside build output that its source does not have."""
BUILD_VARIANT = re.compile(r"\.(esm?|cjs|mjs|umd|module|modern|min|dev|prod|browser|node)$")
SOURCE_FOLDERS = ("src", "source", "lib", "")
SAMPLE_FOLDER = re.compile(r"(?:.*/)?(?:_*fixtures?_*|__mocks__|node_modules|testdata)/")
"""Packages in these only pose as the real ones, except to their neighbours."""
CONFIG_NAMES = ("tsconfig.json", "jsconfig.json")
CONFIG_FOLDER = "${configDir}"
"""Stands for the folder of the configuration that inherits a path."""
BUILD_CONFIG_NAMES = ("tsconfig.build.json", "tsconfig.lib.json", "tsconfig.json")
SOURCES_OF = {
    ".js": (".ts", ".tsx", ".d.ts", ".js", ".jsx"),
    ".jsx": (".tsx", ".ts", ".d.ts", ".jsx"),
    ".mjs": (".mts", ".d.mts", ".mjs"),
    ".cjs": (".cts", ".d.cts", ".cjs"),
    "": (".ts", ".tsx", ".d.ts", ".js", ".jsx", ".mts", ".mjs", ".cts", ".cjs"),
}
"""What a specifier's extension may stand for, best first."""


class Modules(Linker):
    def module(self, specifier: str) -> Value:
        """A file, something outside the project, or None for what may be the project's but cannot be found."""
        if not specifier:
            return Static(found) if (found := self.file_at(self.path, False)) else None
        plain = self.path.lower().endswith(PLAIN_EXTENSIONS)
        return self.remember(self._module, self.path.rpartition("/")[0], specifier, plain)

    @abstractmethod
    def ambient_module(self, specifier: str) -> Value:
        """What `declare module` says of a module that has no source here."""

    def file_at(self, path: str, plain: bool) -> Entry | None:
        """The source that a path stands for. Plain JavaScript prefers its own kind to a declaration file."""
        stem, extension = split_extension(path)
        files = {split_extension(entry.path)[1]: entry for entry in self.lookup(FILE_KEY + stem)}
        wanted = SOURCES_OF.get(extension) or (extension,)
        if path == self.path or (plain and extension in files):
            wanted = (extension, *wanted)
        elif plain:
            wanted = tuple(sorted(wanted, key=lambda each: each.startswith(".d.")))
        return next((files[each] for each in wanted if each in files), None)

    def _module(self, folder: str, specifier: str, plain: bool) -> Value:
        specifier = specifier.partition("?")[0].replace("\\", "/")
        if specifier.startswith(("./", "../", "/")) or specifier in (".", ".."):
            found = self._relative(folder, specifier, plain)
            return Static(found) if found else None
        if found := self._first(self._configured_paths(folder, specifier), plain):
            return Static(found)
        match = PACKAGE_SPECIFIER.fullmatch(specifier)
        if specifier.startswith("#") and (importer := self.remember(self._nearest, folder, ("package.json",))):
            found = self._built(importer, _expand(importer.data["imports"], specifier), plain)
        elif match and match[1] not in NODE_MODULES and (package := self._package(folder, match[1])):
            found = self._in_package(package, "." + (match[2] or ""), plain)
        else:
            is_outside = match is not None and self._is_outside(folder, match[1], match[2])
            return self.ambient_module(specifier) or (Outside(specifier) if is_outside else None)
        return Static(found) if found else None

    def _relative(self, folder: str, specifier: str, plain: bool) -> Entry | None:
        path = self.join(folder, specifier)
        is_folder = specifier.endswith(("/", "."))
        if found := self._in_folder(path, plain) if is_folder else self._first([path], plain):
            return found
        for options in self.remember(self._options_for, folder) or ():
            merged = [root + "/" if root else "" for root in options.get("rootDirs", ())]
            inside = [path.removeprefix(root) for root in merged if path.startswith(root)]
            if found := self._first([root + rest for rest in inside for root in merged], plain):
                return found
        package = self.remember(self._nearest, path, ("package.json",))
        if package is None:
            return None
        rest = path.removeprefix(_folder_of(package)).lstrip("/")
        return self._built(package, [rest], plain) if BUILD_FOLDER.fullmatch(rest.partition("/")[0]) else None

    def _first(self, paths: Iterable[str], plain: bool) -> Entry | None:
        found = (self.file_at(path, plain) or self._in_folder(path, plain) for path in paths)
        return next(filter(None, found), None)

    def _in_folder(self, folder: str, plain: bool) -> Entry | None:
        package = self._manifest(posixpath.join(folder, "package.json"))
        found = self._in_package(package, ".", plain) if package else None
        return found or self.file_at(posixpath.join(folder, "index"), plain)

    def _manifest(self, path: str) -> Entry | None:
        return next(iter(self.lookup(MANIFEST_KEY + path)), None)

    def _nearest(self, folder: str, names: tuple[str, ...]) -> Entry | None:
        for name in names:
            if found := self._manifest(posixpath.join(folder, name)):
                return found
        parent = posixpath.dirname(folder)
        return self.remember(self._nearest, parent, names) if parent != folder else None

    # tsconfig.json

    def _configured_paths(self, folder: str, specifier: str) -> Iterator[str]:
        for options in self.remember(self._options_for, folder) or ():
            base = options.get("baseUrl")
            if "paths" in options:
                config, start, patterns = options["paths"]
                for target in _expand(patterns, specifier):
                    yield self._from_config(config, self._stated(base[0] if base else start, target))
            if base:
                yield self.join(base[0], specifier)

    def _options_for(self, folder: str) -> list[dict[str, Any]]:
        """The options of the nearest configuration, then of those beside it to which it hands the files over."""
        nearest = self.remember(self._nearest, folder, CONFIG_NAMES)
        if nearest is None:
            return []
        referenced = [self._config_at(self.join(_folder_of(nearest), path)) for path in nearest.data["references"]]
        configs = [nearest, *[each for each in referenced if each and _folder_of(each) == _folder_of(nearest)]]
        return [self.remember(self._options, config) or {} for config in configs]

    def _config_at(self, path: str) -> Entry | None:
        found = map(self._manifest, (path, path + ".json", posixpath.join(path, "tsconfig.json")))
        return next((entry for entry in found if entry and entry.kind == "config"), None)

    def _options(self, config: Entry) -> dict[str, Any]:
        def placed(paths: list[str]) -> list[str]:
            return [self._from_config(config, path) for path in paths]

        stated = self.remember(self._stated_options, config) or {}
        return {name: (config, *value) if name == "paths" else placed(value) for name, value in stated.items()}

    def _from_config(self, config: Entry, path: str) -> str:
        rest = path.removeprefix(CONFIG_FOLDER)
        return path if rest == path else self.join(_folder_of(config), "./" + rest)

    def _stated_options(self, config: Entry) -> dict[str, Any]:
        """With what it inherits. Each path is relative to the file that states it."""
        folder = _folder_of(config)
        options: dict[str, Any] = {}
        for extended in config.data["extends"]:
            path = self.join(folder, extended)
            if (match := PACKAGE_SPECIFIER.fullmatch(extended)) and (package := self._package(folder, match[1])):
                inside = "." + (match[2] or "")
                path = self.join(_folder_of(package), next(iter(_expand(package.data["exports"], inside)), inside))
            base = self._config_at(path)
            options.update((self.remember(self._stated_options, base) or {}) if base else {UNREAD: []})
        for name, value in config.data["options"].items():
            options[name] = (folder, value) if name == "paths" else [self._stated(folder, path) for path in value]
        return options

    def _stated(self, folder: str, path: str) -> str:
        return path if path.startswith(CONFIG_FOLDER) else self.join(folder, path)

    # package.json

    def _package(self, folder: str, name: str) -> Entry | None:
        importer = self.remember(self._nearest, folder, ("package.json",))
        if importer and (link := importer.data["links"].get(name)):
            return self._manifest(posixpath.join(self.join(_folder_of(importer), link), "package.json"))
        here, parts = folder + "/", folder.split("/")
        packages = [
            package
            for package in self.lookup(PACKAGE_KEY + name)
            if not (sample := SAMPLE_FOLDER.match(package.path)) or here.startswith(sample[0])
        ]
        return max(packages, key=lambda each: _closeness(parts, each.path.split("/")), default=None)

    def _is_outside(self, folder: str, name: str, subpath: str | None) -> bool:
        """A name that no `package.json` above depends on may be an alias: a bundler's, or an unread configuration's."""
        is_unread = any(UNREAD in options for options in self.remember(self._options_for, folder) or ())
        package = self.remember(self._nearest, folder, ("package.json",))
        if ":" in name or (package is None and not is_unread):
            return True
        if name in NODE_MODULES and not (is_unread and subpath):  # `domain/user` may be a folder under `baseUrl`.
            return True
        while package is not None and name not in package.data["dependencies"]:
            folder = _folder_of(package)
            package = self.remember(self._nearest, posixpath.dirname(folder), ("package.json",)) if folder else None
        return package is not None

    def _in_package(self, package: Entry, subpath: str, plain: bool) -> Entry | None:
        targets = _expand(package.data["exports"], subpath)
        return self._built(package, [*targets, *(package.data["main"] if subpath == "." else ()), subpath], plain)

    def _built(self, package: Entry, targets: list[str], plain: bool) -> Entry | None:
        """The source of the first target that has any. Build output is seldom indexed, and never what to edit."""
        folder = _folder_of(package)
        for target in targets:
            path = self.join(folder, target)
            stem = BUILD_VARIANT.sub("", split_extension(path)[0])
            sources = [*self._configured_sources(folder, stem), *_usual_sources(folder, stem)]
            is_output = BUILD_FOLDER.fullmatch(posixpath.normpath(target).partition("/")[0])
            for source in [*sources, path] if is_output else [path, *sources]:
                index = posixpath.join(source, "index")
                if found := (source != folder and self.file_at(source, plain)) or self.file_at(index, plain):
                    return found
        return None

    def _configured_sources(self, folder: str, stem: str) -> Iterator[str]:
        for name in BUILD_CONFIG_NAMES:
            config = self._manifest(posixpath.join(folder, name))
            options = (self.remember(self._options, config) if config else None) or {}
            for output in (*options.get("declarationDir", ()), *options.get("outDir", ())):
                if stem.startswith(output + "/"):
                    roots = options.get("rootDir") or [self.join(folder, each) for each in SOURCE_FOLDERS]
                    yield from (self.join(root, stem[len(output) + 1 :]) for root in roots)


def _folder_of(manifest: Entry) -> str:
    return manifest.path.rpartition("/")[0]


def _closeness(importer: list[str], package: list[str]) -> tuple[int, int]:
    shared = next((at for at, (one, other) in enumerate(zip(importer, package, strict=False)) if one != other), None)
    return len(importer) if shared is None else shared, -len(package)


def _usual_sources(folder: str, stem: str) -> Iterator[str]:
    """Where the source of `dist/esm/a/b` is likely to be: `src/a/b`."""
    parts = stem.removeprefix(folder).lstrip("/").split("/")
    for start in range(len(parts) + 1):
        if start or not BUILD_FOLDER.fullmatch(parts[0]):
            for source in SOURCE_FOLDERS:
                yield posixpath.join(folder, source, *parts[start:]).rstrip("/")
        part = parts[start] if start < len(parts) else ""
        if not (BUILD_FOLDER.fullmatch(part) or (start and BUILD_FLAVOUR.fullmatch(part))):
            return


def _expand(patterns: dict[str, list[str]], specifier: str) -> list[str]:
    """The targets of the exact pattern, or else of the one whose text before its star is the longest."""
    if specifier in patterns:
        return list(patterns[specifier])
    for pattern in sorted(patterns, key=lambda each: (-each.find("*"), -len(each))):
        before, star, after = pattern.partition("*")
        rest = specifier[len(before) :]
        if star and specifier.startswith(before) and rest.endswith(after):
            return [target.replace("*", rest.removesuffix(after)) for target in patterns[pattern]]
    return []
