"""Evaluates written types, and the paths that name functions, constants, constructors and macros."""

from __future__ import annotations

from collections.abc import Sequence

from bearings.languages.old.expressions import Expr, Op
from bearings.languages.old.facts import Entry
from bearings.languages.old.lookups import Table
from bearings.languages.rust import keys
from bearings.languages.rust.link import standard
from bearings.languages.rust.link.calls import Calls
from bearings.languages.rust.link.generics import (
    argument,
    limited,
    substitute,
)
from bearings.languages.rust.link.methods import Place
from bearings.languages.rust.link.names import TYPES, VALUES, Found
from bearings.semantics.values import Functions, Instance, Outside, Static, Value, Variable

NO_EDGE = Outside("")


class Paths(Calls):
    def __init__(self, table: Table, seed: int, roots: Sequence[str]) -> None:
        super().__init__(table, seed, roots)
        evaluate = self.evaluate
        self.operations |= {
            "outside": lambda name, *parts: limited(Instance(name, self.values(parts))) if parts else Instance(name),
            "variable": self._variable,
            "type": self._type,
            "apply": lambda generic, *parts: self.apply(evaluate(generic), self.values(parts)),
            "associated": self._associated,
            "constructor": lambda type_: self._constructor(evaluate(type_)),
            "method": lambda receiver, name, place: self.method(evaluate(receiver), name, self._place(place)),
            "returning": lambda callee, _: evaluate(callee),
            "macro": self._macro,
        }

    def values(self, expressions: Sequence[Expr]) -> tuple[Value, ...]:
        return tuple(map(self.evaluate, expressions))

    def resolve_name(self, scope: str, text: str) -> Value:
        module = self.path, scope
        return self._value(self.resolve(module, text, VALUES) or self.resolve(module, text, TYPES))

    def apply(self, generic: Value, arguments: tuple[Value, ...]) -> Value:
        if isinstance(generic, Instance):
            return Instance(generic.type, arguments)
        return super().apply(generic, arguments)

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
        if isinstance(holder, Static) and isinstance(base, Op) and base.name == "type":
            # The whole path is resolved anew, since `cfg` may offer several such modules.
            return self.resolve_name(str(base.operands[0]), f"{base.operands[1]}::{name}")
        trait = self.evaluate(written_trait)
        if isinstance(holder, Instance):
            type_ = holder.type
            if type_ == "":
                return self._value(self.resolve((self.path, ""), f"::{name}", VALUES))
            if isinstance(type_, Entry) and type_.kind == "enum" and (found := self.variant(type_, name)):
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
