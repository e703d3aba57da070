"""What the extractor and the rules agree on: the keys of the shared table, and the flags of its entries.

A scope names a place within a file: empty for the file itself, then `name::` for each inline module or enum and
`name/` for each block that holds items.

An entry's `data` is the `cfg` condition under which it exists, if any. In that, `name!` stands for the condition that a
macro puts on the items that it wraps, which is the `type` of the macro's entry.
"""

# An entry's flags.
PUBLIC = 1
BY_VALUE = 2
"""A method that takes `self`."""
BY_REFERENCE = 4
"""A method that takes `&self` or `&mut self`."""
BOXED = 8
"""A method that takes `self: Pin<&mut Self>` or the like."""
HAS_SELF = BY_VALUE | BY_REFERENCE | BOXED
UNIT = 16
"""A struct or variant whose name is a value."""
BRACED = 32
"""A struct whose name is a type and nothing else."""
UNWRAPS = 64
"""A macro that gives the content of its argument, as `?` does."""
EXPLICIT_PATH = 128
"""A module declaration with `#[path]`."""
BESIDE = 256
"""A module's file that lies beside the declaring one, which holds only if that is a crate root or the like."""
GENERATES = 512
"""A macro that defines a type of a given name; or such a type, which exists only if the macro in `members` does."""
FORWARDS = 1024
"""A trait's method that calls `self.` its own name, which shows that the type has an inherent one."""

GLOB = "*"
"""The name under which a scope's glob imports are published."""
RENAMED_IMPORT = "_"
"""The name under which a scope also publishes what it imports under another name, as that may be a trait."""
ANY_TYPE = "*"
"""Stands for the type's name in the keys of a blanket impl."""
MACRO_TYPE = "$"
"""The same for the impls that some macro writes, for types that are not known."""

OPERATOR_METHODS = {
    "+": "add",
    "-": "sub",
    "*": "mul",
    "/": "div",
    "%": "rem",
    "&": "bitand",
    "|": "bitor",
    "^": "bitxor",
    "<<": "shl",
    ">>": "shr",
}
OPERATOR_METHODS |= {f"{operator}=": f"{method}_assign" for operator, method in OPERATOR_METHODS.items()}
OPERATOR_METHODS |= {"==": "eq", "!=": "eq"} | dict.fromkeys(("<", ">", "<=", ">="), "partial_cmp")
OVERLOADABLE = frozenset({*OPERATOR_METHODS.values(), "neg", "not", "index"})


def item(path: str, scope: str, name: str) -> str:
    return f"{path}#{scope}{name}"


def owner(path: str, identity: str) -> str:
    """An impl, a trait or a generic item: its type parameters and their bounds."""
    return f"{path}#<{identity}"


def file(path: str) -> str:
    return f"file {path}"


def declared(path: str) -> str:
    """The `mod` declarations and `include!`s that may lead to a file."""
    return f"mod {path}"


def member(type_name: str, name: str) -> str:
    """The functions, constants and types of one name in the impls for types of one name."""
    return f"{type_name}::{name}"


def impls(trait_name: str, type_name: str) -> str:
    return f"{trait_name} for {type_name}"


def derives(type_name: str) -> str:
    """Its entries list the traits' names in `members`."""
    return f"derive {type_name}"


def trait_member(name: str) -> str:
    """What any trait declares under a name."""
    return f".{name}"


def other_names(type_name: str) -> str:
    """The aliases and public renamings of a type, since an impl anywhere may be written for one of those."""
    return f"as {type_name}"


def implemented_names(type_name: str) -> str:
    """The other names of a type or trait that an impl in the same file uses. Far fewer, for `Result` and its like."""
    return f"impl as {type_name}"


def operator(method: str) -> str:
    """Has entries if the project overloads the operator at all."""
    return f"operator {method}"


def macro(name: str) -> str:
    return f"{name}!"


def expansions(type_name: str) -> str:
    """The macros that are given a type where items stand. Their `impl $name` has the macro's key for a type name."""
    return f"expand {type_name}"


def manifest(folder: str) -> str:
    return f"manifest {folder}"


def package(name: str) -> str:
    return f"package {name}"
