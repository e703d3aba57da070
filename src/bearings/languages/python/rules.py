"""Python's rules for the linker: its operations, calls, narrowing, and the edges of what is not written as a call."""

from __future__ import annotations

import posixpath
from collections.abc import Sequence

from bearings.graph import kinds
from bearings.graph.expressions import Call, Expr, Member, Op
from bearings.graph.facts import Entry
from bearings.graph.linker import Targets, named_entries
from bearings.graph.lookups import Table
from bearings.graph.values import (
    Either,
    Functions,
    Instance,
    Outside,
    Static,
    Value,
    Variable,
    is_generic,
    substitute,
    unify,
)
from bearings.languages.python import keys
from bearings.languages.python.library import COLLECTIONS, MAPPINGS, SCALARS, Library
from bearings.languages.python.members import SUPER, class_of, same_class
from bearings.languages.python.modules import NOTHING, ancestors, mentions_project, options_of, union

# The special methods that each operation runs: of every group, the first that there is.
IMPLICIT_CALLS = {
    "element": (("__iter__", "__aiter__"),),
    "enter": (("__enter__", "__aenter__"), ("__exit__", "__aexit__")),
    "item": (("__getitem__",),),
}
IMPLICIT_SITES = frozenset({*IMPLICIT_CALLS, "fixture", "operator", "store"})


