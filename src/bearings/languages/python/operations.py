"""Python's own operations. Beside each are its operands; a `"quoted"` one is text, and the others are expressions."""

from typing import Final

# Names and modules.
BUILTIN: Final = 16
"""`"name"`: a built-in that the module does not define."""
MODULE: Final = 17
"""`"dotted name", "imported name"...`: a module. Only the site of a `from` statement lists names."""
CLASS: Final = 18
"""`"key", "members"`: a class of this file, even if a later definition has taken its name."""
SUPER: Final = 19
"""`class`: what `super()` gives in its methods."""
FIXTURE: Final = 20
"""`"parameter"`: what pytest passes for it."""

# Making values.
OF: Final = 21
"""`"type", value...`: an instance of an outside type that holds these values."""
UNION: Final = 22
"""`value...`: any of them. Unlike `EITHER` it ignores `None` objects, and remembers that some are unknown."""
DEFAULT: Final = 23
"""`value`: a parameter that has only a default to go by."""
COROUTINE: Final = 24
"""`result`: what calling an `async def` gives."""
CAST: Final = 25
"""`callee, type, call`: a value of the type if the callee is `typing.cast`, and else the call's."""
GENERIC: Final = 26
"""`name, as a type, as a value`: `Name[...]` outside an annotation, which is a type only if the name is one."""

# Narrowing.
ASSIGNED: Final = 27
"""`declared, value`: a variable that has a declared type, after an assignment."""
ONLY: Final = 28
"""`value, classes`: where `isinstance` holds."""
EXCEPT: Final = 29
"""`value, classes`: where it does not."""
SUBCLASS: Final = 30
"""`value, classes`: where `issubclass` holds."""

# Taking values apart.
AWAIT: Final = 31
"""`value`."""
UNPACK: Final = 32
"""`value, "position"`: one target of an unpacking. A negative position counts from the end."""
FIELD: Final = 33
"""`value, "position"`: one positional part of a class pattern."""

# These may run a special method or a setter.
ELEMENT: Final = 34
"""`value`: what iterating over it gives."""
ENTER: Final = 35
"""`value`: what `with` binds."""
ITEM: Final = 36
"""`value, "index"`: the index is a literal's text, `:` for a slice, or else empty."""
OPERATOR: Final = 37
"""`left, "special method", right`."""
STORE: Final = 38
"""`base, "name"`: an assignment to an attribute, which has no value."""
