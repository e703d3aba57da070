"""Reads a `Cargo.toml` into one entry. A value of the wrong type is left out, and the rest still counts."""

from __future__ import annotations

import posixpath
import re
import tomllib
from typing import Any

from bearings.languages.language import SourceFile
from bearings.languages.old.facts import Entry, Facts
from bearings.languages.rust import keys

DEPENDENCY_TABLES = ("build-dependencies", "build_dependencies", "dev-dependencies", "dev_dependencies", "dependencies")
TARGET_TABLES = ("bin", "test", "example", "bench")


def extract_manifest(file: SourceFile, facts: Facts) -> None:
    text = file.text.decode("utf-8", "replace")
    try:
        document = tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        place = re.search(r"at line (\d+)", str(error))
        line = int(place[1]) if place else facts.definitions[0].end_line
        facts.unparsed.append((line, facts.definitions[0].end_line))
        document = _lines_before(text, line)
    package, library, workspace = (_table(document, name) for name in ("package", "lib", "workspace"))
    name = _text(package, "name")
    platforms = _table(document, "target")
    holders = [*(_table(platforms, platform) for platform in platforms), document]
    patches = _table(document, "patch")
    targets = [target for kind in TARGET_TABLES if isinstance(found := document.get(kind), list) for target in found]
    data = {
        "name": name,
        "version": _text(package, "version"),
        "old_edition": bool(package) and package.get("edition", "2015") == "2015",
        "library": (_text(library, "name") or name).replace("-", "_"),
        "library_path": _text(library, "path") or "src/lib.rs",
        "targets": [posixpath.normpath(path) for target in targets if (path := _text(target, "path"))],
        "features": _default_features(_table(document, "features")),
        "dependencies": _dependencies([_table(holder, kind) for holder in holders for kind in DEPENDENCY_TABLES]),
        "workspace_path": _text(package, "workspace"),
        "is_workspace": "workspace" in document,
        "shared": _dependencies([_table(workspace, "dependencies")]),
        "patches": _dependencies([_table(patches, source) for source in patches]),
    }
    facts.publish(keys.manifest(posixpath.dirname(file.path)), Entry("manifest", data=data))
    if name:
        facts.publish(keys.package(name), Entry("manifest"))


def _lines_before(text: str, line: int) -> dict[str, Any]:
    """What precedes a mistake, so that a half-typed line does not cut the package off from the others."""
    try:
        return tomllib.loads("\n".join(text.split("\n")[: line - 1]))
    except tomllib.TOMLDecodeError:
        return {}


def _dependencies(tables: list[dict[str, Any]]) -> dict[str, dict[str, Any]]:
    """By the name that source code would use."""
    return {
        name.replace("-", "_"): {
            "package": _text(details, "package") or name,
            "renamed": bool(_text(details, "package")),
            "path": _text(details, "path"),
            "version": details if isinstance(details, str) else _text(details, "version"),
            "inherited": isinstance(details, dict) and details.get("workspace") is True,
        }
        for table in tables
        for name, details in table.items()
    }


def _default_features(features: dict[str, Any]) -> list[str]:
    enabled: set[str] = set()
    pending = ["default"]
    while pending:
        if (feature := pending.pop()) not in enabled:
            enabled.add(feature)
            if isinstance(implied := features.get(feature), list):
                pending += [name.partition("/")[0] for name in implied if isinstance(name, str)]
    return sorted(enabled)


def _table(holder: dict[str, Any], name: str) -> dict[str, Any]:
    return found if isinstance(found := holder.get(name), dict) else {}


def _text(holder: object, name: str) -> str:
    return found if isinstance(holder, dict) and isinstance(found := holder.get(name), str) else ""
