"""What the extractor and the rules agree on: the table's keys, the flags of entries, and how scopes are written.

A name at namespace level has its qualified name as its key, and a member its class's `members` and its name.
Namespaces have no entries, since thousands of files would publish the same one.

A scope is a list of steps from the global namespace inwards, each after a line break. A step is a class or
namespace as a definition spells it (`void Table::Open`), or starts with one of the marks below.
"""

from typing import Final

SOURCE_SUFFIXES: Final = (".c", ".cc", ".cp", ".cpp", ".cxx", ".c++", ".cu", ".ino", ".mm")
HEADER_SUFFIXES: Final = (".h", ".hh", ".hp", ".hpp", ".hxx", ".h++", ".cuh", ".inl", ".ipp", ".tpp", ".tcc", ".txx")
MODULE_SUFFIXES: Final = (".cppm", ".ccm", ".cxxm", ".c++m", ".ixx")
"""Other files see into a module's interface as into a header."""

FRAGMENT_SUFFIXES: Final = (".inc", ".def")

# The steps of a scope.
IN_NAMESPACE: Final = "+"
USING_NAMESPACE: Final = "~"
IN_CLASS: Final = "="
IN_LOCAL_CLASS: Final = "@"
IN_FIXTURE: Final = "?"
IN_CONST_METHOD: Final = "!"

# The prefixes of keys.
FILE: Final = "file "
"""Before a file's base name."""
INCLUDES: Final = "includes "
"""Before a path. Its names are what each `#include` names, after its `"` or `<`."""
LOCALS: Final = "locals "
"""Before a path. It lists the qualified names that are local to that file."""
NESTED: Final = "nested "
"""Before `Outer::Inner`, for a class that is defined outside the one that declares it."""
OPAQUE: Final = "opaque "
"""Before the name of a class that a source file defines, and that its headers may have declared."""
CONSTANT: Final = "#"
"""Before the name of a macro that takes no arguments and calls nothing."""
TABLE: Final = "table "
"""Before the base name of a file that is included in the braces of a table, whose type the entry has."""
FRAGMENT: Final = "fragment "
"""Before the base name of an `.inc` or `.def` file, for each source file that includes it."""
NAMESPACE_ALIAS: Final = "namespace "
USING: Final = "using "
"""Before a namespace, for the using-directives that headers put in it."""

# The names of special members.
CONSTRUCTOR: Final = "()"
CONVERSION: Final = "operator"
SPECIALISATIONS: Final = "<>"

ENABLE_IF: Final = ("enable_if", "enable_if_t")
"""The templates whose first argument is written as a condition."""

# The flags of an entry.
CONST: Final = 1
STATIC: Final = 2
VIRTUAL: Final = 4
EXPLICIT: Final = 8
DEFINITION: Final = 16
"""Of a function outside a class: a declaration elsewhere may be the same symbol."""
RVALUE_ONLY: Final = 32
DELETED: Final = 64
SCOPED: Final = 128
UNLIKELY: Final = 256
"""In an `#if` branch that an ordinary build skips."""
CONSTRAINED: Final = 1024
"""Of a template that may refuse arguments which its parameters would take."""
WANTS_CLASS: Final = 2048
"""Of one whose constraint speaks of no built-in type."""
LVALUE_ONLY: Final = 4096
TAKES_ARGUMENTS: Final = 512
"""Of a macro."""


def is_source(path: str) -> bool:
    return path.lower().endswith(SOURCE_SUFFIXES)


def is_fragment(path: str) -> bool:
    return path.lower().endswith(FRAGMENT_SUFFIXES)


def local_key(path: str, name: str) -> str:
    return f"{path}|{name}"
