"""What bundlers and frameworks supply without an import or a `tsconfig.json`: path aliases and auto-imports."""

from __future__ import annotations

import posixpath
import re
from typing import Final

from bearings.facts.entries import Entry
from bearings.languages.typescript.keys import ALIASES_NAME, AUTO_IMPORT_KEY, MANIFEST_KEY
from bearings.languages.typescript.link import configurations, packages
from bearings.languages.typescript.manifests import config_in
from bearings.semantics.lookups import Lookups

BUILT_IN_ALIASES: Final[dict[str, dict[str, list[str]]]] = {
    "nuxt": {
        "~/*": ["app/*", "*", "src/*"],
        "@/*": ["app/*", "*", "src/*"],
        "~~/*": ["*"],
        "@@/*": ["*"],
        "#shared/*": ["shared/*"],
    },
    "@sveltejs/kit": {"$lib": ["src/lib"], "$lib/*": ["src/lib/*"]},
    "@vue/cli-service": {"@/*": ["src/*"]},
}
"""By the dependency that brings them."""
LAYER: Final = r"(?:layers/[^/]+/)?"
SHARED: Final = r"shared/(?:utils|types)/[^/]+"
NUXT_APP: Final = re.compile(rf"{LAYER}(?:(?:app/|src/)?(?:(?:composables|utils|stores)/[^/]+|components/.+)|{SHARED})")
NUXT_SERVER: Final = re.compile(rf"{LAYER}(?:(?:src/)?server/utils/.+|{SHARED})")
IN_SERVER: Final = re.compile(rf"{LAYER}(?:src/)?server/")
NITRO: Final = re.compile(r"(?:server/)?utils/.+")
UNPLUGIN: Final = re.compile(r"src/components/.+")


def aliased_paths(table: Lookups, folder: str, specifier: str) -> list[str]:
    found: list[str] = []
    if nearest := configurations.nearest(table, folder, (ALIASES_NAME,)):
        base = configurations.folder_of(nearest)
        targets: set[str] = set()
        for entry in table.lookup(MANIFEST_KEY + posixpath.join(base, ALIASES_NAME)):
            targets.update(packages.expand(config_in(entry.manifest).paths or {}, specifier))
        if len(targets) == 1:  # Configurations that disagree leave it open.
            found.append(table.join(base, targets.pop()))
    for dependency, patterns in BUILT_IN_ALIASES.items():
        paths = packages.expand(patterns, specifier)
        if paths and (package := packages.depending_on(table, folder, dependency)):
            found += [table.join(configurations.folder_of(package), path) for path in paths]
    return found


def auto_imports(table: Lookups, path: str, name: str) -> tuple[Entry, ...]:
    """The exports that a framework gives a file under a name. Of several, none is chosen."""
    candidates = table.lookup(AUTO_IMPORT_KEY + name)
    package = packages.package_around(table, path.rpartition("/")[0]) if candidates else None
    if package is None:
        return ()
    folder = configurations.folder_of(package)
    prefix = folder + "/" if folder else ""
    if packages.depending_on(table, folder, "nuxt"):
        scanned = NUXT_SERVER if IN_SERVER.match(path, len(prefix)) else NUXT_APP
    elif packages.depending_on(table, folder, "nitropack"):
        scanned = NITRO
    elif packages.depending_on(table, folder, "unplugin-vue-components"):
        scanned = UNPLUGIN
    else:
        return ()
    found = [each for each in candidates if each.path.startswith(prefix) and scanned.fullmatch(each.path, len(prefix))]
    return tuple(found) if len(found) == 1 else ()
