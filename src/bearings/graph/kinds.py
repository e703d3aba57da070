"""The kinds of symbols and edges, and a symbol's flags, as the small integers that the arrays hold."""

SYMBOL_KINDS = (
    "file",
    "namespace",
    "module",
    "class",
    "struct",
    "union",
    "enum",
    "interface",
    "trait",
    "function",
    "method",
    "constructor",
    "property",
    "test",
    "field",
    "variable",
    "enumerator",
    "alias",
    "macro",
)
SYMBOL_KIND_CODES = {name: code for code, name in enumerate(SYMBOL_KINDS)}
TYPE_KINDS = frozenset({"class", "struct", "union", "enum", "interface", "trait"})
CONTAINER_KINDS = TYPE_KINDS | {"file", "namespace", "module"}
FUNCTION_KINDS = frozenset({"function", "method", "constructor"})

# A symbol's flags.
DECLARATION = 1
TEST = 2
VENDORED = 4
UNLIKELY = 8
"""In code that an ordinary build leaves out, such as another platform's branch."""
FLAG_COMBINATIONS = 16

CALLS = 0
MAY_CALL = 1
REFERENCES = 2
INSTANTIATES = 3
INHERITS = 4
OVERRIDES = 5
IMPORTS = 6
DEFINES = 7
"""From a definition to the declaration that it turned out to belong to; the two are then one symbol."""
UNRESOLVED_MEMBER = 8
UNRESOLVED_NAME = 9
FOREIGN_MEMBER = 10
"""A call on a class that was not found. It is likelier another library's than a macro's, so it is only counted."""
BOUND = 16
"""Added to the kind of a call that no override can intercept, such as one through `super`."""
LINE_SHIFT, FILE_SHIFT = 5, 36
"""An edge is three integers: source, target, and its place, which packs file, line and kind."""
EDGE_KINDS = ("calls", "may_call", "references", "instantiates", "inherits", "overrides", "imports")
