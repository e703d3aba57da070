"""The operations that the extractor's expressions use, and the edges that its sites give."""

from __future__ import annotations

from collections.abc import Sequence

from bearings.graph import kinds
from bearings.graph.expressions import Call, Expr, Member, Op
from bearings.graph.facts import Body, Entry
from bearings.graph.linker import Linked, Targets
from bearings.graph.lookups import Table
from bearings.graph.values import Functions, Instance, Outside, Static, Value, Variable
from bearings.languages.rust import keys
from bearings.languages.rust.link import standard
from bearings.languages.rust.link.calls import CONSTRUCTORS, Calls
from bearings.languages.rust.link.generics import (
    ARRAY,
    MUTABLE,
    argument,
    borrowed,
    is_a,
    is_complete,
    limited,
    merged,
    name_of,
    referent,
    substitute,
)
from bearings.languages.rust.link.methods import MAX_DEREFS, Place
from bearings.languages.rust.link.names import HAS_ITEMS, TYPES, VALUES, Found

NO_EDGE = Outside("")


class Rules(Calls):
    def __init__(self, table: Table, seed: int, roots: Sequence[str]) -> None:
        super().__init__(table, seed, roots)
        evaluate = self.evaluate
        self.operations.update(
            {
                "outside": lambda name, *parts: (
                    limited(Instance(name, self.values(parts))) if parts else Instance(name)
                ),
                "variable": self._variable,
                "type": self._type,
                "apply": lambda generic, *parts: self.apply(evaluate(generic), self.values(parts)),
                "associated": self._associated,
                "constructor": lambda type_: self._constructor(evaluate(type_)),
                "method": lambda receiver, name, place: self.method(evaluate(receiver), name, self._place(place)),
                "returning": lambda callee, _: evaluate(callee),
                "operator": self._operator,
                "macro": self._macro,
                "expansion": self._expansion,
                "&": lambda value: borrowed(evaluate(value)),
                "&mut": lambda value: borrowed(evaluate(value), MUTABLE),
                "*": self._star,
                "?": lambda value: self._unwrapped(evaluate(value)),
                "await": lambda value: self.projection(referent(evaluate(value)), "Output"),
                "array": lambda element: limited(Instance("[]", (evaluate(element),), ARRAY)),
                "tuple": lambda *parts: limited(Instance("()", self.values(parts))),
                "struct": self._struct,
                "field": self._field,
                "part": self._part,
                "element": self._element,
                "item": lambda items: self.projection(evaluate(items), "Item"),
                "closure": self._closure,
                "invoke": lambda callee, *parts: self.invoked(evaluate(callee), self.values(parts)),
                "parameter": lambda callee, *earlier: self.wanted(evaluate(callee), self.values(earlier)),
                "input": lambda wanted, position: argument(
                    argument(self.function_bound(evaluate(wanted))), int(position)
                ),
                "merge": self._merge,
                "inferred": self._inferred,
                "filled": self._filled,
            }
        )
        self._inferences: dict[str, Value] = {}
        self._unfinished: dict[str, bool] = {}
        self._impl_edges: list[int] = []

    def link(self, path: str, body: Body) -> Linked:
        self._inferences, self._unfinished, self._impl_edges = {}, {}, []
        linked = super().link(path, body)
        # An impl's edge starts at its type, which is known only now.
        sources = iter(self._impl_edges)
        edges = linked.edges
        for position in range(0, len(edges), 4) if self._impl_edges else ():
            if edges[position] == kinds.INHERITS:
                edges[position + 1] = next(sources)
        return linked

    def values(self, expressions: Sequence[Expr]) -> tuple[Value, ...]:
        return tuple(map(self.evaluate, expressions))

    def resolve_name(self, scope: str, text: str) -> Value:
        module = self.path, scope
        return self._value(self.resolve(module, text, VALUES) or self.resolve(module, text, TYPES))

    def apply(self, generic: Value, arguments: tuple[Value, ...]) -> Value:
        if isinstance(generic, Instance):
            return Instance(generic.type, arguments)
        return super().apply(generic, arguments)

    def shared_callee(self, index: int, call: Call) -> Value:
        if index not in self._callees:
            callee = self.evaluate(call.callee)
            if _is_trait_path(callee):
                written = call.callee
                expected = self.evaluate(written.operands[1]) if isinstance(written, Op) else None
                callee = self.through_trait(callee, self.values(call.arguments), expected, None)
            self._callees[index] = self.select(callee, call.arguments)
        return self._callees[index]

    def result_of(self, callee: Value, arguments: tuple[Expr, ...]) -> Value:
        if isinstance(callee, Outside) and callee.name == "operator":
            return self._built_in_result(callee, arguments)
        result = super().result_of(callee, arguments)
        is_index = isinstance(callee, Functions) and callee.arguments == (NO_EDGE,)
        return argument(result) if is_index and is_a(result, "&") else result

    def callee_targets(self, callee: Value) -> Targets:
        if isinstance(callee, Functions):
            first, *others = callee.entries
            kind = kinds.CALLS if callee.certain else kinds.MAY_CALL
            return [(kind, first.id), *[(kinds.MAY_CALL, entry.id) for entry in others if entry.id != first.id]]
        if isinstance(callee, Static) and callee.entry.kind in ("struct", "enumerator", "macro"):
            return [(kinds.CALLS, callee.entry.id)]
        return ()

    def site_targets(self, kind: int, source: int, expression: Expr) -> Targets:
        if kind == kinds.REFERENCES or kind == kinds.INSTANTIATES:
            return [(kind, entry.id) for entry in self._named(self.evaluate(expression), expression)]
        if not isinstance(expression, Op):
            return ()
        if kind == kinds.IMPORTS:
            return [(kind, file.id) for file in self._imported_files(expression) if file.path != self.path]
        if kind == kinds.OVERRIDES:
            owner, name = map(str, expression.operands)
            impl = self.header(self.path, owner)
            declared = [(entry, self.holder_of(entry)) for entry in self.lookup(keys.trait_member(name))]
            trait = impl.trait.type if impl and impl.trait else None
            return [
                (kind, entry.id) for entry, holder in declared if holder and holder.trait and holder.trait.type is trait
            ]
        if expression.name == "impl":
            impl = self.header(self.path, str(expression.operands[0]))
            type_, base = (referent(impl.type), impl.trait) if impl else (None, None)
            source = type_.type.id if isinstance(type_, Instance) and isinstance(type_.type, Entry) else 0
        else:
            base = found if isinstance(found := self.evaluate(expression), Instance) else None
        if not source or base is None or isinstance(base.type, str) or base.type.kind != "trait":
            return ()
        self._impl_edges.append(source)
        return [(kind, base.type.id)]

    def _unresolved(self, call: Expr) -> Targets:
        callee = call.callee if isinstance(call, Call) else None
        while isinstance(callee, int) or (isinstance(callee, Op) and callee.name in ("apply", "returning")):
            callee = self.shared[callee] if isinstance(callee, int) else callee.operands[0]
        if isinstance(callee, Op) and callee.name in ("method", "associated"):
            return super()._unresolved(Call(Member(None, str(callee.operands[1]))))
        return super()._unresolved(Call(callee))

    def _named(self, value: Value, expression: Expr) -> Sequence[Entry]:
        """The functions and types that a path names, when it is not called."""
        if isinstance(value, Functions):
            return value.entries
        if isinstance(value, Static):
            return (value.entry,) if value.entry.kind in ("struct", "union", "enumerator") else ()
        is_own = isinstance(value, Instance) and isinstance(value.type, Entry) and value.type.kind != "trait"
        return (value.type,) if isinstance(value, Instance) and isinstance(value.type, Entry) and is_own else ()

    def _imported_files(self, site: Op) -> list[Entry]:
        first, *rest = map(str, site.operands)
        if site.name == "mod":
            declared = [entry for entry in self.lookup(keys.item(self.path, first, rest[0])) if entry.kind == "mod"]
            return list(dict.fromkeys(filter(None, map(self.module_file, declared))))
        file = self.imported_file((self.path, first), rest[0]) if rest else self.file_entry(first)
        return [file] if file else []

    # Types and paths.

    def _place(self, index: int) -> Place:
        place = self.shared[index]
        assert isinstance(place, Op)
        return self.path, str(place.operands[0]), str(place.operands[1])

    def _variable(self, name: str, owner: str) -> Value:
        """Its one bound stands for the item whose `where` clauses apply."""
        return Variable(name, tuple([Static(entry) for entry in self.lookup(keys.owner(self.path, owner))[:1]]))

    def _type(self, scope: str, path: str, *written: Expr) -> Value:
        if not path:
            return Instance("")
        found = self.resolve((self.path, scope), path, TYPES)
        if not found:
            return None
        arguments = self.values(written)
        if isinstance(found, str):
            if found == "SmallVec":
                return Instance("Vec", (argument(arguments[0]) if arguments else None,))
            return Instance(found, arguments)
        return self._instance(found[0], arguments)

    def _instance(self, entry: Entry, arguments: tuple[Value, ...]) -> Value:
        if entry.kind in ("file", "module", "enumerator"):
            return Static(entry)
        if entry.kind != "trait" and len(arguments) < len(entry.generics):
            defaults = (self.remember(self._defaults, entry) or ()) if arguments or entry.kind == "type" else ()
            given = dict(zip(entry.generics, arguments, strict=False))
            arguments += tuple([substitute(default, given) for default in defaults[len(arguments) :]])
            arguments += (None,) * (len(entry.generics) - len(arguments))
        if entry.kind == "type":
            return limited(substitute(self.type_of(entry), dict(zip(entry.generics, arguments, strict=False))))
        return Instance(entry, arguments)

    def _defaults(self, entry: Entry) -> tuple[Value, ...]:
        return tuple([self.evaluate_in(entry.path, default) for default in entry.bases])

    def _value(self, found: Found, arguments: tuple[Value, ...] = ()) -> Value:
        if not found:
            return None
        if isinstance(found, str):
            return Instance("Option", (None,)) if found == "None" else Outside(found)
        entry = found[0]
        if entry.kind == "function":
            return Functions(tuple([other for other in found if other.kind == "function"]))
        if entry.kind == "variable":
            return self.type_of(entry)
        if entry.kind == "type":
            return self._constructor(self._instance(entry, ()))
        if entry.flags & keys.UNIT:
            return substitute(self.type_of(entry), dict(zip(entry.generics, arguments, strict=False)))
        return Static(entry, arguments)

    def _constructor(self, type_: Value) -> Value:
        if isinstance(type_, Instance) and isinstance(type_.type, Entry):
            return self._value((type_.type,), type_.arguments)
        return NO_EDGE if isinstance(type_, Instance) else None

    def _associated(self, base: Expr, name: str, place: int, written_trait: Expr) -> Value:
        holder = self.concrete(self.evaluate(base))
        if isinstance(holder, Static):
            entry = holder.entry
            return self._value(self.item_of(entry, name, VALUES) or self.item_of(entry, name, TYPES))
        trait = self.evaluate(written_trait)
        if isinstance(holder, Instance):
            type_ = holder.type
            if type_ == "":
                return self._value(self.resolve((self.path, ""), f"::{name}", VALUES))
            if (
                isinstance(type_, Entry)
                and type_.kind in HAS_ITEMS
                and (found := self.item_of(type_, name, VALUES) or self.item_of(type_, name, TYPES))
            ):
                return self._value(found, holder.arguments)
            if type_ in standard.TRAITS or (isinstance(type_, Entry) and type_.kind == "trait"):
                holder, trait = None, holder
        found_member = (
            self._trait_function(trait, name)
            if holder is None
            else self.associated(holder, name, self._place(place), trait)
        )
        if isinstance(found_member, Functions) and found_member.entries[0].kind == "variable":
            signature = self.signature(found_member)
            return self.normalised(substitute(signature.result, signature.bindings)) if signature else None
        if isinstance(found_member, Outside) and (name.isupper() or name == "None"):
            return self.invoked(found_member, ())
        return found_member

    def _trait_function(self, trait: Value, name: str) -> Value:
        """`Trait::name`, whose `Self` is left for the call to tell."""
        if not isinstance(trait, Instance):
            return None
        if isinstance(trait.type, str):
            return Outside(f"::{name}", Instance("as", (trait, Instance("trait"))))
        found = self.candidates(Instance("dyn", (trait,)), name)
        if not found:
            return None
        self_type = None if found[0].trait else found[0].self_type
        return Functions((found[0].entry,), None, Instance("as", (self_type, found[0].trait)))

    def _macro(self, scope: str, path: str) -> Value:
        entry = self.remember(self.find_macro, (self.path, scope), path)
        return Static(entry) if entry else NO_EDGE

    def _expansion(self, macro: Expr, first: Expr) -> Value:
        found = self.evaluate(macro)
        is_try = isinstance(found, Static) and found.entry.flags & keys.UNWRAPS
        return self._unwrapped(self.evaluate(first)) if is_try else None

    # Values.

    def _operator(self, operand: Expr, method: str) -> Value:
        if self.lookup(keys.operator(method)):
            value = self.concrete(self.evaluate(operand))
            for _ in range(MAX_DEREFS):
                if value is None:
                    break
                found = self.associated(value, method, None) if self.candidates(value, method) else None
                if (
                    isinstance(found, Functions)
                    and argument(found.owner, 1) is not None
                    or isinstance(found, Functions)
                    and len(found.entries) > 1
                ):
                    return Functions(found.entries, value, found.owner, (NO_EDGE,) if method == "index" else ())
                value = self.dereferenced(value) if method == "index" or is_a(value, "&") else None
        return Outside("operator", None, (Outside(method), Variable(str(operand))))

    def _built_in_result(self, callee: Outside, arguments: tuple[Expr, ...]) -> Value:
        method, operand = callee.arguments
        assert isinstance(method, Outside) and isinstance(operand, Variable)
        value = self.concrete(referent(self.evaluate(int(operand.name)))) if operand.name.isdigit() else None
        if method.name != "index":
            is_literal = is_a(value, "{integer}") or is_a(value, "{float}")
            return merged(value, referent(self.evaluate(arguments[0]))) if is_literal and arguments else value
        for _ in range(MAX_DEREFS):
            if not isinstance(value, Instance):
                break
            if (row := standard.row_of(value)) and "index" in row.members:
                if value.type == "str" or (value.type == "[]" and is_a(self.evaluate(arguments[0]), "Range")):
                    return Instance(value.type, value.arguments)
                return self.projection(value, "index")
            value = self.dereferenced(value)
        return None

    def _star(self, operand: Expr) -> Value:
        value = self.concrete(self.evaluate(operand))
        return argument(value) if is_a(value, "&") or is_a(value, "*") else self.dereferenced(value) or value

    def _unwrapped(self, value: Value) -> Value:
        value = self.concrete(value)
        if is_a(value, "Guard"):
            return value
        is_standard = isinstance(value, Instance) and isinstance(value.type, str)
        return self.concrete(argument(value)) if is_standard else None

    def _struct(self, constructor: Expr, *fields: Expr) -> Value:
        found = self.evaluate(constructor)
        if not isinstance(found, Static) or found.entry.kind in HAS_ITEMS:
            return found if isinstance(found, Instance) else None
        given = dict(zip(fields[::2], fields[1::2], strict=True)) if found.entry.generics else {}
        return self.invoked(found, [self.evaluate(given.get(field.name)) for field in found.entry.parameters if given])

    def _field(self, base: Expr, name: str) -> Value:
        value = self.evaluate(base)
        return None if value is None else self.remember(self._field_of, value, name)

    def _field_of(self, value: Value, name: str) -> Value:
        for _ in range(MAX_DEREFS):
            value = self.concrete(value)
            if value is None:
                break
            if isinstance(value, Instance):
                if isinstance(value.type, Entry):
                    if any(field.name == name for field in value.type.parameters):
                        return self._declared_field(value.type, value.arguments, name)
                elif value.type in ("()", "Wrapping", "Reverse") and name.isdigit():
                    return argument(value, int(name))
                elif value.type == "Range":
                    return argument(value)
            value = self.dereferenced(value)
        return None

    def _declared_field(self, holder: Entry, arguments: tuple[Value, ...], name: str) -> Value:
        name = str(len(holder.parameters) + int(name)) if name.startswith("-") else name
        for field, type_ in zip(holder.parameters, self.parameter_types(holder), strict=False):
            if field.name == name:
                bindings = dict(zip(holder.generics, arguments, strict=False))
                return limited(self.normalised(substitute(type_, bindings))) if holder.generics else type_
        return None

    def _part(self, subject: Expr, constructor: Expr, name: str) -> Value:
        """What a pattern takes out of a value. Matching through a reference gives references."""
        whole = self.concrete(self.evaluate(subject))
        value = self.concrete(referent(whole))
        pattern = self.evaluate(constructor)
        part: Value = None
        if constructor is None and isinstance(value, Instance) and value.type == "()":
            part = value.arguments[int(name)] if -len(value.arguments) <= int(name) < len(value.arguments) else None
        elif isinstance(pattern, Static):
            arguments = value.arguments if isinstance(value, Instance) and isinstance(value.type, Entry) else ()
            part = self._declared_field(pattern.entry, arguments or pattern.arguments, name)
        elif isinstance(pattern, Outside) and isinstance(value, Instance) and isinstance(value.type, str):
            variant = pattern.name.removeprefix("::")
            row = standard.row_of(value)
            if value.type == "Guard":
                part = value if variant == "Ok" else None
            elif row and (member := standard.member_of(row, f"::{variant}")) and member.parameters:
                part = substitute(member.parameters[0], dict(zip(row.generics, value.arguments, strict=False)))
            elif variant in CONSTRUCTORS or variant in ("Included", "Excluded", "Reverse", "Wrapping", "Left"):
                part = None if variant == "Err" else argument(value)
        return borrowed(part, whole.marks) if isinstance(whole, Instance) and whole.type == "&" and part else part

    def _element(self, subject: Expr) -> Value:
        whole = self.concrete(self.evaluate(subject))
        element = argument(referent(whole)) if is_a(referent(whole), "[]") else None
        return borrowed(element) if is_a(whole, "&") else element

    def _closure(self, result: Expr, *parameters: Expr) -> Value:
        bound = Instance("Fn", (Instance("()"), Instance("=Output", (self.evaluate(result),))))
        return limited(Instance("dyn", (bound,)))

    def _merge(self, *options: Expr) -> Value:
        value: Value = None
        for option in options:
            value = self._completed(value, option)
            if is_complete(value):
                break
        return value

    def _completed(self, value: Value, expression: Expr) -> Value:
        return merged(value, self.evaluate(expression))

    def _inferred(self, slot: str, initial: Expr, *hints: Expr) -> Value:
        """A value whose gaps its later uses fill. Those may depend on it, and then see it as far as it has got."""
        if slot in self._inferences:
            if slot in self._unfinished:
                self._unfinished[slot] = True
            return self._inferences[slot]
        self._inferences[slot], self._unfinished[slot] = None, False
        marks = len(self._values), len(self._callees)
        value = self._inferences[slot] = self.evaluate(initial)
        for hint in hints:
            if is_complete(value) and not _lacks_arguments(value):
                break
            value = self._inferences[slot] = merged(value, referent(self.evaluate(hint)))
        if type(initial) is int and isinstance(call := self.shared[initial], Call):
            callee = self._callees.get(initial)
            if isinstance(callee, Outside) and callee.name == "collect" and not call.arguments:
                value = self.collected(value, self.projection(argument(callee.receiver), "Item"))
        if self._unfinished.pop(slot):
            for memory, length in zip((self._values, self._callees), marks, strict=True):
                while len(memory) > length:
                    memory.popitem()
        self._inferences[slot] = value
        return value

    def _filled(self, receiver: Expr, name: str, *arguments: Expr) -> Value:
        """A container's type, as told by what is put into it."""
        container = referent(self.evaluate(receiver))
        callee = self.method(container, name, (self.path, "", ""))
        signature = self.signature(callee)
        if signature is None or not isinstance(container, Instance):
            return None
        self.infer(signature, self.values(arguments))
        if isinstance(callee, Functions) and (holder := self.holder_of(callee.entries[0])):
            return substitute(holder.type, signature.bindings)
        row = standard.row_of(container)
        return Instance(container.type, tuple(map(signature.bindings.get, row.generics))) if row else None


def _is_trait_path(callee: Value) -> bool:
    if isinstance(callee, Functions):
        return callee.owner is not None and callee.owner.arguments[0] is None
    return isinstance(callee, Outside) and is_a(argument(callee.receiver, 1), "trait")


def _lacks_arguments(value: Value) -> bool:
    if not isinstance(value, Instance) or value.arguments:
        return False
    row = standard.ROWS.get(name_of(value.type))
    return bool(row and row.generics)
