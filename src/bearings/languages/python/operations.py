"""The operations that the extractor's expressions name."""

from __future__ import annotations

import posixpath
from collections.abc import Sequence

from bearings.facts import kinds
from bearings.languages.old.expressions import Expr
from bearings.languages.old.facts import Entry
from bearings.languages.old.linker import named_entries
from bearings.languages.old.lookups import Table
from bearings.languages.python import keys
from bearings.languages.python.calls import Calls
from bearings.languages.python.library import COLLECTIONS, SCALARS
from bearings.languages.python.members import SUPER, class_of
from bearings.languages.python.modules import NOTHING, ancestors, union
from bearings.semantics.values import Functions, Instance, Outside, Static, Value


class Operations(Calls):
    def __init__(self, table: Table, seed: int, roots: Sequence[str]) -> None:
        super().__init__(table, seed, roots)
        evaluate = self.evaluate
        self.operations |= {
            "assigned": lambda declared, value: self.assigned(evaluate(declared), evaluate(value)),
            "await": lambda value: self.awaited(evaluate(value)),
            "builtin": Outside,
            "cast": self._cast,
            "class": lambda key, members: self.remember(self._class, self.path, key, members),
            "coroutine": lambda result: self._coroutine(evaluate(result)),
            "default": lambda value: union([evaluate(value), None]),
            "either": lambda *options: union([evaluate(option) for option in options]),
            "element": lambda value: self.element(evaluate(value)),
            "enter": lambda value: self.entered(evaluate(value)),
            "except": lambda value, classes: self.without(evaluate(value), self.tested(evaluate(classes))),
            "field": lambda value, position: self.field(evaluate(value), int(position)),
            "fixture": lambda name: self._fixture_value(self.fixture(name)),
            "generic": self._generic,
            "item": lambda value, index: self.item(evaluate(value), index),
            "module": self.import_module,
            "of": lambda name, *arguments: Instance(name, tuple([evaluate(argument) for argument in arguments])),
            "only": lambda value, classes: self.narrowed_to(evaluate(value), self.tested(evaluate(classes))),
            "operator": lambda left, name, right: self.each(evaluate(left), lambda v: self._operator(v, name, right)),
            "subclass": lambda value, classes: class_of(union(self.tested(evaluate(classes)))),
            "super": lambda class_: self._super(evaluate(class_)),
            "unpack": lambda value, position: self.unpacked(evaluate(value), int(position)),
        }

    def _class(self, path: str, key: str, members: str) -> Value:
        for suffix in ("", keys.REPLACED):
            for entry in self.lookup(key + suffix):
                if entry.members == members and entry.path == path:
                    return Static(entry)
        return None

    def _super(self, class_: Value) -> Value:
        return Instance(class_.entry, (), SUPER) if isinstance(class_, Static) else None

    def _cast(self, callee: Expr, type_: Expr, call: Expr) -> Value:
        function = self.evaluate(callee)
        if isinstance(function, Outside) and function.name in {"typing.cast", "typing_extensions.cast"}:
            return self.instance_of(self.evaluate(type_))
        return self.evaluate(call)

    def _generic(self, base: Expr, as_type: Expr, as_value: Expr) -> Value:
        """`Name[...]` outside an annotation, which is a type only if the name is one."""
        value = self.evaluate(base)
        is_type = isinstance(value, Outside) or (isinstance(value, Static) and value.entry.kind == "class")
        return self.evaluate(as_type if is_type else as_value)

    def _coroutine(self, result: Value) -> Value:
        is_generator = isinstance(result, Instance) and result.type in {
            "AsyncIterator",
            "AsyncGenerator",
            "AsyncIterable",
        }
        return result if is_generator else Instance("Coroutine", (result,))

    def _operator(self, left: Value, name: str, right: Expr) -> Value:
        if method := self.operator_method(left, name):
            return self.result_of(self.select(method, (right,)), (right,))
        if name == "__or__" and (left == NOTHING or isinstance(left, (Static, Outside))):
            return union([left, self.evaluate(right)])
        if not isinstance(left, Instance) or not isinstance(left.type, str):
            return None
        other = self.evaluate(right)
        if left.type in COLLECTIONS or left.type == "tuple":
            if name in {"__add__", "__iadd__", "__or__", "__ior__"}:
                name = "Sequence" if left.type == "tuple" else left.type
                return Instance(name, (union([self.element(left), self.element(other)]),))
            return left
        if reflected := self.special_method(other, "__r" + name[2:]):
            return self.result_of(self.select(reflected, (None,)), (None,))
        return left if left.type not in SCALARS or left.type == "str" or other is not None else None

    def operator_method(self, left: Value, name: str) -> Functions | None:
        is_in_place = name.startswith("__i") and name != "__invert__"
        return self.special_method(left, name, "__" + name[3:] if is_in_place else name)

    def fixture(self, name: str, source: int = 0) -> Entry | None:
        """The pytest fixture that a parameter asks for: the file's own, or the nearest `conftest.py`'s."""
        conftests = [keys.child_place(folder, "conftest") for folder in ancestors(posixpath.dirname(self.path))]
        for place in (keys.place_of(self.path), *conftests):
            for entry in named_entries(self.value_of(self.lookup(f"{place}:{name}")), kinds.REFERENCES):
                if entry.flags & keys.FIXTURE and entry.id != source:
                    return entry
        return None

    def _fixture_value(self, fixture: Entry | None) -> Value:
        value = self.type_of(fixture) if fixture else None
        if isinstance(value, Instance) and value.type in {"Iterator", "Generator", "AsyncIterator", "AsyncGenerator"}:
            return self.element(value)
        return self.awaited(value) or value
