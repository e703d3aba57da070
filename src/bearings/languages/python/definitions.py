"""Reads functions and classes."""

from __future__ import annotations

import re
from collections.abc import Sequence
from functools import partial

from bearings.graph import kinds
from bearings.graph.expressions import Call, Expr, Member, Op
from bearings.graph.facts import Entry, Parameter
from bearings.languages.python import grammar, keys
from bearings.languages.python.expressions import HANDLERS, is_dotted
from bearings.languages.python.grammar import BODY, EXTRAS, IDENTIFIER, NAME, PARAMETERS, TYPE, VALUE
from bearings.languages.python.imports import Imports
from bearings.languages.python.scopes import LAST_CONSTANT, NONE, Bindings, Frame, Held, Namespace, Node

MAX_DOC_BYTES = 3000  # The engine keeps 1,000 characters, which may be indented or take several bytes each.
DOCSTRING = re.compile(rb"""(?:\s|#[^\n]*)*+[rRuU]?("{3}|'{3}|["'])""").match
PROPERTY = re.compile(rb"(?i:\w*property)|reify|lazy_?attr\w*|declared_attr|cached_attr\w*|getter").fullmatch
ENUM_BASE = re.compile(rb"(?:Enum|Flag|Choices)\s*[,)]").search
EXPLICIT_GENERICS = re.compile(rb"\b(?:Generic|Protocol)\[([^\]]*)\]").search
LIKE_TYPE_VARIABLE = re.compile(rb"_?[A-Z]{1,2}(?:_\w+)?|\w+[a-z]T(?:_co|_contra)?").fullmatch
WORD = re.compile(rb"\w+")
DECORATOR_FLAGS = {
    b"overload": keys.OVERLOAD,
    b"staticmethod": keys.STATIC_METHOD,
    b"classmethod": keys.CLASS_METHOD,
    b"classproperty": keys.CLASS_METHOD,
    b"fixture": keys.FIXTURE,
}
IMPLICIT_CLASS_METHODS = frozenset({"__new__", "__init_subclass__", "__class_getitem__"})
SEPARATORS = frozenset({grammar.kind("keyword_separator"), grammar.kind("positional_separator")}) | EXTRAS
SELF = Op("variable", ("Self",))


class Function:
    """A function whose header has been read."""

    __slots__ = ("body", "declared", "entry", "is_async", "is_manager", "names", "namespace", "owner", "receiver")

    def __init__(self, entry: Entry, namespace: Namespace, body: Node, owner: Namespace | None) -> None:
        self.entry, self.namespace, self.body, self.owner = entry, namespace, body, owner
        self.names: Bindings = {}
        self.declared: Bindings = {}
        self.receiver = b""
        self.is_async = self.is_manager = False


