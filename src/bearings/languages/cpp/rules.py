"""What the calls, definitions, overrides and includes of C and C++ lead to."""

from __future__ import annotations

from collections.abc import Sequence

from bearings.facts import kinds
from bearings.languages.cpp import keys, standard
from bearings.languages.cpp.expressions import COMPARISONS
from bearings.languages.cpp.operations import OperationRules, arithmetic
from bearings.languages.cpp.overloads import ANY_COUNT, accepts_count, same_type
from bearings.languages.cpp.scopes import Scope, as_type, likeliest
from bearings.languages.cpp.standard import CONST, FUNCTION, POINTER, REFERENCE, RVALUE_REFERENCE, marks_of
from bearings.languages.old.expressions import Call, Expr, Member, Name
from bearings.languages.old.facts import Entry
from bearings.languages.old.linker import Targets
from bearings.languages.old.lookups import Table
from bearings.semantics.substitution import bindings_of, is_generic, substitute
from bearings.semantics.values import Functions, Instance, Outside, Static, Value

MAX_POSSIBLE = 4  # Namesakes in other files. With more, the call is kept by its name, and not as an edge to each.
OPERATOR = Instance("operator")
NO_CONSTRUCTOR = Outside("")
DATA_KINDS = ("field", "variable")


class Rules(OperationRules):
    def __init__(self, table: Table, seed: int, roots: Sequence[str]) -> None:
        super().__init__(table, seed, roots)
        self.operations |= {
            "include": self._include,
            "construct": self._construct,
            "operator": lambda symbol: Outside(symbol, OPERATOR),
            "defines": self._defines,
            "defines variable": self._defines_variable,
        }

    # Calls.

    def select(self, callee: Value, arguments: tuple[Expr, ...]) -> Value:
        if type(callee) is Functions:
            first = callee.entries[0]
            if len(callee.entries) == 1 and first.kind != "function":
                return self._macro(callee, first) if first.kind == "macro" else callee
            return self._choose(callee, arguments)
        if type(callee) is Outside:
            return self._operator(callee, arguments) if callee.receiver is OPERATOR else callee
        if type(callee) is Static:
            found = self.remember(self.constructors, callee)
            return self._choose(found, arguments) or callee if type(found) is Functions else callee
        if type(callee) is Instance:
            if isinstance(callee.type, str):
                return Outside(FUNCTION, callee)
            operator = self.member(callee, "operator()")
            return self.select(operator, arguments) if type(operator) is not Instance else None
        return None

    def _macro(self, callee: Functions, macro: Entry) -> Functions:
        """A macro that is named like a function often stands in for one, on some platform or in some files."""
        if macro.path == self.path or macro.key.isupper():
            return callee
        is_in_use = self.is_near(macro.path) or self.seen_from(self.path, callee.entries)
        return callee if is_in_use and not macro.flags & keys.UNLIKELY else Functions(callee.entries, certain=False)

    def _choose(self, functions: Functions, arguments: tuple[Expr, ...]) -> Value:
        entries: Sequence[Entry] = functions.entries
        if len(entries) > 1:
            if functions.owner is None:
                entries = self.remember(self._declarations, self.path, functions.entries) or entries
                functions = Functions(tuple(entries), functions.receiver, None, functions.arguments)
            best = self.best_overloads(functions, arguments)
        else:
            count = len(arguments)
            fits = accepts_count(entries[0], count) or (count and self.evaluate(arguments[-1]) is ANY_COUNT)
            best = entries if fits else ()
        if not best and entries[0].kind == "constructor":
            return None  # The compiler wrote the one that is called.
        certain = bool(best)
        best = best or entries
        if len(best) > 1 and len(ids := {entry.id for entry in best}) > 1:
            if len({entry.data for entry in best if entry.kind != "macro"}) < 2 or all(map(_is_c_like, best)):
                best = self.closest(sorted(best, key=lambda entry: entry.path))
            best = likeliest([entry for entry in best if entry.kind != "macro"] or best)
            ids = {entry.id for entry in best}
            if len(ids) > MAX_POSSIBLE and functions.owner is None:
                return None
            certain = certain and len(ids) == 1
        if certain:
            best = best[:1]
            if best[0].kind == "constructor" and not self._is_written(functions, best[0], arguments):
                return None
        return Functions(tuple(best), functions.receiver, functions.owner, functions.arguments, certain)

    def _is_written(self, functions: Functions, constructor: Entry, arguments: tuple[Expr, ...]) -> bool:
        """Whether a call runs this constructor, and not a copy constructor that the compiler wrote."""
        if len(arguments) != 1 or functions.owner is None:
            return True
        given = self.evaluate(arguments[0])
        is_copy = type(given) is Instance and given.type is functions.owner.type
        return not is_copy or (bool(constructor.parameters) and same_type(self.parameter_types(constructor)[0], given))

    def _declarations(self, path: str, entries: tuple[Entry, ...]) -> Sequence[Entry]:
        """Leave out the definitions that have a declaration, and those that only their own source file can see."""
        entries = tuple([entry for entry in entries if entry.path == path or not _is_private(entry)]) or entries
        if len(entries) > 1 and path.endswith(".c"):
            entries = tuple(self.closest(entries))
        found = list(dict.fromkeys([self.declaration_of(entry) for entry in entries]))
        if len({entry.path for entry in found}) > 1 and (visible := self.all_visible(path)):
            return [entry for entry in found if entry.path in visible] or found
        return found

    def declaration_of(self, entry: Entry) -> Entry:
        declaration = self.remember(self._declaration_of, entry) if entry.flags & keys.DEFINITION else None
        return declaration or entry

    def _declaration_of(self, definition: Entry) -> Entry | None:
        outer, self.path = self.path, definition.path
        try:
            candidates = self.lookup(definition.key)
            if definition.kind == "variable":
                return next((entry for entry in candidates if _declares(entry, "variable")), None)
            candidates = tuple([entry for entry in candidates if _declares(entry, "function")])
            return self._matching(candidates, definition.data, 0, self.parameter_types(definition))
        finally:
            self.path = outer

    def callee_targets(self, callee: Value) -> Targets:
        if type(callee) is Functions:
            first = callee.entries[0]
            if callee.certain and first.kind != "constructor":
                return ((kinds.CALLS, self.declaration_of(first).id if first.kind != "field" else first.id),)
        elif type(callee) is Static and not callee.entry.id:
            return ()
        return super().callee_targets(callee)

    def is_bound(self, call: Call, methods: Functions) -> bool:
        """`Base::f()` and `object.Base::f()` are no virtual calls."""
        callee = self.written(call.callee)
        is_qualified = "::" in callee.text if type(callee) is Name else type(methods.receiver) is Static
        return is_qualified and methods.entries[0].kind == "method"

    def may_be_own(self, call: Call, callee: Outside) -> bool:
        """A class that was not found may be one that a macro declares. The standard library's are in lower case."""
        receiver = callee.receiver
        if type(receiver) is not Instance or receiver.arguments or not str(receiver.type)[:1].isupper():
            return False
        return type(self.written(call.callee)) is Member

    def constructors(self, type_: Static) -> Value:
        entries = self.own_members(type_.entry, keys.CONSTRUCTOR) if type_.entry.members else ()
        found = [entry for entry in entries if entry.kind == "constructor"]
        for entry in entries:
            if entry.kind == "using" and type(base := self.type_of(entry)) is Static:
                inherited = self.remember(self.constructors, base)
                found += inherited.entries if type(inherited) is Functions else ()
        return Functions(tuple(found), type_, Instance(type_.entry, type_.arguments)) if found else None

    def _construct(self, type_: Expr) -> Value:
        """The type that a declaration, or the initialiser of a base or a field, constructs."""
        value = self.evaluate(type_)
        if type(value) is Instance and not value.marks & (REFERENCE | RVALUE_REFERENCE):
            value = as_type(value)
        return value if type(value) is Static and value.entry.kind not in {"enum", "alias"} else NO_CONSTRUCTOR

    def _operator(self, operator: Outside, arguments: tuple[Expr, ...]) -> Value:
        """The function that an operator runs. It is looked for in the operands' classes and their namespaces."""
        left = self.evaluate(arguments[0])
        name = f"operator{operator.name}"
        if type(left) is Instance and type(left.type) is Entry and type(found := self.member(left, name)) is Functions:
            chosen = self._choose(found, arguments[1:])
            if type(chosen) is Functions and (
                operator.name == "[]" or self.can_take(found, chosen.entries[0], arguments[1:])
            ):
                return chosen
        if type(left) is not Instance or operator.name == "[]" or left.type == POINTER:
            return operator
        if left.type in standard.NUMBERS and operator.name != "*":
            return operator  # Not worth the cost of typing each right operand, but for `2 * vector`.
        if type(found := self._by_arguments(name, arguments)) is Functions:
            fitting = tuple([entry for entry in found.entries if self.can_take(found, entry, arguments)])
            if fitting and None not in map(self.evaluate, arguments):
                return self._choose(Functions(fitting), arguments) or operator
        return operator

    def _by_arguments(self, name: str, arguments: tuple[Expr, ...]) -> Value:
        """Argument-dependent look-up."""
        entries: dict[Entry, None] = {}
        for argument in arguments:
            value = self.evaluate(argument)
            if type(value) is Instance and value.type == POINTER:
                value = value.arguments[0]
            if type(value) is Instance and type(value.type) is Entry:
                key = self.scope_of(value.type).namespaces[0] + name
                found = self.in_namespace(self.scope(""), key, False)
                entries.update(dict.fromkeys([entry for entry in found if entry.kind == "function"]))
        return Functions(tuple(entries)) if entries else None

    def shared_callee(self, index: int, call: Call) -> Value:
        callees = self._callees
        if index in callees:
            return callees[index]
        found = self.evaluate(call.callee)
        callee = self.select(found, call.arguments)
        if found is None or (type(callee) is Functions and not callee.certain and callee.owner is None):
            name = self.shared[call.callee] if type(call.callee) is int else None
            if type(name) is Name and (other := self._by_arguments(name.text, call.arguments)):
                callee = self.select(other, call.arguments)
        callees[index] = callee
        return callee

    def result_of(self, callee: Value, arguments: tuple[Expr, ...]) -> Value:
        if type(callee) is Functions and callee.certain and callee.entries[0].kind != "constructor":
            return self.function_result(callee, callee.entries[0], arguments)
        return super().result_of(callee, arguments)

    def function_result(self, callee: Functions, function: Entry, arguments: tuple[Expr, ...]) -> Value:
        result = self.type_of(function)
        if function.kind in DATA_KINDS:
            result = result.arguments[0] if type(result) is Instance and result.arguments else None
        if not is_generic(result):
            return result
        bindings = self.call_bindings(callee, function, arguments) if function.generics else bindings_of(callee.owner)
        for name in function.generics[len(callee.arguments) :]:
            bindings[name] = standard.marked(bindings[name], marks_of(bindings[name]) & CONST)
        return substitute(result, bindings)

    def call_outside(self, callee: Outside, arguments: tuple[Expr, ...]) -> Value:
        receiver = callee.receiver
        if receiver is OPERATOR:
            if callee.name in COMPARISONS:
                return standard.BOOL
            left = self.evaluate(arguments[0])
            if callee.name != "[]":
                return left if callee.name in {"<<", ">>"} else arithmetic(left, self.evaluate(arguments[1]))
            if type(left) is Instance and type(left.type) is Entry:
                left = getattr(self.member(left, "operator[]"), "receiver", None)
            return standard.subscript(left) if type(left) is Instance else None
        if type(receiver) is Instance:
            if receiver.type == FUNCTION:
                return receiver.arguments[0] if receiver.arguments else None
            return standard.method_result(receiver, callee.name)
        return standard.function_result(callee, [self.evaluate(argument) for argument in arguments[:4]])

    # Other sites.

    def site_targets(self, kind: int, source: int, expression: Expr) -> Targets:
        if kind != kinds.REFERENCES:
            return super().site_targets(kind, source, expression)
        value = self.evaluate(expression)
        if type(value) is not Functions:
            return ((kind, value.entry.id),) if type(value) is Static and value.entry.id else ()
        entries = [entry for entry in value.entries if entry.kind in kinds.FUNCTION_KINDS or _is_constant(entry)]
        if value.owner is None and entries:
            entries = [entry for entry in entries if entry.path == self.path or not _is_private(entry)]
            entries = [self.declaration_of(entry) for entry in entries and self.closest(entries)]
        ids = dict.fromkeys([entry.id for entry in entries])
        return [(kind, id_) for id_ in ids] if len(ids) <= MAX_POSSIBLE or value.owner else ()

    def overrides(self, method: Entry, inherited: Entry) -> bool:
        if inherited.kind != "method" or not (method.flags | inherited.flags) & keys.VIRTUAL:
            return False
        if method.data == inherited.data:
            return True
        same_shape = len(method.parameters) == len(inherited.parameters)
        if not same_shape or (method.flags ^ inherited.flags) & keys.CONST:
            return False
        return all(map(same_type, self.parameter_types(method), self.parameter_types(inherited)))

    def _include(self, written: str) -> Value:
        file = self.remember(self.included_file, self.path.rpartition("/")[0], written)
        return Static(file) if file else None

    def _declared(self, scope: Scope, is_qualified: bool, key: str) -> Sequence[Entry]:
        """What the class or namespace of a definition declares under its name."""
        if is_qualified and scope.classes:
            return self.own_members(scope.classes[0].type, key)  # type: ignore[arg-type]
        for namespace in scope.namespaces[:1] + (scope.namespaces[1:-1] + scope.used) * is_qualified:
            if entries := self.in_namespace(scope, namespace + key, False):
                return entries
        return ()

    def _defines(self, scope: str, key: str, spelling: str, const: str, *parameters: Expr) -> Value:
        entries = self._declared(self.scope(scope), _is_qualified(scope), key)
        candidates = [entry for entry in entries if entry.kind in kinds.FUNCTION_KINDS]
        candidates = [entry for entry in candidates if not entry.flags & keys.DEFINITION]
        found = [entry for entry in candidates if entry.data == spelling]
        if len(found) == 1:
            return Functions((found[0],))
        match = self._matching(candidates, spelling, int(const), tuple(map(self.evaluate, parameters)))
        return Functions((match,)) if match else None

    def _matching(self, entries: Sequence[Entry], spelling: str, const: int, types: tuple[Value, ...]) -> Entry | None:
        """The declaration that a definition belongs to."""
        entries = [
            entry
            for entry in entries
            if not entry.flags & keys.STATIC or entry.kind != "function" or entry.path == self.path
        ]
        found = [entry for entry in entries if entry.data == spelling]
        if not found:
            found = [
                entry for entry in entries if len(entry.parameters) == len(types) and entry.flags & keys.CONST == const
            ]
            is_member = len(found) == 1 and found[0].kind != "function"
            if not is_member and not self.path.endswith(".c"):
                is_template = " template<" in spelling
                found = [entry for entry in found if entry.kind != "function" or bool(entry.generics) == is_template]
                found = [entry for entry in found if all(map(same_type, self.parameter_types(entry), types))]
                exact = [entry for entry in found if all(map(_same_marks, self.parameter_types(entry), types))]
                found = exact or found
        return self.closest(found)[0] if found else None

    def _defines_variable(self, scope: str, name: str) -> Value:
        is_qualified = _is_qualified(scope)
        for entry in self._declared(self.scope(scope), is_qualified, name):
            if _declares(entry, "variable") or (is_qualified and entry.kind == "field"):
                return Functions((entry,))
        return None


def _is_qualified(scope: str) -> bool:
    return scope.rpartition("\n")[2][:1] not in ("", *"+~=@")


def _declares(entry: Entry, kind: str) -> bool:
    return entry.kind == kind and not entry.flags & keys.DEFINITION


def _is_constant(entry: Entry) -> bool:
    return entry.kind == "macro" and not entry.flags & keys.TAKES_ARGUMENTS


def _is_c_like(entry: Entry) -> bool:
    """Whether namesakes in other files are likelier to be strangers than overloads."""
    return entry.kind == "macro" or "::" not in entry.key


def _is_private(entry: Entry) -> bool:
    """Whether an entry is a definition in a source file, which others can only call through a declaration."""
    return bool(entry.flags & keys.DEFINITION) and keys.is_source(entry.path)


def _same_marks(first: Value, second: Value) -> bool:
    if type(first) is Instance and type(second) is Instance and first.type == second.type == POINTER:
        return marks_of(first.arguments[0]) == marks_of(second.arguments[0])
    return marks_of(first) | CONST == marks_of(second) | CONST and type(first) is type(second)