class Rules(Library):
    def __init__(self, table: Table, seed: int, roots: Sequence[str]) -> None:
        super().__init__(table, seed, roots)
        evaluate = self.evaluate
        self.operations |= {
            "assigned": lambda declared, value: self._assigned(evaluate(declared), evaluate(value)),
            "await": lambda value: self.awaited(evaluate(value)),
            "builtin": Outside,
            "cast": self._cast,
            "class": lambda key, members: self.remember(self._class, self.path, key, members),
            "coroutine": lambda result: self._coroutine(evaluate(result)),
            "default": lambda value: union([evaluate(value), None]),
            "either": lambda *options: union([evaluate(option) for option in options]),
            "element": lambda value: self.element(evaluate(value)),
            "enter": lambda value: self.entered(evaluate(value)),
            "except": lambda value, classes: self._except(evaluate(value), self._tested(evaluate(classes))),
            "field": lambda value, position: self.field(evaluate(value), int(position)),
            "fixture": lambda name: self._fixture_value(self._fixture(name)),
            "generic": self._generic,
            "item": lambda value, index: self.item(evaluate(value), index),
            "module": self.import_module,
            "of": lambda name, *arguments: Instance(name, tuple([evaluate(argument) for argument in arguments])),
            "only": lambda value, classes: self._only(evaluate(value), self._tested(evaluate(classes))),
            "operator": lambda left, name, right: self.each(evaluate(left), lambda v: self._operator(v, name, right)),
            "subclass": lambda value, classes: class_of(union(self._tested(evaluate(classes)))),
            "super": lambda class_: self._super(evaluate(class_)),
            "unpack": lambda value, position: self.unpacked(evaluate(value), int(position)),
        }

    # Operations.

    def _class(self, path: str, key: str, members: str) -> Value:
        return next((Static(e) for e in self.lookup(key) if e.members == members and e.path == path), None)

    def _super(self, class_: Value) -> Value:
        return Instance(class_.entry, (), SUPER) if isinstance(class_, Static) else None

    def _cast(self, callee: Expr, type_: Expr, call: Expr) -> Value:
        function = self.evaluate(callee)
        if isinstance(function, Outside) and function.name in ("typing.cast", "typing_extensions.cast"):
            return self.instance_of(self.evaluate(type_))
        return self.evaluate(call)

    def _generic(self, base: Expr, as_type: Expr, as_value: Expr) -> Value:
        """`Name[...]` outside an annotation, which is a type only if the name is one."""
        value = self.evaluate(base)
        is_type = isinstance(value, Outside) or (isinstance(value, Static) and value.entry.kind == "class")
        return self.evaluate(as_type if is_type else as_value)

    def _coroutine(self, result: Value) -> Value:
        is_generator = isinstance(result, Instance) and result.type in (
            "AsyncIterator",
            "AsyncGenerator",
            "AsyncIterable",
        )
        return result if is_generator else Instance("Coroutine", (result,))

    def _operator(self, left: Value, name: str, right: Expr) -> Value:
        if method := self._operator_method(left, name):
            return self.result_of(self.select(method, (right,)), (right,))
        if name == "__or__" and (left == NOTHING or isinstance(left, Static | Outside)):
            return union([left, self.evaluate(right)])
        if not isinstance(left, Instance) or not isinstance(left.type, str):
            return None
        other = self.evaluate(right)
        if left.type in COLLECTIONS or left.type == "tuple":
            if name in ("__add__", "__iadd__", "__or__", "__ior__"):
                name = "Sequence" if left.type == "tuple" else left.type
                return Instance(name, (union([self.element(left), self.element(other)]),))
            return left
        if reflected := self.special_method(other, "__r" + name[2:]):
            return self.result_of(self.select(reflected, (None,)), (None,))
        return left if left.type not in SCALARS or left.type == "str" or other is not None else None

    def _operator_method(self, left: Value, name: str) -> Functions | None:
        is_in_place = name.startswith("__i") and name != "__invert__"
        return self.special_method(left, name, "__" + name[3:] if is_in_place else name)

    def _fixture(self, name: str, source: int = 0) -> Entry | None:
        """The pytest fixture that a parameter asks for: the file's own, or the nearest `conftest.py`'s."""
        conftests = [keys.child_place(folder, "conftest") for folder in ancestors(posixpath.dirname(self.path))]
        for place in (keys.place_of(self.path), *conftests):
            for entry in named_entries(self.value_of(self.lookup(f"{place}:{name}")), kinds.REFERENCES):
                if entry.flags & keys.FIXTURE and entry.id != source:
                    return entry
        return None

    def _fixture_value(self, fixture: Entry | None) -> Value:
        value = fixture and self.type_of(fixture)
        if isinstance(value, Instance) and value.type in ("Iterator", "Generator", "AsyncIterator", "AsyncGenerator"):
            return self.element(value)
        return self.awaited(value) or value

    # Narrowing.

    def _assigned(self, declared: Value, value: Value) -> Value:
        """A variable holds the type of what was last assigned, but a container's declaration says more."""
        if value is None or value == NOTHING:
            return declared
        if declared is None or declared == NOTHING:
            return value
        return self.each(value, lambda option: self._assigned_option(declared, option))

    def _assigned_option(self, declared: Value, value: Value) -> Value:
        if isinstance(value, Outside) and value.receiver is not None:
            return declared
        if not isinstance(value, Instance):
            return value
        if not isinstance(value.type, str):
            alike = [o for o in options_of(declared) if isinstance(o, Instance) and same_class(o, value.type)]
            return alike[0] if alike and alike[0].arguments else value
        outside = [o for o in options_of(declared) if isinstance(o, Instance) and isinstance(o.type, str)]
        if not outside:
            return declared
        return value if value.type in SCALARS or not any(map(mentions_project, outside)) else union(outside)

    def _tested(self, classes: Value) -> list[Value]:
        """The instances that `isinstance` with these classes accepts."""
        if isinstance(classes, Either):
            return [tested for option in classes.options for tested in self._tested(option)]
        if isinstance(classes, Instance) and classes.type in ("tuple", "Sequence"):
            return [tested for argument in classes.arguments for tested in self._tested(argument)]
        return [self.instance_of(classes) if isinstance(classes, Static | Outside) else None]

    def _is_a(self, value: Value, class_: Value) -> bool:
        if isinstance(value, Variable):
            return any(self._is_a(bound, class_) for bound in value.bounds)
        if not isinstance(value, Instance) or not isinstance(class_, Instance):
            return False
        for ancestor in self.lineage(value):
            if same_class(ancestor, class_.type):
                return True
            if class_.type in ("Iterable", "Sequence", "Collection") and ancestor.type in ("list", "tuple", "Sequence"):
                return True
            if class_.type in ("Mapping", "MutableMapping") and ancestor.type in MAPPINGS:
                return True
        return False

    def _only(self, value: Value, classes: list[Value]) -> Value:
        kept: list[Value] = []
        for class_ in classes:
            fitting = [option for option in options_of(value) if self._is_a(option, class_)]
            if not fitting and isinstance(class_, Instance) and class_.type in COLLECTIONS | {"tuple"}:
                class_ = Instance("Sequence", (self.element(value),))
            kept += fitting or [class_]
        return value if kept == [None] else union(kept)

    def _except(self, value: Value, classes: list[Value]) -> Value:
        return union([o for o in options_of(value) if not any(self._is_a(o, class_) for class_ in classes)])

    # Calls.

    def select(self, callee: Value, arguments: tuple[Expr, ...]) -> Value:
        if type(callee) is Functions and len(callee.entries) == 1:
            return callee
        if isinstance(callee, Instance) and isinstance(callee.type, str) and callee.type != "Callable":
            return self.select(class_of(self._bound_of(callee)), arguments) if callee.type == "type" else callee
        return super().select(callee, arguments)

    def _bound_of(self, type_: Instance) -> Value:
        """The bound of the `T` in `type[T]`."""
        variable = type_.arguments[0] if type_.arguments else None
        return next(iter(variable.bounds), None) if isinstance(variable, Variable) else variable

    def outside_member(self, base: Instance | Outside, name: str) -> Value:
        if isinstance(base, Instance) and base.type == "type":
            return self.member(class_of(self._bound_of(base)), name)
        return super().outside_member(base, name)

    def choose_overloads(self, functions: Functions, arguments: tuple[Expr, ...]) -> Sequence[Entry]:
        """Overloads are one symbol, so this only decides the result. Keyword arguments are not known here."""
        overloads = [entry for entry in functions.entries if entry.flags & keys.OVERLOAD] or functions.entries
        values = [self.evaluate(argument) for argument in arguments]
        fitting = [entry for entry in overloads if self._accepts(functions, entry, values)]
        if not fitting:
            return functions.entries[-1:]
        skipped = self._bound_parameters(functions, fitting[0])
        exact = [e for e in fitting if all(p.optional or p.variadic for p in e.parameters[len(values) + skipped :])]
        return fitting[:1] if len(fitting) == 1 else exact[:1] if exact and None not in values else fitting

    def _bound_parameters(self, functions: Functions, function: Entry) -> int:
        if function.kind == "function" or function.flags & keys.STATIC_METHOD:
            return 0
        is_unbound = not isinstance(functions.receiver, Instance | Variable) and function.kind != "constructor"
        return 0 if is_unbound and not function.flags & keys.CLASS_METHOD else 1

    def _accepts(self, functions: Functions, function: Entry, values: list[Value]) -> bool:
        wanted = self.parameter_types(function)[self._bound_parameters(functions, function) :]
        if len(values) > len(wanted) and not any(parameter.variadic for parameter in function.parameters):
            return False
        return all(
            any(self._fits(option, type_) for option in options_of(value) for type_ in options_of(types))
            for value, types in zip(values, wanted, strict=False)
        )

    def _fits(self, value: Value, type_: Value) -> bool:
        if not isinstance(value, Instance) or not isinstance(type_, Instance) or self._is_a(value, type_):
            return True
        if (value.type, type_.type) == ("int", "float") or value == NOTHING:
            return True
        return (
            isinstance(type_.type, str) and type_.type not in SCALARS | {"None", "slice"} and value.type not in SCALARS
        )

    def result_of(self, callee: Value, arguments: tuple[Expr, ...]) -> Value:
        if isinstance(callee, Functions):
            first, receiver = callee.entries[0], callee.receiver
            if first.kind == "constructor" or (isinstance(receiver, Static) and first.key.endswith(".__new__")):
                return self._constructed(callee, arguments)
            if len(callee.entries) > 1:
                return union([self.function_result(callee, entry, arguments) for entry in callee.entries])
            return self.function_result(callee, first, arguments)
        if isinstance(callee, Instance):
            return callee.arguments[0] if callee.type == "Callable" and callee.arguments else None
        if isinstance(callee, Either):
            return union([self.result_of(option, arguments) for option in callee.options])
        return super().result_of(callee, arguments)

    def _constructed(self, callee: Functions, arguments: tuple[Expr, ...]) -> Value:
        class_ = callee.receiver
        if not isinstance(class_, Static):
            return None
        if class_.arguments or not class_.entry.generics:
            return Instance(class_.entry, class_.arguments)
        bindings = self.call_bindings(callee, callee.entries[0], arguments)
        return Instance(class_.entry, tuple([bindings.get(name) for name in class_.entry.generics]))

    def function_result(self, callee: Functions, function: Entry, arguments: tuple[Expr, ...]) -> Value:
        result = self.type_of(function)
        if result is None or not is_generic(result):
            return result
        return self._substituted(result, self.call_bindings(callee, function, arguments))

    def _substituted(self, value: Value, bindings: dict[str, Value]) -> Value:
        value = substitute(value, bindings)
        if isinstance(value, Instance) and value.type == "type" and value.arguments:
            return class_of(value.arguments[0])
        return value

    def call_bindings(self, callee: Functions, function: Entry, arguments: tuple[Expr, ...]) -> dict[str, Value]:
        bindings = self.receiver_bindings(callee.receiver, callee.owner)
        if function.parameters:
            values = [callee.receiver] * self._bound_parameters(callee, function)
            wanted = self.parameter_types(function)
            for position, type_ in enumerate(wanted[: len(values) + len(arguments)]):
                if is_generic(type_):
                    given = values[0] if position < len(values) else self.evaluate(arguments[position - len(values)])
                    self._unify(type_, given, bindings)
        return bindings

    def _unify(self, wanted: Value, given: Value, bindings: dict[str, Value]) -> None:
        if isinstance(wanted, Either):
            for option in sorted(wanted.options, key=lambda option: isinstance(option, Variable)):
                self._unify(option, given, bindings)
        elif not isinstance(wanted, Instance):
            unify(wanted, None if given == NOTHING else given, bindings)
        elif wanted.type == "type":
            unify(wanted.arguments[0], self.instance_of(given) if isinstance(given, Static) else None, bindings)
        elif wanted.type == "Callable":
            self._unify(wanted.arguments[0], self.result_of(self.select(given, ()), ()), bindings)
        elif wanted.type in COLLECTIONS:
            self._unify(wanted.arguments[0], self.element(given), bindings)
        elif isinstance(given, Instance):
            for ancestor in self.lineage(given):
                if same_class(ancestor, wanted.type) or (ancestor.type in MAPPINGS and wanted.type in MAPPINGS):
                    for inner, argument in zip(wanted.arguments, ancestor.arguments, strict=False):
                        self._unify(inner, argument, bindings)

    # Edges.

    def site_targets(self, kind: int, source: int, expression: Expr) -> Targets:
        if kind == kinds.REFERENCES:
            if type(expression) is Member:
                return self._read_targets(self.evaluate(expression.base), expression.name)
            if type(expression) is Op and expression.name in IMPLICIT_SITES:
                return self._implicit_targets(expression, source)
        elif kind == kinds.OVERRIDES:
            assert isinstance(expression, Member)
            return self._override_targets(self.evaluate(expression.base), expression.name)
        elif kind == kinds.IMPORTS:
            assert isinstance(expression, Op)
            return self._import_targets(*map(str, expression.operands))
        return super().site_targets(kind, source, expression)

    def _override_targets(self, class_: Value, name: str) -> Targets:
        """The nearest method of that name along each base."""
        targets: dict[tuple[int, int], None] = {}
        for base in self.bases(class_.entry) if isinstance(class_, Static) else ():
            targets.update(dict.fromkeys(self.remember(self._inherited, base.type, name) or ()))
        return tuple(targets)

    def _inherited(self, base: Entry | str, name: str) -> Targets:
        _, entries = next(self.declarations(Instance(base), name), (None, ()))
        return [(kinds.OVERRIDES, entry.id) for entry in entries if entry.kind in ("method", "property")]

    def _call_targets(self, index: int) -> Targets:
        targets = super()._call_targets(index)
        call = self.shared[index]
        assert isinstance(call, Call)
        callee = self.shared[call.callee] if isinstance(call.callee, int) else None
        if type(callee) is Member and type(self.evaluate(call.callee)) is not Functions:
            read = self._read_targets(self.evaluate(callee.base), callee.name)
            if getters := [target for target in read if target[0] == kinds.CALLS]:
                return [*getters, *targets]
        return targets

    def _read_targets(self, base: Value, name: str) -> Targets:
        if base is None or isinstance(base, Outside):
            return ()
        return self.remember(self._member_targets, base, name) or ()

    def _member_targets(self, base: Value, name: str) -> Targets:
        """Reading a property calls it; reading a function or class refers to it."""
        targets: dict[tuple[int, int], None] = {}
        for option in self._project_options(base):
            if isinstance(option, Instance) or option.entry.kind in kinds.TYPE_KINDS:
                _, entries = next(self.declarations(option, name), (None, ()))
                for entry in entries:
                    if entry.kind == "property":
                        is_run = isinstance(option, Instance) or entry.flags & keys.CLASS_METHOD
                        targets[kinds.CALLS if is_run else kinds.REFERENCES, entry.id] = None
                    elif entry.kind in kinds.FUNCTION_KINDS or entry.kind in kinds.TYPE_KINDS:
                        targets[kinds.REFERENCES, entry.id] = None
            else:
                for entry in named_entries(self.member(option, name), kinds.REFERENCES):
                    targets[kinds.REFERENCES, entry.id] = None
        return tuple(targets)

    def _project_options(self, value: Value) -> list[Instance | Static]:
        if isinstance(value, Either | Variable):
            parts = value.options if isinstance(value, Either) else value.bounds
            return [option for part in parts for option in self._project_options(part)]
        is_own = isinstance(value, Static) or (isinstance(value, Instance) and not isinstance(value.type, str))
        return [value] if is_own else []  # type: ignore[list-item]

    def _implicit_targets(self, operation: Op, source: int) -> Targets:
        name, operands = operation.name, operation.operands
        if name == "fixture":
            fixture = self._fixture(str(operands[0]), source)
            return [(kinds.REFERENCES, fixture.id)] if fixture else ()
        if name == "store" and not self.lookup(f"{keys.SETTABLE}{operands[1]}"):
            return ()
        targets: dict[tuple[int, int], None] = {}
        for option in self._project_options(self.evaluate(operands[0])):
            if isinstance(option, Static):
                continue
            if name == "store":
                _, entries = next(self.declarations(option, f"{operands[1]}{keys.SETTER}"), (None, ()))
            elif name == "operator":
                method = self._operator_method(option, str(operands[1]))
                entries = method.entries if method else ()
            else:
                methods = [self.special_method(option, *group) for group in IMPLICIT_CALLS[name]]
                entries = [entry for method in methods if method for entry in method.entries]
            targets.update(dict.fromkeys([(kinds.CALLS, entry.id) for entry in entries]))
        return tuple(targets)

    def _import_targets(self, dotted: str, *names: str) -> Targets:
        """The files of a module and of the submodules imported from it, with their stubs."""
        module = self.import_module(dotted)
        modules = [module]
        if isinstance(module, Outside):
            modules = [self.member(module, name) for name in names]
        elif isinstance(module, Static) and (not module.entry.id or keys.is_package(module.entry.path)):
            modules += [self.module_at(keys.child_place(module.entry.members[:-1], name)) for name in names]
        places = [found.entry.members[:-1] for found in modules if isinstance(found, Static) and found.entry.id]
        files = [entry for place in places for entry in self.lookup(keys.MODULE + place) if entry.path != self.path]
        return [(kinds.IMPORTS, entry.id) for entry in dict.fromkeys(files)]
