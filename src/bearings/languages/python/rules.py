"""Python's rules for the linker: the edges of each kind of site, also where no call is written."""

from __future__ import annotations

from typing import Any

from bearings.facts import kinds
from bearings.languages.old.expressions import Call, Expr, Member, Op
from bearings.languages.old.facts import Entry
from bearings.languages.old.linker import Targets, named_entries
from bearings.languages.python import keys
from bearings.languages.python.members import SUPER
from bearings.languages.python.modules import is_standard
from bearings.languages.python.operations import Operations
from bearings.semantics.values import Either, Functions, Instance, Outside, Static, Value, Variable

# The special methods that each operation runs: of every group, the first that there is.
IMPLICIT_CALLS = {
    "element": (("__iter__", "__aiter__"),),
    "enter": (("__enter__", "__aenter__"), ("__exit__", "__aexit__")),
    "item": (("__getitem__",),),
}
IMPLICIT_SITES = frozenset({*IMPLICIT_CALLS, "fixture", "operator", "store"})


class Rules(Operations):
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

    def is_bound(self, call: Call, methods: Functions) -> bool:
        callee = self.written(call.callee)
        base = self.evaluate(callee.base) if type(callee) is Member else None
        return type(base) is Instance and bool(base.marks & SUPER)

    def _override_targets(self, class_: Value, name: str) -> Targets:
        """The nearest method of that name along each base."""
        targets: dict[tuple[int, int], None] = {}
        for base in self.bases(class_.entry) if isinstance(class_, Static) else ():
            targets.update(dict.fromkeys(self.remember(self._inherited, base.type, name) or ()))
        return tuple(targets)

    def _inherited(self, base: Entry | str, name: str) -> Targets:
        _, entries = next(self.declarations(Instance(base), name), (None, ()))
        return [(kinds.OVERRIDES, entry.id) for entry in entries if entry.kind in {"method", "property"}]

    def call_targets(self, index: int) -> Targets:
        targets = super().call_targets(index)
        call: Any = self.shared[index]
        callee = None if call.callee is None else self.shared[call.callee]
        if type(callee) is not Member or type(self.evaluate(call.callee)) is Functions:
            return targets
        base = self.evaluate(callee.base)
        if targets and targets[0][0] == kinds.UNRESOLVED_MEMBER and self._is_module(callee.base, base):
            return [(kinds.UNRESOLVED_NAME, targets[0][1])]
        if type(base) is Functions:  # As in `task.delay()`: a decorator gave the function more ways to be used.
            return [*[(kinds.REFERENCES, entry.id) for entry in base.entries if entry.id], *targets]
        getters = [target for target in self._read_targets(base, callee.name) if target[0] == kinds.CALLS]
        return [*getters, *targets] if getters else targets

    def _is_module(self, expression: Expr, value: Value) -> bool:
        """What is called on a module that was not found, or lacks the name, may be any function of that name."""
        if value is not None:
            return isinstance(value, Static) and value.entry.kind not in kinds.TYPE_KINDS
        written = self.shared[expression] if isinstance(expression, int) else None
        return isinstance(written, Op) and written.name == "module"

    def _read_targets(self, base: Value, name: str) -> Targets:
        if base is None or type(base) is Outside or (type(base) is Instance and type(base.type) is str):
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
        if isinstance(value, (Either, Variable)):
            parts = value.options if isinstance(value, Either) else value.bounds
            return [option for part in parts for option in self._project_options(part)]
        is_own = isinstance(value, Static) or (isinstance(value, Instance) and not isinstance(value.type, str))
        return [value] if is_own else []  # type: ignore[list-item]

    def _implicit_targets(self, operation: Op, source: int) -> Targets:
        name, operands = operation.name, operation.operands
        if name == "fixture":
            fixture = self.fixture(str(operands[0]), source)
            return [(kinds.REFERENCES, fixture.id)] if fixture else ()
        if name == "store" and not self.lookup(f"{keys.SETTABLE}{operands[1]}"):
            return ()
        base = self.evaluate(operands[0])
        if base is None or (type(base) is Instance and type(base.type) is str):
            return ()
        targets: dict[tuple[int, int], None] = {}
        for option in self._project_options(base):
            if isinstance(option, Static):
                continue
            if name == "store":
                _, entries = next(self.declarations(option, f"{operands[1]}{keys.SETTER}"), (None, ()))
            elif name == "operator":
                method = self.operator_method(option, str(operands[1]))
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
            if is_standard(dotted):
                return ()
            modules = [self.member(module, name) for name in names]
        elif isinstance(module, Static) and (not module.entry.id or keys.is_package(module.entry.path)):
            modules += [self.module_at(keys.child_place(module.entry.members[:-1], name)) for name in names]
        places = [found.entry.members[:-1] for found in modules if isinstance(found, Static) and found.entry.id]
        files = [entry for place in places for entry in self.lookup(keys.MODULE + place) if entry.path != self.path]
        return [(kinds.IMPORTS, entry.id) for entry in dict.fromkeys(files)]
