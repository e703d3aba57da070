"""What extraction and linking agree on: keys, the scopes of names, and flags.

A declaration's key is its file's path, its scope and its name: `a.ts:Cart`. From there, `.` leads to what the value
itself holds (`a.ts:Cart.create`), `#` to what its instances hold (`a.ts:Cart#add`), and `/` into a function's body.
Declarations that TypeScript merges, such as a class and a namespace, thus share their members.
"""

# The first character of a `Name`'s scope says where to look.
OWN = ":"
IMPORTED = "<"
"""Followed by the module's specifier."""
DEFAULT_IMPORTED = "="
"""The same, but the name is the importer's own choice."""
GLOBAL = "?"
"""Followed by the enclosing namespaces, to which other scripts may add."""
DECLARED_GLOBAL = OWN + "(global)."
"""The scope of a `declare global` block."""
GLOBAL_OBJECTS = ("window", "globalThis", "global", "self")

# Keys that start with no path.
FILE_KEY = "file|"
UNREAD = "unread"
"""Among a configuration's options when it, or one that it extends, could not be read."""
MANIFEST_KEY = "manifest|"
PACKAGE_KEY = "package|"
GLOBAL_KEY = "global|"
AMBIENT_MODULE_KEY = "module|"
AUGMENTATION_KEY = "augments|"

# Names that no identifier can have.
WHOLE_EXPORT = "export="
STAR_EXPORT = "*"
CALL_SIGNATURE = "()"
CONSTRUCT_SIGNATURE = "new()"
INDEX_SIGNATURE = "[]"
ITERATOR = "[Symbol.iterator]"
ASYNC_ITERATOR = "[Symbol.asyncIterator]"
BASES = "extends="
"""Bases that plain JavaScript gives to a constructor function, after declaring it."""

INFERRED = "infer "
"""Starts the name of a type parameter that a conditional type declares."""
SIGNATURE_VARIABLE = "'"
"""Ends the name of a function type's own type parameter, so that no outer one of that name captures it."""

# An entry's flags.
EXPORTED = 1
IN_GLOBAL_SCOPE = 2
"""Of a declaration that other files see without importing it, and of a file that is a script."""
ASSIGNED = 4
"""A member that is only assigned, and so yields to a declared one."""
HOLDS_FUNCTION = 8
"""A function whose signature comes from the annotation of the variable or field that holds it."""
SCRIPT_ONLY = 16
"""A global of plain JavaScript. Modules are not taken to see it, as most such files are programs of their own."""
PASSED_IN = 32
"""A parameter property. As with any parameter, calling it runs whatever was passed."""

DECLARATION_EXTENSIONS = (".d.ts", ".d.mts", ".d.cts")
TYPED_EXTENSIONS = (".ts", ".tsx", ".mts", ".cts")
PLAIN_EXTENSIONS = (".js", ".jsx", ".mjs", ".cjs")
EXTENSIONS = DECLARATION_EXTENSIONS + TYPED_EXTENSIONS + PLAIN_EXTENSIONS


def split_extension(path: str) -> tuple[str, str]:
    """A path's stem and its source extension in lower case, which is empty if it has none."""
    lower = path.lower()
    extension = next((extension for extension in EXTENSIONS if lower.endswith(extension)), "")
    return path[: len(path) - len(extension)], extension


def global_name(local_key: str) -> str:
    """The dotted name under which other files know a declaration, from its key without the path."""
    return local_key.removeprefix(DECLARED_GLOBAL).removeprefix(OWN)
