"""Reads a `Cargo.toml` into one entry. A value of the wrong type is left out, and the rest still counts."""

from __future__ import annotations

import posixpath
import re
import tomllib
from typing import Final

from bearings.facts.entries import Entry
from bearings.facts.file_facts import Facts
from bearings.languages.language import SourceFile
from bearings.languages.rust import cargo, keys

DEPENDENCY_TABLES: Final = (
    "build-dependencies",
    "build_dependencies",
    "dev-dependencies",
    "dev_dependencies",
    "dependencies",
)
TARGET_TABLES: Final = ("bin", "test", "example", "bench")

Table = dict[str, object]


def extract_manifest(file: SourceFile, facts: Facts) -> None:
    document = _parse(file.text.decode("utf-8", "replace"), facts)
    package, library = _table(document, "package"), _table(document, "lib")
    name = _text(package, "name")
    holders = _inner_tables(_table(document, "target"))
    holders.append(document)
    features = _features(_table(document, "features"))
    manifest = cargo.Manifest(
        name=name,
        features=features,
        version=_text(package, "version"),
        is_2015_edition=bool(package) and package.get("edition", "2015") == "2015",
        library=(_text(library, "name") or name).replace("-", "_"),
        library_path=_text(library, "path") or "src/lib.rs",
        targets=_targets(document),
        default_features=_default_features(features),
        dependencies=_dependencies([_table(holder, kind) for holder in holders for kind in DEPENDENCY_TABLES]),
        workspace_path=_text(package, "workspace"),
        is_workspace="workspace" in document,
        workspace_dependencies=_dependencies([_table(_table(document, "workspace"), "dependencies")]),
        patches=_dependencies(_inner_tables(_table(document, "patch"))),
    )
    facts.publish(keys.manifest(posixpath.dirname(file.path)), Entry("manifest", manifest=cargo.pack(manifest)))
    if name:
        facts.publish(keys.package(name), Entry("manifest"))
    for key, dependency in (manifest.dependencies | manifest.workspace_dependencies).items():
        if dependency.is_renamed:
            facts.publish(keys.renamed_package(dependency.package), Entry("name", name=key))


def _parse(text: str, facts: Facts) -> Table:
    """What precedes a mistake counts, so that a half-typed line does not cut the package off from the others."""
    try:
        return tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        place = re.search(r"at line (\d+)", str(error))
    last = facts.definitions[0].end_line
    line = int(place[1]) if place else last
    facts.unparsed.append((line, last))
    try:
        return tomllib.loads("\n".join(text.split("\n")[: line - 1]))
    except tomllib.TOMLDecodeError:
        return {}


def _targets(document: Table) -> list[str]:
    paths: list[str] = []
    for kind in TARGET_TABLES:
        for target in _list(document, kind):
            if path := _text(target, "path"):
                paths.append(posixpath.normpath(path))
    return paths


def _dependencies(tables: list[Table]) -> dict[str, cargo.Dependency]:
    found: dict[str, cargo.Dependency] = {}
    for table in tables:
        for name, details in table.items():
            package = _text(details, "package")
            found[name.replace("-", "_")] = cargo.Dependency(
                package=package or name,
                is_renamed=bool(package),
                path=_text(details, "path"),
                version=details if isinstance(details, str) else _text(details, "version"),
                is_inherited=isinstance(details, dict) and details.get("workspace") is True,
            )
    return found


def _features(table: Table) -> dict[str, list[str]]:
    found: dict[str, list[str]] = {}
    for feature in table:
        found[feature] = [name.partition("/")[0] for name in _list(table, feature) if isinstance(name, str)]
    return found


def _default_features(features: dict[str, list[str]]) -> list[str]:
    enabled: set[str] = set()
    pending = ["default"]
    while pending:
        feature = pending.pop()
        if feature not in enabled:
            enabled.add(feature)
            pending += features.get(feature, [])
    return sorted(enabled)


def _inner_tables(holder: Table) -> list[Table]:
    return [_table(holder, name) for name in holder]


def _table(holder: Table, name: str) -> Table:
    found = holder.get(name)
    return found if isinstance(found, dict) else {}


def _list(holder: Table, name: str) -> list[object]:
    found = holder.get(name)
    return found if isinstance(found, list) else []


def _text(holder: object, name: str) -> str:
    found = holder.get(name) if isinstance(holder, dict) else None
    return found if isinstance(found, str) else ""
