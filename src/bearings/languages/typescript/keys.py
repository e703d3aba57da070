"""What extraction and linking agree on: keys, the scopes of names, and flags.

A declaration's key is its file's path, its scope and its name: `a.ts:Cart`. From there, `.` leads to what the value
itself holds (`a.ts:Cart.create`), `#` to what its instances hold (`a.ts:Cart#add`), and `/` into a function's body.
Declarations that TypeScript merges, such as a class and a namespace, thus share their members.
"""

import re
from typing import Final

# The first character of a `Name`'s scope says where to look.
OWN: Final = ":"
IMPORTED: Final = "<"
"""Followed by the module's specifier."""
DEFAULT_IMPORTED: Final = "="
"""The same, but the name is the importer's own choice."""
GLOBAL: Final = "?"
"""Followed by the enclosing namespaces, to which other scripts may add."""
COMPONENT_TAG: Final = "^"
"""A tag in a template that names nothing in scope."""
DECLARED_GLOBAL: Final = OWN + "(global)."
"""The scope of a `declare global` block."""
GLOBAL_OBJECTS: Final = ("window", "globalThis", "global", "self")
STANDARD_NAMES: Final = frozenset(
    {"Array", "Map", "Set", "Promise", "Object", "JSON", "Record", "Partial", "Pick", "Omit", "Readonly", "ReturnType"}
)
"""The commonest globals that are never taken for a project's, and so need no site."""

# Keys that start with no path.
FILE_KEY: Final = "file|"
MANIFEST_KEY: Final = "manifest|"
PACKAGE_KEY: Final = "package|"
GLOBAL_KEY: Final = "global|"
AMBIENT_MODULE_KEY: Final = "module|"
EXPORTER_KEY: Final = "exporter|"
AUTO_IMPORT_KEY: Final = "auto|"
ALIASES_NAME: Final = "(aliases)"
"""A bundler's aliases pass for a manifest of this name."""
AUGMENTATION_KEY: Final = "augments|"

# Names that no identifier can have.
WHOLE_EXPORT: Final = "export="
STAR_EXPORT: Final = "*"
CALL_SIGNATURE: Final = "()"
CONSTRUCT_SIGNATURE: Final = "new()"
INDEX_SIGNATURE: Final = "[]"
ITERATOR: Final = "[Symbol.iterator]"
ASYNC_ITERATOR: Final = "[Symbol.asyncIterator]"
BASES: Final = "extends="
"""Bases that plain JavaScript gives to a constructor function, after declaring it."""

KEYS_OF: Final = "keyof "
"""Starts the form of a mapped type's keys, followed by their type parameter. Its argument is the type that has them."""
INFERRED: Final = "infer "
"""Starts the name of a type parameter that a conditional type declares."""
SIGNATURE_VARIABLE: Final = "'"
"""Ends the name of a function type's own type parameter, so that no outer one of that name captures it."""

# An entry's flags.
EXPORTED: Final = 1
IN_GLOBAL_SCOPE: Final = 2
"""Of a declaration that other files see without importing it, and of a file that is a script."""
ASSIGNED: Final = 4
"""A member that is only assigned, and so yields to a declared one."""
HOLDS_FUNCTION: Final = 8
"""A function whose signature comes from the annotation of the variable or field that holds it."""
SCRIPT_ONLY: Final = 16
"""A global of plain JavaScript. Modules are not taken to see it, as most such files are programs of their own."""
PASSED_IN: Final = 32
"""A parameter property, or a field that a constructor assigns. Calling it runs whatever was passed."""
BODILESS: Final = 64
"""Of a signature. An overloaded function's implementation is not one of its signatures."""
LARGE_BARREL: Final = 128
"""A file with many `export *`, each of which is published under `star_key` too."""

DECLARATION_EXTENSIONS: Final[tuple[str, ...]] = (".d.ts", ".d.mts", ".d.cts")
TYPED_EXTENSIONS: Final[tuple[str, ...]] = (".ts", ".tsx", ".mts", ".cts")
PLAIN_EXTENSIONS: Final[tuple[str, ...]] = (".js", ".jsx", ".mjs", ".cjs")
EXTENSIONS: Final[tuple[str, ...]] = DECLARATION_EXTENSIONS + TYPED_EXTENSIONS + PLAIN_EXTENSIONS


def split_extension(path: str) -> tuple[str, str]:
    """A path's stem and its source extension in lower case, which is empty if it has none."""
    lower = path.lower()
    for extension in EXTENSIONS:
        if lower.endswith(extension):
            return path[: -len(extension)], extension
    return path, ""


def global_name(local_key: str) -> str:
    """The dotted name under which other files know a declaration, from its key without the path."""
    return local_key.removeprefix(DECLARED_GLOBAL).removeprefix(OWN)


def pascal_case(name: str) -> str:
    """`date-picker` as `DatePicker`."""
    return "".join([word[:1].upper() + word[1:] for word in re.split(r"[\W_]+", name)])


def star_key(barrel: str, place: str) -> str:
    """`place` is the path of a module without its extension, or of the folder whose index it is."""
    return f"star|{barrel}|{place}"


def last_name(key: str) -> str:
    """The name of the declaration that has a key."""
    return re.split(r"[:.#/~]", key)[-1]
