"""The standard library's types, by the family that each behaves as, and the special forms of `typing`."""

from __future__ import annotations

import sys
from typing import Final

from bearings.facts.kinds import TYPE_KINDS
from bearings.languages.python.link.unions import argument, class_of, union
from bearings.semantics.instances import outside_name
from bearings.semantics.values import Either, Functions, Instance, Outside, Static, Value, Variable


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


OPAQUE: Final = Instance("object")
"""Some outside object that gives none of the project's back."""
TYPING_MODULES: Final = _words(
    "typing typing_extensions collections collections.abc abc builtins contextlib queue weakref"
)
RENAMED: Final = {
    "List": "list",
    "Dict": "dict",
    "Set": "set",
    "FrozenSet": "frozenset",
    "Tuple": "tuple",
    "Type": "type",
    "Deque": "deque",
    "DefaultDict": "defaultdict",
    "Text": "str",
    "AnyStr": "str",
    "LiteralString": "str",
    "AbstractContextManager": "ContextManager",
    "AbstractAsyncContextManager": "ContextManager",
    "AsyncContextManager": "ContextManager",
    "ReferenceType": "Callable",
    "ref": "Callable",
}
QUALIFIERS: Final = _words("ClassVar Final Required NotRequired ReadOnly dataclasses.InitVar sqlalchemy.orm.Mapped")
MAPPINGS: Final = _words(
    "dict defaultdict OrderedDict Mapping MutableMapping ChainMap UserDict Counter WeakKeyDictionary "
    "WeakValueDictionary types.MappingProxyType"
)
COLLECTIONS: Final = _words(
    "list set frozenset deque Sequence MutableSequence Iterable Iterator Generator Collection Reversible AbstractSet "
    "MutableSet KeysView ValuesView AsyncIterable AsyncIterator AsyncGenerator UserList WeakSet Queue LifoQueue "
    "PriorityQueue SimpleQueue asyncio.Queue"
)
AWAITABLES: Final = _words("Awaitable Coroutine asyncio.Future asyncio.Task concurrent.futures.Future")
SCALARS: Final = _words("str bytes bytearray int float bool complex object re.Pattern re.Match")
OPAQUE_MODULES: Final = _words(
    "re os sys time math datetime decimal hashlib hmac base64 binascii string struct textwrap unicodedata uuid zlib "
    "pathlib tempfile shutil subprocess socket urllib io logging platform codecs html secrets glob fnmatch"
)
STANDARD_MODULES: Final = frozenset(sys.stdlib_module_names)


def is_standard(dotted: str) -> bool:
    return dotted.partition(".")[0] in STANDARD_MODULES


def is_from_package(value: Value) -> bool:
    """Whether its class is neither the project's nor the standard library's."""
    name = outside_name(value)
    return "." in name and not is_standard(name)


def short_name(name: str) -> str:
    """One name for a standard type, wherever it is imported from."""
    module, _, last = name.rpartition(".")
    return RENAMED.get(last, last) if module in TYPING_MODULES else name


def instance_of(type_: Value) -> Value:
    if type(type_) is Static:
        return Instance(type_.entry, type_.arguments) if type_.entry.kind in TYPE_KINDS else None
    if type(type_) is Outside:
        return _outside_instance(type_)
    if type(type_) is Either:
        return union([instance_of(option) for option in type_.options])
    if type(type_) is Instance and type_.type == "type":
        return argument(type_, 0)
    return None if type(type_) is Functions else type_


def _outside_instance(type_: Outside) -> Value:
    name, arguments = short_name(type_.name), type_.arguments
    if name in ("Optional", "Union"):
        return union(list(arguments))
    if name in QUALIFIERS:
        return arguments[0] if arguments else None
    if name == "type":
        return class_of(arguments[0]) if arguments else None
    if name == "Self":
        return Variable("Self")
    if name in ("Any", "object") or type_.receiver is not None:
        return None
    return Instance(name, arguments[-1:] if name in ("Callable", "Coroutine") else arguments)
