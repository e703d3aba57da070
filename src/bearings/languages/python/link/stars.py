"""What `from module import *` brings in."""

from __future__ import annotations

from typing import Final

from bearings.facts.entries import Entry
from bearings.languages.python import keys
from bearings.languages.python.link import (
    members,
)
from bearings.semantics.resolver import Resolver
from bearings.semantics.values import UNKNOWN, Outside, Resolution, Static, Value

MAX_PROVIDERS: Final = 200  # Modules that define a name or pass it on. With more, every star is tried.


def starred(resolver: Resolver, prefix: str, name: str) -> Resolution:
    """What a module's star imports bring in under a name. One from outside may bring any."""
    table = resolver.table
    if not table.lookup(prefix + keys.MANY_STARS):
        return _first_found(resolver, table.lookup(prefix + keys.STAR_IMPORTS), name)
    found = _first_found(resolver, _likely_stars(resolver, prefix, name), name)
    if found is UNKNOWN and name not in keys.BUILTINS:
        outside = table.remember(_outside_star, resolver, prefix)
        return Resolution((), Outside(f"{outside}.{name}")) if outside else UNKNOWN
    return found


def _first_found(resolver: Resolver, stars: tuple[Entry, ...], name: str) -> Resolution:
    """The last import wins."""
    outside = UNKNOWN
    for star in reversed(stars):
        module = resolver.type_of(star)
        if type(module) is Static and _is_exported(resolver, module.entry, name):
            found = members.resolve_member(resolver, module, name)
            if found.declarations and not _is_folder(found.value):
                return found
            if type(found.value) is Outside and outside is UNKNOWN:
                outside = found
        elif type(module) is Outside and outside is UNKNOWN:
            outside = Resolution((), Outside(f"{module.name}.{name}"))
    return outside


def _likely_stars(resolver: Resolver, prefix: str, name: str) -> tuple[Entry, ...]:
    """Go up from the modules that have the name, by their last names, so that the other stars are never looked at."""
    table, own = resolver.table, keys.last_name(prefix[:-1])
    pending = [entry.origin for entry in table.lookup(keys.DEFINER + name)]
    pending += [keys.last_name(entry.origin) for entry in table.lookup(keys.IMPORTABLE + name)]
    seen: set[str] = set()
    stars: list[Entry] = []
    while pending:
        provider = pending.pop()
        if provider in seen:
            continue
        seen.add(provider)
        if len(seen) > MAX_PROVIDERS:
            return table.lookup(prefix + keys.STAR_IMPORTS)
        direct = table.lookup(prefix + keys.STAR_IMPORTS + provider) if provider else ()
        stars.extend(direct)
        if provider != own or direct:
            pending += [entry.origin for entry in table.lookup(keys.STARRER + provider)]
    return tuple(sorted(stars, key=_position))


def _position(star: Entry) -> int:
    return star.flags


def _outside_star(resolver: Resolver, prefix: str) -> str:
    for star in reversed(resolver.table.lookup(prefix + keys.STAR_IMPORTS)):
        module = resolver.type_of(star)
        if type(module) is Outside:
            return module.name
    return ""


def _is_exported(resolver: Resolver, module: Entry, name: str) -> bool:
    exports = resolver.table.lookup(module.members + keys.EXPORTS)
    return name in exports[-1].names if exports else not name.startswith("_")


def _is_folder(value: Value) -> bool:
    return type(value) is Static and value.entry.kind == "module"
