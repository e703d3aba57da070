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
"""`left, "special method", right`. Where an item is stored or deleted, the last is its `"index"`."""
STORE: Final = 38
"""`base, "name", "accessor"`: an attribute is assigned or deleted, and a property runs that accessor."""
UPDATE: Final = 39
"""`base, "name"`: an attribute is read and then assigned, as by `+=`."""

# Only for sites.
AS_TYPE: Final = 40
"""`name`: it is written where a type is wanted."""
KEYWORD: Final = 41
"""`call, "name"`: a keyword argument, which may name a field."""
DOTTED: Final = 42
"""`"text"`: a string that may name something by its module, as `"shop.views.home"` and `"shop.cli:main"` do."""
FITS: Final = 43
"""`class, "method"...`: the protocols that a class may fit, given the methods that it defines."""

LITERAL: Final = 44
"""`"type", "text"...`: one of these literals, as they are spelled but for a string's kind of quotes.

A `Call` has its positional arguments, and then the name and the value of each keyword one. The name of `**` is itself.
"""
