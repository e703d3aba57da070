"""What linking knows of the standard library and of frameworks, from the stubs beside this file.

A member that is not listed is still known to be outside the project; only its result is unknown.
"""

from __future__ import annotations

from typing import Final

from bearings.facts.entries import Entry
from bearings.languages.kit.stubs import Stubs
from bearings.languages.typescript.extract.source import extract_source
from bearings.languages.typescript.keys import OWN
from bearings.semantics.resolver import Resolver

PACKAGE: Final = "bearings.languages.typescript.link"
STANDARD: Final = Stubs(PACKAGE, "standard.d.ts", "typescript", extract_source)
FRAMEWORKS: Final = Stubs(PACKAGE, "frameworks.d.ts", "typescript", extract_source)
SAME_AS: Final = {
    **dict.fromkeys(("ReadonlyArray", "ArrayLike", "tuple", "TemplateStringsArray"), "Array"),
    **dict.fromkeys(("ReadonlyMap", "WeakMap"), "Map"),
    **dict.fromkeys(("ReadonlySet", "WeakSet"), "Set"),
    **dict.fromkeys(("Iterator", "IterableIterator", "Generator", "AsyncIterable", "AsyncIterator"), "Iterable"),
    **dict.fromkeys(("AsyncIterableIterator", "AsyncGenerator", "MapIterator", "SetIterator"), "Iterable"),
    **dict.fromkeys(("MutableRefObject", "Ref", "ShallowRef", "ComputedRef"), "RefObject"),
    **dict.fromkeys(("FunctionComponent", "ComponentType", "VFC"), "FC"),
    **dict.fromkeys(("Required", "Readonly", "NonNullable", "NoInfer", "Pick", "Omit", "PropsWithChildren"), "Partial"),
    "PromiseLike": "Promise",
    "PureComponent": "Component",
    "String": "string",
    "shallowRef": "ref",
    "forwardRef": "memo",
}


def is_library(path_or_key: str) -> bool:
    return path_or_key.startswith("\0")


def lookup(resolver: Resolver, key: str) -> tuple[Entry, ...]:
    """The entries under a key that starts with a path, which may be a stub's."""
    if is_library(key):
        return STANDARD.lookup(key) or FRAMEWORKS.lookup(key)
    return resolver.table.lookup(key)


def library_entries(name: str) -> tuple[Entry, ...]:
    key = OWN + SAME_AS.get(name, name)
    return STANDARD.lookup(STANDARD.path + key) or FRAMEWORKS.lookup(FRAMEWORKS.path + key)


def package_entries(specifier: str, name: str) -> tuple[Entry, ...]:
    """What the stubs say of a package's export, whichever of its modules it is imported from."""
    package = "/".join(specifier.split("/")[: 2 if specifier.startswith("@") else 1])
    return FRAMEWORKS.lookup(f"{FRAMEWORKS.path}{OWN}module {package}.{name}")


def is_standard(name: str) -> bool:
    """A project that declares such a global only adds to it, or fills it in for old engines."""
    return bool(STANDARD.lookup(STANDARD.path + OWN + name))
