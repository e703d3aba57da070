"""What the extractor and the rules agree on: the table's keys, the flags of entries, and how scopes are written.

A name at namespace level has its qualified name as its key, and a member its class's `members` and its name.
Namespaces have no entries, since thousands of files would publish the same one.

A scope is a list of steps from the global namespace inwards, each after a line break. A step is a class or
namespace as a definition spells it (`void Table::Open`), or starts with one of the marks below.
"""

SOURCE_SUFFIXES = (".c", ".cc", ".cp", ".cpp", ".cxx", ".c++", ".cu", ".ino", ".mm")
HEADER_SUFFIXES = (
    *(".h", ".hh", ".hp", ".hpp", ".hxx", ".h++", ".cuh"),
    *(".inl", ".ipp", ".tpp", ".tcc", ".txx"),
    *(".cppm", ".ccm", ".cxxm", ".c++m", ".ixx"),  # Other files see into a module's interface as into a header.
)

# The steps of a scope.
IN_NAMESPACE = "+"
USING_NAMESPACE = "~"
IN_CLASS = "="
IN_LOCAL_CLASS = "@"
IN_FIXTURE = "?"
IN_CONST_METHOD = "!"

# The prefixes of keys.
FILE = "file "
"""Before a file's base name."""
INCLUDES = "includes "
"""Before a path. The data is what each `#include` names, after its `"` or `<`."""
LOCALS = "locals "
"""Before a path. The data is the qualified names that are local to that file."""
NESTED = "nested "
"""Before `Outer::Inner`, for a class that is defined outside the one that declares it."""
OPAQUE = "opaque "
"""Before the name of a class that a source file defines, and that its headers may have declared."""
NAMESPACE_ALIAS = "namespace "
USING = "using "
"""Before a namespace, for the using-directives that headers put in it."""

# The names of special members.
CONSTRUCTOR = "()"
CONVERSION = "operator"
SPECIALISATIONS = "<>"

# The flags of an entry.
CONST = 1
STATIC = 2
VIRTUAL = 4
EXPLICIT = 8
DEFINITION = 16
"""Of a function outside a class: a declaration elsewhere may be the same symbol."""
RVALUE_ONLY = 32
DELETED = 64
SCOPED = 128
UNLIKELY = 256
"""In an `#if` branch that an ordinary build skips."""
CONSTRAINED = 1024
"""Of a template that may refuse arguments which its parameters would take."""
WANTS_CLASS = 2048
"""Of one whose constraint speaks of no built-in type."""
TAKES_ARGUMENTS = 512
"""Of a macro."""


def is_source(path: str) -> bool:
    return path.lower().endswith(SOURCE_SUFFIXES)


def local_key(path: str, name: str) -> str:
    return f"{path}|{name}"
