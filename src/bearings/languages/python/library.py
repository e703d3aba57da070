"""As much of the standard library's types as it takes to follow the project's values through it."""

from __future__ import annotations

from collections.abc import Callable

from bearings.languages.old.expressions import Expr
from bearings.languages.python.members import SUPER, Members, class_of
from bearings.languages.python.modules import union
from bearings.semantics.values import Either, Functions, Instance, Outside, Static, Value, Variable

OPAQUE = Instance("object")
"""Some outside object that gives none of the project's back."""


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


TYPING_MODULES = _words("typing typing_extensions collections collections.abc abc builtins contextlib queue weakref")
RENAMED = {
    **{name: name.lower() for name in ("List", "Dict", "Set", "FrozenSet", "Tuple", "Type", "Deque", "DefaultDict")},
    "Text": "str",
    "AnyStr": "str",
    "LiteralString": "str",
    "AbstractContextManager": "ContextManager",
    "AbstractAsyncContextManager": "ContextManager",
    "AsyncContextManager": "ContextManager",
    "ReferenceType": "Callable",
    "ref": "Callable",
}
QUALIFIERS = _words("ClassVar Final Required NotRequired ReadOnly dataclasses.InitVar sqlalchemy.orm.Mapped")
MAPPINGS = _words(
    "dict defaultdict OrderedDict Mapping MutableMapping ChainMap UserDict Counter WeakKeyDictionary "
    "WeakValueDictionary types.MappingProxyType"
)
COLLECTIONS = _words(
    "list set frozenset deque Sequence MutableSequence Iterable Iterator Generator Collection Reversible AbstractSet "
    "MutableSet KeysView ValuesView AsyncIterable AsyncIterator AsyncGenerator UserList WeakSet Queue LifoQueue "
    "PriorityQueue SimpleQueue asyncio.Queue"
)
AWAITABLES = _words("Awaitable Coroutine asyncio.Future asyncio.Task concurrent.futures.Future")
SCALARS = _words("str bytes bytearray int float bool complex object re.Pattern re.Match")
OPAQUE_MODULES = _words(
    "re os sys time math datetime decimal hashlib hmac base64 binascii string struct textwrap unicodedata uuid zlib "
    "pathlib tempfile shutil subprocess socket urllib io logging platform codecs html secrets glob fnmatch"
)
ELEMENT_METHODS = _words("pop popleft get get_nowait __next__ __anext__ __getitem__ send")
SAME_TYPE_METHODS = _words("copy union intersection difference symmetric_difference __iter__")
SAME_VALUE_FUNCTIONS = _words(
    "copy.copy copy.deepcopy dataclasses.replace staticmethod classmethod functools.partial functools.partialmethod "
    "functools.cache functools.update_wrapper proxy"
)
SAME_ELEMENT_FUNCTIONS = {
    **{name: name for name in ("list", "set", "frozenset", "deque")},
    **dict.fromkeys(("sorted", "tuple", "random.sample"), "list"),
    **dict.fromkeys(("reversed", "iter", "aiter", "itertools.islice", "itertools.cycle"), "Iterator"),
}
FILTERS = _words("filter itertools.filterfalse itertools.takewhile itertools.dropwhile")
CHOICES = _words("next min max random.choice heapq.heappop")


def short_name(name: str) -> str:
    """One name for a standard type, wherever it is imported from."""
    module, _, last = name.rpartition(".")
    return RENAMED.get(last, last) if module in TYPING_MODULES else name


def _argument(value: Instance, position: int) -> Value:
    return value.arguments[position] if len(value.arguments) > position else None


def _pair(first: Value, second: Value) -> Instance:
    return Instance("tuple", (first, second))


