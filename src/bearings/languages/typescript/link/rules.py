"""The operations that extraction uses, and the edges that sites give."""

from __future__ import annotations

from collections.abc import Sequence

from bearings.facts import kinds
from bearings.languages.old.expressions import Call, Expr, Member, Name, Op
from bearings.languages.old.facts import Entry
from bearings.languages.old.linker import Targets
from bearings.languages.old.lookups import Table
from bearings.languages.typescript.link.algebra import (
    FUNCTION,
    GUARD,
    IMPLEMENTED,
    NOTHING,
    RECORD,
    STRING,
    TEXT,
    VARIADIC,
    WITH_THIS,
    bounded,
    built,
    intersection,
    options_of,
    parts_of,
    union,
    widened,
)
from bearings.languages.typescript.link.narrowing import Narrowing
from bearings.languages.typescript.vocabulary import PASSED_IN
from bearings.semantics.values import Either, Functions, Instance, Outside, Static, Value, Variable

MAX_CERTAIN_TARGETS = 4  # A wider union has probably been narrowed in a way that was not understood.
HOLDER_KINDS = ("variable", "field", "property")


class Rules(Narrowing):
    def __init__(self, table: Table, seed: int, roots: Sequence[str]) -> None:
        super().__init__(table, seed, roots)
        self._waiting: set[int] = set()
        value, values = self.evaluate, self._evaluate_all
        self.operations.update(
            {
                # Types and literals.
                "type": self.named_type,
                "variable": lambda name, *bounds: Variable(name, values(bounds)),
                "text": lambda text: Instance(TEXT + text),
                "typeof": lambda _: STRING,
                "array": lambda element: built("Array", (value(element),)),
                "built": lambda form, *parts: built(form, values(parts)),
                "record": lambda names, *parts: built(RECORD + names, values(parts)),
                "function": lambda rest, *parts: built(FUNCTION, values(parts), VARIADIC if rest else 0),
                "with this": self._with_this,
                "shape": self._shape,
                "union": lambda *options: union(values(options)),
                "intersection": lambda *parts: intersection(values(parts)),
                "computed": lambda form, *parts: self.computed(form, values(parts)),
                "prototype": lambda class_, *arguments: self.prototype(value(class_), values(arguments)),
                "implemented": self._implemented,
                # Expressions.
                "module": self.module,
                "later": self._later,
                "any of": lambda *options: self.common([value(option) for option in options]),
                "reassigned": self._reassigned,
                "first": self._first_known,
                "widen": lambda initial: widened(value(initial)),
                "apply": lambda generic, *arguments: self.apply(value(generic), values(arguments)),
                "new": self._new,
                "super": self._super,
                "await": lambda promise: self.awaited(value(promise)),
                "element": lambda iterable: self.element(value(iterable)),
                "spread": lambda iterable: self.element(value(iterable)),
                "item": lambda base, position: self.item(value(base), position),
                "index": self._index,
                "described": self._described,
                # What a context expects.
                "stated": value,
                "argument": self.expected_argument,
                "parameter": lambda function, position: self.expected_parameter(value(function), int(position)),
                "returned": lambda function: self.expected_result(value(function)),
                "this of": self._this_of,
                # What conditions show.
                "guarded": lambda call: next(iter(parts_of(value(call), GUARD)), None),
                "narrow": lambda subject, holds, target: self.narrowed(value(subject), bool(holds), value(target)),
                "having": lambda subject, holds, name: self.having(value(subject), bool(holds), name),
                "tagged": lambda subject, holds, name, *tags: self.tagged(
                    value(subject), bool(holds), name, list(values(tags))
                ),
            }
        )

    def apply(self, generic: Value, arguments: tuple[Value, ...]) -> Value:
        if isinstance(generic, Instance):
            if generic.type != FUNCTION:
                return super().apply(self.call_operator(generic), arguments)
            return self.instantiate(generic, dict(zip(self.signatures(generic)[0].generics, arguments, strict=False)))
        return super().apply(self.whole_export(generic), arguments)

    def shared_callee(self, index: int, call: Call) -> Value:
        """Calling a variable or field that holds no named function is a call of that variable or field."""
        if index in self._callees:
            return self._callees[index]
        callee = self.select(self.evaluate(call.callee), call.arguments)
        if not any(_is_named(option) for option in options_of(callee)) and (holder := self._holder(call.callee)):
            callee = Functions((holder,), callee)
        self._callees[index] = callee
        return callee

    def callee_targets(self, callee: Value) -> Targets:
        targets = super().callee_targets(callee)
        if isinstance(callee, Either) and len(targets) > MAX_CERTAIN_TARGETS:
            return [(kinds.MAY_CALL if kind == kinds.CALLS else kind, target) for kind, target in targets]
        return targets

    def site_targets(self, kind: int, source: int, expression: Expr) -> Targets:
        base = expression.base if kind == kinds.OVERRIDES and isinstance(expression, Member) else None
        if not (isinstance(expression, Member) and isinstance(base, Op) and base.name == "stated"):
            return super().site_targets(kind, source, expression)
        # A method of an object literal implements the member of the type that the literal is given as.
        options = options_of(self.apparent(self.evaluate(base)))
        members = [entry.id for option in options for entry in self.declared_member(option, expression.name)[0]]
        return [(kind, id_) for id_ in dict.fromkeys(members) if id_ and id_ != source]

    def is_bound(self, call: Call, methods: Functions) -> bool:
        callee = self.written(call.callee)
        base = self.written(callee.base) if type(callee) is Member else None
        return type(base) is Op and base.name == "prototype"  # As `super` is.

    def overrides(self, method: Entry, inherited: Entry) -> bool:
        return True

    def _unresolved(self, call: Expr) -> Targets:
        """The member of a module that cannot be found is a function, not a method."""
        if isinstance(call, Call) and isinstance(call.callee, Member):
            base = call.callee.base
            base = self.shared[base] if isinstance(base, int) else base
            if isinstance(base, Name) and (entries := self.declarations(base)):
                base = entries[0].type
            if isinstance(base, Op) and base.name == "module":
                call = Call(Name("", call.callee.name))
        return super()._unresolved(call)

    def _holder(self, callee: Expr) -> Entry | None:
        while type(callee) is int or (type(callee) is Op and callee.name == "apply"):
            callee = self.shared[callee] if isinstance(callee, int) else callee.operands[0]
        entries: Sequence[Entry] = ()
        if isinstance(callee, Member):
            entries, _ = self.declared_member(self.evaluate(callee.base), callee.name)
        elif isinstance(callee, Name):
            entries = self.declarations(callee)
        holders = (entry for entry in entries if entry.kind in HOLDER_KINDS and not entry.flags & PASSED_IN)
        return next((entry for entry in holders if entry.id), None)

    def _evaluate_all(self, expressions: Sequence[Expr]) -> tuple[Value, ...]:
        return tuple([self.evaluate(expression) for expression in expressions])

    def _shape(self, place: Name, *arguments: Expr) -> Value:
        for entry in self.lookup(self.path + place.scope + place.text):
            if entry.kind in ("shape", "object"):
                return bounded(Instance(entry, self._evaluate_all(arguments)))
        return None

    def _with_this(self, function: Expr, this: Expr) -> Value:
        value = self.evaluate(function)
        if value is None:
            value = Instance(FUNCTION, (None,))
        if not isinstance(value, Instance) or value.type != FUNCTION or value.marks & WITH_THIS:
            return value
        return built(FUNCTION, (*value.arguments, self.evaluate(this)), value.marks | WITH_THIS)

    def _this_of(self, function: Expr) -> Value:
        options = options_of(self.apparent(self.evaluate(function)))
        return next(
            (each.arguments[-1] for each in options if isinstance(each, Instance) and each.marks & WITH_THIS), None
        )

    def _implemented(self, type_: Expr) -> Value:
        value = self.evaluate(type_)
        return Instance(value.type, value.arguments, IMPLEMENTED) if isinstance(value, Instance) else None

    def _later(self, slot: Expr) -> Value:
        """A variable may be defined in terms of itself."""
        if not isinstance(slot, int):
            return self.evaluate(slot)
        if slot in self._waiting:
            return None
        self._waiting.add(slot)
        try:
            return self.evaluate(slot)
        finally:
            self._waiting.discard(slot)

    def _reassigned(self, first: Expr, *later: Expr) -> Value:
        """A parameter of unknown type stays unknown, whatever it is given in some branch."""
        value = self.evaluate(first)
        return None if value is None else widened(self.common([value, *self._evaluate_all(later)]))

    def _first_known(self, preferred: Expr, fallback: Expr) -> Value:
        value = self.evaluate(preferred)
        return widened(self.evaluate(fallback)) if value is None or value == NOTHING else value

    def _new(self, call: Expr) -> Value:
        written = self.shared[call] if isinstance(call, int) else call
        if not isinstance(written, Call):
            return None
        callee = self.whole_export(self.evaluate(written.callee))
        if isinstance(callee, Functions) and callee.entries[0].kind in ("function", "method"):
            return self.prototype(callee)
        if isinstance(callee, Outside) and callee.name == "Proxy":
            return self.evaluate(written.arguments[0]) if written.arguments else None
        result = self.evaluate(call)
        return self.prototype(callee) if result is None and isinstance(callee, Outside) else result

    def _super(self, base: Expr) -> Value:
        value = self.whole_export(self.evaluate(base))
        if not isinstance(value, Static):
            return value
        found = self.constructors(value)
        return Functions(found.entries) if isinstance(found, Functions) else Outside("super")

    def _index(self, base: Expr, key: Expr, spelled: str) -> Value:
        value = self.evaluate(base)
        if spelled and self.declared_member(value, spelled)[0]:
            return self.member(value, spelled)
        return self.index(value, self.evaluate(key))

    def _described(self, descriptor: Expr) -> Value:
        """The value that `Object.defineProperty` gives a property."""
        value = self.evaluate(descriptor)
        return self.member(value, "value") or self.result_of(self.member(value, "get"), ())


def _is_named(callee: Value) -> bool:
    return isinstance(callee, Static) or (isinstance(callee, Functions) and bool(callee.entries[0].id))