class Definitions(Imports):
    closure: Bindings | None = None
    """The enclosing function's names, while a class's body inside it is read."""

    def decorated_definition(self, node: Node) -> None:
        *decorators, definition = self.parts(node)
        decorators = [parts[0] for decorator in decorators if (parts := self.parts(decorator))]
        if definition.type == "function_definition":
            self.function_definition(definition, decorators, node)
        elif definition.type == "class_definition":
            self.class_definition(definition, decorators, node)

    def function_definition(self, node: Node, decorators: Sequence[Node] = (), whole: Node = None) -> None:
        text, namespace = self.text, self.namespace
        raw_name = self.text_of(node.child_by_field_id(NAME))
        name = published = raw_name.decode("utf-8", "replace")
        is_method = namespace.kind in ("class", "enum")
        kind = ("constructor" if name == "__init__" else "method") if is_method else "function"
        flags, symbol_flags, is_manager = 0, self.flags, False
        for decorator in decorators:
            word = self.text_of(decorator).partition(b"(")[0].rpartition(b".")[2]
            flags |= DECORATOR_FLAGS.get(word, 0)
            is_manager = is_manager or word.endswith(b"contextmanager")
            if is_method and word in (b"setter", b"deleter"):
                kind, published = "property", f"{name}.{word.decode()}"
            elif is_method and PROPERTY(word):
                kind = "property"
        if flags & keys.OVERLOAD:
            symbol_flags |= kinds.DECLARATION
        if is_method and name in IMPLICIT_CLASS_METHODS:
            flags |= keys.CLASS_METHOD

        parameters, body = node.child_by_field_id(PARAMETERS), node.child_by_field_id(BODY)
        returned = node.child_by_field_id(grammar.RETURN_TYPE)
        start, body_start, end = node.start_byte, body.start_byte, node.end_byte
        members = namespace.members + self._numbered(published, bool(symbol_flags & kinds.DECLARATION))
        id_ = self.facts.define(
            members,
            kind,
            namespace.qualifier,
            name,
            (whole or node).start_point[0] + 1,
            node.end_point[0] + 1,
            self.signature(start, (returned or parameters).end_byte),
            self.docstring(body_start, end),
            symbol_flags,
            b"" if name.startswith("test") else text[body_start:end],
        )
        entry = Entry(kind, id_, flags=flags)
        self.facts.publish(namespace.members + published, entry)
        if is_method and published == name and kind != "constructor" and not flags & keys.OVERLOAD:
            self._override_site(id_, raw_name, node)

        inner = Namespace("function", members + ".", f"{namespace.qualifier}{name}.")
        function = Function(entry, inner, body, namespace if is_method else self.frame.owner)
        function.is_async, function.is_manager = text[start] == ord("a"), is_manager
        source, self.source = self.source, id_
        self._decorate(decorators)
        mark = len(self.journal)
        function.names = dict(self._type_parameters(node))
        if returned is not None:
            entry.flags |= keys.DECLARED
            entry.type = self._result(function, self.facts.inline(self.annotation(returned)))
        self._parameters(function, parameters, is_method, name.startswith("test") or bool(flags & keys.FIXTURE))
        if len(self.journal) > mark:
            self.undo(mark)
        self.source = source
        self._bind_definition(raw_name, namespace.members + published)
        enclosing = self.names.copy() if namespace.kind == "function" else self.closure
        self.frame.pending.append(partial(self._function_body, function, enclosing))

    def _override_site(self, id_: int, name: bytes, node: Node) -> None:
        if self.namespace.has_bases:
            self.sites += (kinds.OVERRIDES, id_, node.start_point[0] + 1, self.member(self.namespace.type, name))

    def _parameters(self, function: Function, node: Node, is_method: bool, takes_fixtures: bool) -> None:
        entry, names = function.entry, function.names
        wants_types = entry.flags & keys.OVERLOAD or entry.type is not None or self.namespace.is_generic
        parameters = []
        for child in node.named_children:
            kind = child.kind_id
            if kind in SEPARATORS:
                continue
            annotation = default = None
            value: Held = None
            if kind == IDENTIFIER:
                name = self.text[child.start_byte : child.end_byte]
            else:
                annotation, default = child.child_by_field_id(TYPE), child.child_by_field_id(VALUE)
                name = self.text_of(child if annotation is None and default is None else child.named_children[0])
                if default is not None and (given := self.read(default)) is not None and given > LAST_CONSTANT:
                    value = self.op("default", given)
                if annotation is not None:
                    value = self.annotation(annotation)
            is_variadic = name[:1] == b"*"
            if wants_types:
                type_ = None if annotation is None else self.facts.inline(value)
                parameters.append(Parameter(type_, default is not None, is_variadic))
            if is_variadic:
                value = self.op("of", "dict", None, value) if name[1:2] == b"*" else self.op("of", "Sequence", value)
                name = name.lstrip(b"* ")
            elif is_method and not entry.flags & keys.STATIC_METHOD:
                function.receiver = name
                is_class = entry.flags & keys.CLASS_METHOD
                value = self.namespace.type if is_class else self.namespace.instance
            elif annotation is not None:
                function.declared[name] = value
            elif takes_fixtures and default is None:
                value = self.op("fixture", name.decode("utf-8", "replace"))
                self.refer(value, child.start_point[0] + 1)
            is_method = False
            names[name] = value
        if wants_types:
            entry.parameters = tuple(parameters)

    def _function_body(self, function: Function, enclosing: Bindings | None, finally_bound: Bindings) -> None:
        outer = self.frame
        frame = self.frame = Frame(function.owner)
        frame.receiver, frame.declared = function.receiver, function.declared
        self.names, self.journal = function.names, []
        if enclosing is not None:
            known = {name: value for name, value in enclosing.items() if value != NONE or name not in finally_bound}
            self.names = finally_bound | known | function.names
            if not function.receiver and outer.receiver not in function.names and function.owner is outer.owner:
                frame.receiver = outer.receiver
        entry = function.entry
        self.namespace, self.source = function.namespace, entry.id
        self.block(function.body)
        if not entry.flags & keys.DECLARED:
            if frame.yields:
                yielded = self.op("of", "Iterator", self.either(frame.yields))
                function.is_async = False
                entry.type = self._result(function, self.facts.inline(yielded))
            elif frame.returns:
                entry.type = self._result(function, self._returned(self.either(frame.returns), function.owner))
        if frame.pending:
            self.finish_frame()
        self.frame = outer

    def finish_frame(self) -> None:
        names = self.names
        for read_body in self.frame.pending:
            read_body(names)

    def _returned(self, value: Held, owner: Namespace | None) -> Expr:
        """An inferred result. `self` and `cls()` are of the receiver's class, which may be a subclass."""
        if value is not None and owner is not None and self.frame.receiver:
            made = self.shared[value]
            if value == owner.instance or (isinstance(made, Call) and self._is_own_class(made.callee, owner)):
                return SELF
        return self.facts.inline(value)

    def _is_own_class(self, callee: Expr, owner: Namespace) -> bool:
        named = self.shared[callee] if isinstance(callee, int) else None
        return callee == owner.type or named == Member(owner.instance, "__class__")

    def _result(self, function: Function, returned: Expr) -> Expr:
        if function.is_manager:
            return Op("of", ("ContextManager", Op("element", (returned,))))
        return Op("coroutine", (returned,)) if function.is_async else returned

    def lambda_(self, node: Node) -> Held:
        parameters = node.child_by_field_id(PARAMETERS)
        names: Bindings = {}
        for child in self.parts(parameters) if parameters is not None else ():
            default = child.child_by_field_id(VALUE)
            name = self.text_of(child if default is None else child.named_children[0])
            names[name.lstrip(b"* ")] = self.read(default)
        mark = len(self.journal)
        self.bind_all(names)
        result = self.read(node.child_by_field_id(BODY))
        self.undo(mark)
        return self.op("of", "Callable", result)

    def class_definition(self, node: Node, decorators: Sequence[Node] = (), whole: Node = None) -> None:
        outer = self.namespace
        raw_name = self.text_of(node.child_by_field_id(NAME))
        name = raw_name.decode("utf-8", "replace")
        bases, body = node.child_by_field_id(grammar.SUPERCLASSES), node.child_by_field_id(BODY)
        bases_text = b"" if bases is None else self.text_of(bases)
        kind = "enum" if ENUM_BASE(bases_text) else "class"
        identity = outer.members + self._numbered(name, bool(self.flags))
        header = bases or node.child_by_field_id(grammar.TYPE_PARAMETERS) or node.child_by_field_id(NAME)
        id_ = self.facts.define(
            identity,
            kind,
            outer.qualifier,
            name,
            (whole or node).start_point[0] + 1,
            node.end_point[0] + 1,
            self.signature(node.start_byte, header.end_byte),
            self.docstring(body.start_byte, node.end_byte),
            self.flags,
        )
        namespace = Namespace(kind, identity + ".", f"{outer.qualifier}{name}.")
        namespace.type = self.op("class", outer.members + name, namespace.members)
        namespace.instance = self.op("instance", namespace.type)
        self.namespaces.append(namespace)
        entry = Entry(kind, id_, members=namespace.members)
        self.facts.publish(outer.members + name, entry)

        saved = self.source, self.names, self.journal, self.closure
        self.source = id_
        self._decorate(decorators)
        mark = len(self.journal)
        type_parameters = self._type_parameters(node)
        if bases is not None:
            entry.bases = self._bases(bases, namespace)
        generics = list(type_parameters) or self._generics(bases_text)
        entry.generics = tuple([generic.decode("utf-8", "replace") for generic in generics])
        namespace.has_bases, namespace.is_generic = bool(entry.bases), bool(generics)
        self.undo(mark)
        if outer.kind == "function":
            self.closure = self.names.copy()
        if type_parameters:
            self.closure = (self.closure or {}) | type_parameters
        self.namespace, self.names, self.journal = namespace, dict(self.closure or ()), []
        self.block(body)
        entry.data = namespace.fields or None
        self.namespace = outer
        self.source, self.names, self.journal, self.closure = saved
        self._bind_definition(raw_name, outer.members + name)

    def _bases(self, node: Node, namespace: Namespace) -> tuple[Expr, ...]:
        bases = []
        for base in self.parts(node):
            if base.kind_id == grammar.KEYWORD_ARGUMENT:
                value = self.read(base.child_by_field_id(VALUE))
                if self.text_of(base.child_by_field_id(NAME)) == b"metaclass":
                    self.facts.publish(namespace.members + keys.METACLASS, Entry("alias", 0, self.facts.inline(value)))
                continue
            value = self.read(base) if base.kind_id == grammar.CALL else self.type_expression(base)
            if value is not None:
                self.sites += (kinds.INHERITS, self.source, base.start_point[0] + 1, value)
            bases.append(self.facts.inline(value))
        return tuple(bases)

    def _generics(self, bases: bytes) -> list[bytes]:
        """A class's type parameters. Whether an imported name is one can only be told from how it looks."""
        if b"[" not in bases:
            return []
        if explicit := EXPLICIT_GENERICS(bases):
            return WORD.findall(explicit[1])
        words = dict.fromkeys(WORD.findall(bases.partition(b"[")[2]))
        return [word for word in words if word in self.type_variables or LIKE_TYPE_VARIABLE(word)]

    def _type_parameters(self, node: Node) -> Bindings:
        """Bind the parameters of `def name[T: Bound]` or `class Name[T]`."""
        parameters = node.child_by_field_id(grammar.TYPE_PARAMETERS)
        bindings: Bindings = {}
        for parameter in self.parts(parameters) if parameters is not None else ():
            name = self.text_of(parameter).partition(b":")[0].strip(b"* ")
            inner = self.parts(parameter)
            has_bound = inner and inner[0].type == "constrained_type"
            bound = self.type_expression(inner[0].named_children[-1]) if has_bound else None
            bindings[name] = self.op("variable", name.decode("utf-8", "replace"), bound)
            self.bind(name, bindings[name])
        return bindings

    def _decorate(self, decorators: Sequence[Node]) -> None:
        for decorator in decorators:
            text = self.text_of(decorator)
            if not is_dotted(text):
                self.read(decorator)
            elif not text.endswith((b".setter", b".deleter", b".getter")):
                head, _, name = text.rpartition(b".")
                callee = self.member(self.dotted(head, decorator), name) if head else self.read_quietly(decorator)
                if callee not in self.builtins:
                    self.called(callee, (None,), decorator.start_point[0] + 1)

    def _numbered(self, name: str, is_declaration: bool) -> str:
        """Tell apart the definitions of one name, as in the arms of an `if`. A declaration joins the next one."""
        definitions = self.namespace.definitions
        count = definitions.get(name, 0)
        definitions[name] = count if is_declaration else count + 1
        return f"{name}#{count}" if count else name

    def _bind_definition(self, name: bytes, key: str) -> None:
        if self.namespace is self.module:
            self.define_global(name)
        else:
            value = self.op("own", key)
            self.referable.add(value)
            self.bind(name, value)

    def docstring(self, start: int, end: int) -> str:
        opening = DOCSTRING(self.text, start, end)
        if opening is None:
            return ""
        closing = self.text.find(opening[1], opening.end(), end)
        text = self.text[opening.end() : min(closing, opening.end() + MAX_DOC_BYTES)].decode("utf-8", "replace")
        return "\n".join(map(str.strip, text.strip().split("\n")))


HANDLERS.add(Definitions.decorated_definition, "decorated_definition")
HANDLERS.add(Definitions.function_definition, "function_definition")
HANDLERS.add(Definitions.class_definition, "class_definition")
HANDLERS.add(Definitions.lambda_, "lambda")
