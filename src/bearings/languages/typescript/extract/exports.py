"""Lets a module's exports be found by name alone: through large barrels, and where a framework imports them unasked."""

from __future__ import annotations

import posixpath
import re
from typing import Final

from bearings.facts.entries import Entry
from bearings.facts.expressions import Expr, Name, Op
from bearings.facts.operations import text_at
from bearings.languages.typescript.extract.walker import Walker
from bearings.languages.typescript.keys import (
    AUTO_IMPORT_KEY,
    COMPONENT_TAG,
    EXPORTED,
    EXPORTER_KEY,
    IMPORTED,
    LARGE_BARREL,
    OWN,
    STAR_EXPORT,
    pascal_case,
    split_extension,
    star_key,
)

FEW_STARS: Final = 16  # Importers may as well depend on all of so many.
SCANNED: Final = re.compile(r"(?:^|/)(?:composables|utils|stores|shared/types)/")
COMPONENT: Final = re.compile(r"(?:^|/)components/(.+?)(?:/index)?(?:\.(?:client|server|global))?\.vue$")
WORD: Final = re.compile(r"[A-Z]?[^A-Z]+|[A-Z]")


def publish_exports(walker: Walker, file: Entry) -> None:
    path, names = walker.facts.path, _exported_names(walker)
    for name in names:
        if name != "default":
            walker.facts.publish(EXPORTER_KEY + name, Entry("exporter"))
    stars = walker.entries.get(OWN + STAR_EXPORT, [])
    if len(stars) > FEW_STARS:
        file.flags |= LARGE_BARREL
        for star in stars:
            _publish_star(walker, star.type)
    if component := COMPONENT.search(path):
        _publish(walker, COMPONENT_TAG + _tag_of(component[1]), "default")
    elif SCANNED.search(path):
        stem = pascal_case(path.rpartition("/")[2].partition(".")[0])
        for name in names:
            _publish(walker, stem[:1].lower() + stem[1:] if name == "default" else name, name)


def _publish_star(walker: Walker, module: Expr) -> None:
    if type(module) is Op and (specifier := text_at(module, 0)).startswith("."):
        path = walker.facts.path
        place = split_extension(posixpath.normpath(posixpath.join(posixpath.dirname(path), specifier)))[0]
        walker.facts.publish(star_key(path, place.removesuffix("/index")), Entry("export", 0, module))


def _exported_names(walker: Walker) -> list[str]:
    names: list[str] = []
    for key, entries in walker.entries.items():
        name = key[len(OWN) :]
        if name.replace("$", "_").isidentifier() and any(entry.flags & EXPORTED for entry in entries):
            names.append(name)
    return names


def _publish(walker: Walker, name: str, exported: str) -> None:
    walker.facts.publish(AUTO_IMPORT_KEY + name, Entry("export", 0, Name(IMPORTED, exported)))


def _tag_of(path: str) -> str:
    """Nuxt puts folders before a component's name, but not those that the name starts with: `base/BaseButton`."""
    folders, _, stem = path.rpartition("/")
    name, words = pascal_case(stem), WORD.findall(pascal_case(folders))
    for count in range(len(words)):
        if name.startswith("".join(words[count:])):
            return "".join(words[:count]) + name
    return "".join(words) + name
