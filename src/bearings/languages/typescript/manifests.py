"""Publishes what `package.json`, `tsconfig.json` and `jsconfig.json` say about finding modules."""

from __future__ import annotations

import json
import re
from typing import Any

from bearings import jsonc
from bearings.languages.language import SourceFile
from bearings.languages.old.facts import Entry, Facts
from bearings.languages.typescript import is_surely_manifest
from bearings.languages.typescript.vocabulary import MANIFEST_KEY, PACKAGE_KEY, UNREAD

MAX_CONDITION_DEPTH = 8  # Real `exports` nest three conditions at most.
LOCAL_DEPENDENCY = re.compile(r"(?:file:|link:|portal:|workspace:(?=\.))(.+)")
DEPENDENCY_FIELDS = ("peerDependencies", "optionalDependencies", "devDependencies", "dependencies")
ENTRY_POINT_FIELDS = ("source", "types", "typings", "module", "main", "browser")
CONFIG_MARKS = (b'"compilerOptions"', b'"extends"')
UNREAD_CONFIG = {"extends": [], "references": [], "options": {UNREAD: []}}


def extract_manifest(file: SourceFile, facts: Facts) -> None:
    file_name = file.path.rpartition("/")[2]
    if not is_surely_manifest(file_name) and not any(mark in file.text for mark in CONFIG_MARKS):
        return
    content, line = None, 1
    try:
        content = _parse(file.text.decode("utf-8", "replace"))
    except (RecursionError, ValueError) as error:
        line = getattr(error, "lineno", line)
    if not isinstance(content, dict):
        facts.unparsed.append((line, line))
        if file_name != "package.json":
            facts.publish(MANIFEST_KEY + file.path, Entry("config", data=UNREAD_CONFIG))
    elif file_name == "package.json":
        package = Entry("package", data=_package(content))
        facts.publish(MANIFEST_KEY + file.path, package)
        if isinstance(name := content.get("name"), str):
            facts.publish(PACKAGE_KEY + name, package)
    else:
        facts.publish(MANIFEST_KEY + file.path, Entry("config", data=_config(content)))


def _parse(text: str) -> Any:
    content = jsonc.parse(text)
    # An escape may spell half a surrogate pair, which no key or stored entry can hold.
    return json.loads(json.dumps(content, ensure_ascii=False).encode("utf-8", "replace")) if "\\u" in text else content


def _package(content: dict[str, Any]) -> dict[str, Any]:
    exports = content.get("exports")
    if not (isinstance(exports, dict) and any(key.startswith(".") for key in exports)):
        exports = {".": exports} if exports else {}
    dependencies = {
        name: version for field in DEPENDENCY_FIELDS for name, version in _table(content.get(field)).items()
    }
    return {
        "main": _paths([content.get(field) for field in ENTRY_POINT_FIELDS if isinstance(content.get(field), str)]),
        "exports": {pattern: _paths(target) for pattern, target in exports.items()},
        "imports": {pattern: _paths(target) for pattern, target in _table(content.get("imports")).items()},
        "dependencies": sorted({name.removeprefix("@types/") for name in dependencies}),
        "links": {
            name: match[1]
            for name, version in dependencies.items()
            if isinstance(version, str) and (match := LOCAL_DEPENDENCY.fullmatch(version))
        },
    }


def _config(content: dict[str, Any]) -> dict[str, Any]:
    options = _table(content.get("compilerOptions"))
    kept: dict[str, Any] = {
        name: _paths(options[name])
        for name in ("baseUrl", "rootDir", "rootDirs", "outDir", "declarationDir")
        if name in options
    }
    if "paths" in options:
        kept["paths"] = {pattern: _paths(targets) for pattern, targets in _table(options["paths"]).items()}
    return {"extends": _paths(content.get("extends")), "references": _paths(content.get("references")), "options": kept}


def _table(value: Any) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


def _paths(value: Any, depth: int = 0) -> list[str]:
    """The paths in a value, under whatever conditions, in order."""
    if isinstance(value, str):
        return [value.replace("\\", "/")]
    if not isinstance(value, dict | list) or depth > MAX_CONDITION_DEPTH:
        return []
    parts = value.values() if isinstance(value, dict) else value
    return list(dict.fromkeys(path for part in parts for path in _paths(part, depth + 1)))