class Library(Members):
    def instance_of(self, type_: Value) -> Value:
        if isinstance(type_, Either):
            return union([self.instance_of(option) for option in type_.options])
        if not isinstance(type_, Outside):
            if isinstance(type_, Instance) and type_.type == "type":
                return _argument(type_, 0)
            return super().instance_of(type_)
        name, arguments = short_name(type_.name), type_.arguments
        if name in {"Optional", "Union"}:
            return union(arguments)
        if name in QUALIFIERS:
            return arguments[0] if arguments else None
        if name == "type":
            return class_of(arguments[0]) if arguments else None
        if name == "Self":
            return Variable("Self")
        if name in {"Any", "object"} or type_.receiver is not None:
            return None
        return Instance(name, arguments[-1:] if name in {"Callable", "Coroutine"} else arguments)

    def each(self, value: Value, operation: Callable[[Value], Value]) -> Value:
        return union([operation(option) for option in value.options]) if isinstance(value, Either) else operation(value)

    def run(self, value: Value, *methods: str) -> Value:
        """The result of the first of these special methods that the project defines for a value."""
        found = self.special_method(value, *methods)
        return found and self.result_of(self.select(found, ()), ())

    def element(self, value: Value) -> Value:
        """What iterating over a value gives."""
        if isinstance(value, Either):
            return self.each(value, self.element)
        if isinstance(value, Static):
            return Instance(value.entry) if value.entry.kind == "enum" else None
        if (iterator := self.run(value, "__iter__", "__aiter__")) is not None:
            if self.special_method(iterator, "__next__", "__anext__"):
                return self.awaited(self.run(iterator, "__anext__")) or self.run(iterator, "__next__")
            value = iterator
        base = self.outside_base(value)
        if base is None:
            return None
        if base.type == "tuple":
            return union(base.arguments)
        if base.type == "ItemsView":
            return _pair(_argument(base, 0), _argument(base, 1))
        if base.type in SCALARS:
            return base
        return _argument(base, 0) if base.type in COLLECTIONS or base.type in MAPPINGS else None

    def item(self, value: Value, index: str) -> Value:
        """`value[index]`, where the index is a literal's text, `:` for a slice, or else empty."""
        if isinstance(value, Either):
            return union([self.item(option, index) for option in value.options])
        if isinstance(value, Static):
            return Instance(value.entry) if value.entry.kind == "enum" else value
        if isinstance(value, Outside):
            return value if value.receiver is None and short_name(value.name) != value.name else None
        if method := self.special_method(value, "__getitem__"):
            return self._indexed(method, index)
        base = self.outside_base(value)
        if base is None:
            return None
        if base.type == "TypedDict":
            return self.member(value, index) if index.isidentifier() else None
        if base.type in MAPPINGS:
            return _argument(base, 1)
        if index == ":":
            return Instance("Sequence", (self.element(base),)) if base.type == "tuple" else base
        return (
            self.unpacked(value, int(index)) if index.lstrip("-").isdecimal() and len(index) < 4 else self.element(base)
        )

    def _indexed(self, method: Functions, index: str) -> Value:
        overloads = [entry for entry in method.entries if len(entry.parameters) > 1]
        fitting = [e for e in overloads if (self.parameter_types(e)[1:2] == (Instance("slice"),)) == (index == ":")]
        return self.function_result(method, (fitting or method.entries)[0], ())

    def unpacked(self, value: Value, position: int) -> Value:
        if isinstance(value, Either):
            return union([self.unpacked(option, position) for option in value.options])
        base = self.outside_base(value)
        if base is not None and base.type == "NamedTuple":
            return self.field(value, position)
        if base is not None and base.type == "tuple":
            return base.arguments[position] if -len(base.arguments) <= position < len(base.arguments) else None
        return self.element(value)

    def field(self, value: Value, position: int) -> Value:
        """A named tuple's or data class's field."""
        if isinstance(value, Instance) and not isinstance(value.type, str):
            fields = value.type.data or ()
            if -len(fields) <= position < len(fields):
                return self.member(value, fields[position])
        return None

    def awaited(self, value: Value) -> Value:
        if isinstance(value, Either):
            return self.each(value, self.awaited)
        if isinstance(generator := self.run(value, "__await__"), Instance):
            return _argument(generator, 2)
        base = self.outside_base(value)
        return _argument(base, 0) if base is not None and base.type in AWAITABLES else None

    def entered(self, value: Value) -> Value:
        """What `with value as name` binds."""
        if isinstance(value, Either):
            return self.each(value, self.entered)
        if self.special_method(value, "__enter__", "__aenter__"):
            return self.run(value, "__enter__") or self.awaited(self.run(value, "__aenter__"))
        base = self.outside_base(value)
        if base is not None and base.type == "ContextManager":
            return _argument(base, 0) or (value if value != base else None)
        return value if base is not None and (value != base or base == OPAQUE) else None

    def call_outside(self, callee: Outside, arguments: tuple[Expr, ...]) -> Value:
        if callee.receiver is not None:
            return self._method_result(callee.receiver, callee.name, arguments)
        name = short_name(callee.name)
        if arguments and (result := self._function_result(name, arguments)) is not None:
            return result
        if name == "open" or (name.partition(".")[0] in OPAQUE_MODULES and not name.startswith("sys.modules")):
            return OPAQUE
        if name.endswith(("Proxy", "LazyObject")):
            return None  # It stands in for an object of any class.
        is_class = name.rpartition(".")[2][:1].isupper() or name in COLLECTIONS or name in MAPPINGS
        return Instance(name, callee.arguments) if is_class or (name in SCALARS and name != "object") else None

    def _function_result(self, name: str, arguments: tuple[Expr, ...]) -> Value:
        first, last = arguments[0], arguments[-1]
        evaluate, element = self.evaluate, self.element
        if name in SAME_VALUE_FUNCTIONS:
            return evaluate(first)
        if name in SAME_ELEMENT_FUNCTIONS:
            return Instance(SAME_ELEMENT_FUNCTIONS[name], (element(evaluate(first)),))
        if name in CHOICES:
            is_among_arguments = name in {"min", "max"} and len(arguments) > 1
            return evaluate(first) if is_among_arguments else element(evaluate(first))
        if name in FILTERS:
            return Instance("Iterator", (element(evaluate(last)),))
        match name:
            case "type" if len(arguments) == 1:
                return class_of(evaluate(first))
            case "super" if isinstance(class_ := evaluate(first), Static):
                return Instance(class_.entry, (), SUPER)
            case "object.__new__":
                return self.instance_of(evaluate(first))
            case "enumerate":
                return Instance("Iterator", (_pair(Instance("int"), element(evaluate(first))),))
            case "zip" | "itertools.zip_longest" | "itertools.product":
                return Instance("Iterator", (Instance("tuple", tuple([element(evaluate(a)) for a in arguments])),))
            case "itertools.chain":
                return Instance("Iterator", (union([element(evaluate(argument)) for argument in arguments]),))
            case "itertools.chain.from_iterable":
                return Instance("Iterator", (element(element(evaluate(first))),))
            case "map":
                return Instance("Iterator", (self._made_by(first),))
            case "defaultdict":
                return Instance("dict", (None, self._made_by(first)))
            case "property" | "functools.cached_property":
                return Instance("property", (self._made_by(first),))
            case "dict" | "OrderedDict":
                given = evaluate(first)
                if (base := self.outside_base(given)) is not None and base.type in MAPPINGS:
                    return Instance("dict", base.arguments)
                return Instance("dict", (self.unpacked(element(given), 0), self.unpacked(element(given), 1)))
            case "closing" | "aclosing" | "nullcontext":
                return Instance("ContextManager", (evaluate(first),))
            case "Callable":
                return Instance("Callable", (evaluate(first),))
            case "asyncio.create_task" | "asyncio.ensure_future" | "asyncio.wait_for" | "asyncio.shield":
                return evaluate(first)
            case "asyncio.run" | "anext":
                return self.awaited(evaluate(first))
            case "django.db.models.ForeignKey" | "django.db.models.OneToOneField":
                return self.instance_of(model) if isinstance(model := evaluate(first), Static) else None
            case "NewType":
                return evaluate(last)
        return None

    def _made_by(self, factory: Expr) -> Value:
        return self.result_of(self.select(self.evaluate(factory), ()), ())

    def _method_result(self, receiver: Value, name: str, arguments: tuple[Expr, ...]) -> Value:
        if name == "__new__":
            return self.instance_of(self.evaluate(arguments[0])) if arguments else None
        if not isinstance(receiver, Instance):
            return None
        if receiver.type in MAPPINGS:
            key, value = _argument(receiver, 0), _argument(receiver, 1)
            if name in {"get", "pop", "setdefault", "__getitem__"}:
                return union([value, *map(self.evaluate, arguments[1:2])])
            views = {"keys": key, "values": value, "items": _pair(key, value)}
            if name in views:
                return Instance("Iterable", (views[name],))
            return _pair(key, value) if name == "popitem" else receiver if name == "copy" else None
        if receiver.type in COLLECTIONS:
            if name in ELEMENT_METHODS:
                element = _argument(receiver, 0)
                return (
                    Instance("Awaitable", (element,)) if (receiver.type, name) == ("asyncio.Queue", "get") else element
                )
            return receiver if name in SAME_TYPE_METHODS else None
        if receiver.type in AWAITABLES and name == "result":
            return _argument(receiver, 0)
        if name == "enter_context" and arguments:
            return self.entered(self.evaluate(arguments[0]))
        is_opaque = isinstance(receiver.type, str) and receiver.type.partition(".")[0] in OPAQUE_MODULES
        return OPAQUE if is_opaque or receiver.type in SCALARS else None
