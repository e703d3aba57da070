"""Publishes what `package.json`, `tsconfig.json` and `jsconfig.json` say about finding modules."""

from __future__ import annotations

import json
import re
from typing import Final

from bearings import jsonc
from bearings.facts.entries import Entry
from bearings.facts.file_facts import Facts
from bearings.languages.language import SourceFile
from bearings.languages.typescript import is_surely_manifest
from bearings.languages.typescript.keys import MANIFEST_KEY, PACKAGE_KEY
from bearings.languages.typescript.manifests import Config, Package, packed

MAX_CONDITION_DEPTH: Final = 8  # Real `exports` nest three conditions at most.
LOCAL_DEPENDENCY: Final = re.compile(r"(?:file:|link:|portal:|workspace:(?=\.))(.+)")
DEPENDENCY_FIELDS: Final = ("peerDependencies", "optionalDependencies", "devDependencies", "dependencies")
ENTRY_POINT_FIELDS: Final = ("source", "types", "typings", "module", "main", "browser")
CONFIG_MARKS: Final = (b'"compilerOptions"', b'"extends"')
FOLDER_OPTIONS: Final[tuple[str, ...]] = ("baseUrl", "rootDir", "rootDirs", "outDir", "declarationDir")


def extract_manifest(file: SourceFile, facts: Facts) -> None:
    file_name = file.path.rpartition("/")[2]
    if not is_surely_manifest(file_name) and not any(mark in file.text for mark in CONFIG_MARKS):
        return
    content: object = None
    line = 1
    try:
        content = _parse(file.text.decode("utf-8", "replace"))
    except json.JSONDecodeError as error:
        line = error.lineno
    except (RecursionError, ValueError):  # The decoder's own limits on nesting and on numbers.
        pass
    if not isinstance(content, dict):
        facts.unparsed.append((line, line))
        if file_name != "package.json":
            facts.publish(MANIFEST_KEY + file.path, Entry("config", manifest=packed(Config(is_unread=True))))
    elif file_name == "package.json":
        package = Entry("package", manifest=packed(_package(content)))
        facts.publish(MANIFEST_KEY + file.path, package)
        if isinstance(name := content.get("name"), str):
            facts.publish(PACKAGE_KEY + name, package)
    else:
        facts.publish(MANIFEST_KEY + file.path, Entry("config", manifest=packed(_config(content))))


def _parse(text: str) -> object:
    content = jsonc.parse(text)
    # An escape may spell half a surrogate pair, which no key or stored entry can hold.
    return json.loads(json.dumps(content, ensure_ascii=False).encode("utf-8", "replace")) if "\\u" in text else content


def _package(content: dict[str, object]) -> Package:
    exports = content.get("exports")
    if not any(key.startswith(".") for key in _table(exports)):
        exports = {".": exports} if exports else {}
    dependencies: dict[str, object] = {}
    for field in DEPENDENCY_FIELDS:
        dependencies.update(_table(content.get(field)))
    links: dict[str, str] = {}
    for name, version in dependencies.items():
        if isinstance(version, str) and (match := LOCAL_DEPENDENCY.fullmatch(version)):
            links[name] = match[1]
    main = _paths([content[field] for field in ENTRY_POINT_FIELDS if isinstance(content.get(field), str)])
    names = frozenset([name.removeprefix("@types/") for name in dependencies])
    return Package(main, _patterns(exports), _patterns(content.get("imports")), names, links)


def _config(content: dict[str, object]) -> Config:
    options = _table(content.get("compilerOptions"))
    folders = {name: _paths(options[name]) for name in FOLDER_OPTIONS if name in options}
    paths = _patterns(options["paths"]) if "paths" in options else None
    return Config(_paths(content.get("extends")), _paths(content.get("references")), folders, paths)


def _patterns(value: object) -> dict[str, list[str]]:
    return {pattern: _paths(targets) for pattern, targets in _table(value).items()}


def _table(value: object) -> dict[str, object]:
    return value if isinstance(value, dict) else {}


def _paths(value: object, depth: int = 0) -> list[str]:
    """The paths in a value, under whatever conditions, in order."""
    if isinstance(value, str):
        return [value.replace("\\", "/")]
    if not isinstance(value, (dict, list)) or depth > MAX_CONDITION_DEPTH:
        return []
    parts = list(value.values()) if isinstance(value, dict) else value
    return list(dict.fromkeys([path for part in parts for path in _paths(part, depth + 1)]))
