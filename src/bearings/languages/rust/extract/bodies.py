"""Reads statements and expressions: reports their calls, and gives each the expression of its value."""

from __future__ import annotations

import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence

from tree_sitter import Node

from bearings.facts.kinds import CALLS, INSTANTIATES, REFERENCES
from bearings.languages.old.expressions import Call, Expr, Op, outside
from bearings.languages.old.facts import Facts
from bearings.languages.rust import keys
from bearings.languages.rust.extract import grammar
from bearings.languages.rust.extract.grammar import first_of, name_of, parts_of, source_of
from bearings.languages.rust.extract.patterns import PatternReader
from bearings.languages.rust.extract.types import future_of

MAX_BRANCHES = 4  # All branches have one type; several are kept only since each may tell a part of it.
MIN_TABLE_BYTES = 200  # A shorter array is read sooner than it is checked for being plain data.

ITEMS = frozenset(
    f"{kind}_item"
    for kind in ("function", "function_signature", "struct", "union", "enum", "impl", "trait", "type", "mod")
) | {"const_item", "static_item", "foreign_mod_item", "use_declaration", "extern_crate_declaration", "macro_definition"}
CALLEE_PATHS = frozenset({"identifier", "scoped_identifier", "generic_function"})
IGNORED = ("line_comment", "block_comment", "attribute_item", "inner_attribute_item", "label", "metavariable")
# Functions whose result has the type, or the type arguments, that its use asks for.
INFERRED_METHODS = frozenset({"into", "collect", "parse", "sum", "product", "try_into", "unzip"})
INFERRED_FUNCTIONS = frozenset({"default", "from", "from_iter", "with_capacity"})
CONVERSIONS = {"into": "from", "try_into": "try_from", "parse": "from_str"}
COMPARISONS = frozenset({"eq", "partial_cmp"})
FILLING_METHODS = frozenset({"push", "push_back", "push_front", "insert", "extend"})

_PLAIN_DATA = re.compile(rb"""(?:0x[0-9a-f_]++|[^a-z"']|"(?:[^"\\]|\\.)*+"|'(?:[^'\\]|\\.)++')*+""", re.DOTALL)
_NUMBER_SUFFIX = re.compile(rb"[ui](?:8|16|32|64|128|size)$|(?<![a-fA-Fx])f(?:32|64)$")


class BodyReader(PatternReader, ABC):
    def __init__(self, facts: Facts) -> None:
        super().__init__(facts)
        self.source = facts.file_id
        """The symbol that makes the calls being read."""
        self.result: Expr = None
        self.first_line = 1
        """Of the tree being read, which is not the file's where a macro's arguments were parsed again."""
        self._text = self.share(Op("&", (outside("str"),)))
        self._bytes = self.share(Op("&", (outside("[]", outside("u8")),)))
        self._bool = self.share(outside("bool"))
        self._integer = self.share(outside("{integer}"))
        self._float = self.share(outside("{float}"))
        character = self.share(outside("char"))
        self._primitives = {None, self._text, self._bytes, self._bool, self._integer, self._float, character}
        self.readers: dict[str, Callable[[Node], Expr]] = {
            **dict.fromkeys(("call_expression", "field_expression", "try_expression", "await_expression"), self._chain),
            **dict.fromkeys(("binary_expression", "compound_assignment_expr"), self._binary),
            **dict.fromkeys(("string_literal", "raw_string_literal"), self._string),
            **dict.fromkeys(("integer_literal", "float_literal"), self._number),
            **dict.fromkeys(("scoped_identifier", "generic_function"), self._path),
            **dict.fromkeys(("parenthesized_expression", "unsafe_block", "const_block", "else_clause"), self._last),
            **dict.fromkeys((*IGNORED, *ITEMS, "token_tree"), lambda node: None),
            "identifier": self._identifier,
            "self": lambda node: self.locals.get(b"self"),
            "boolean_literal": lambda node: self._bool,
            "char_literal": lambda node: character if source_of(node)[:1] == b"'" else self.share(outside("u8")),
            "block": self._block,
            "async_block": lambda node: self.share(future_of(self._last(node))),
            "let_declaration": self._let,
            "let_condition": self._let,
            "if_expression": self._if,
            "match_expression": self._match,
            "while_expression": self._while,
            "for_expression": self._for,
            "closure_expression": self._closure,
            "return_expression": self._return,
            "assignment_expression": self._assignment,
            "reference_expression": self._reference,
            "unary_expression": self._unary,
            "index_expression": self._index,
            "type_cast_expression": self._cast,
            "struct_expression": self._struct,
            "tuple_expression": lambda node: self.share(Op("tuple", tuple(self.values(node)))),
            "array_expression": self._array,
            "range_expression": self._range,
        }

    @abstractmethod
    def read_local_items(self, statements: Sequence[Node]) -> None:
        """Read the items among a block's statements, and make their scope the current one."""

    def value(self, node: Node | None) -> Expr:
        """Read a node. Gives a shared expression, or None."""
        if node is None:
            return None
        reader = self.readers.get(node.type)
        if reader is not None:
            return reader(node)
        for child in node.named_children:
            self.value(child)
        return None

    def values(self, node: Node) -> list[Expr]:
        return [self.value(part) for part in node.named_children if not part.is_extra]

    def site(self, kind: int, node: Node, expression: Expr) -> int:
        return self.facts.site(kind, self.source, node.start_point[0] + self.first_line, expression)

    def any_of(self, options: list[Expr]) -> Expr:
        known = [option for option in dict.fromkeys(options) if option is not None][:MAX_BRANCHES]
        if len(known) < 2:
            return known[0] if known else None
        merged = self.share(Op("merge", tuple(known)))
        if inferred := [index for option in known for index in self.open.get(option, ())]:
            self.open[merged] = tuple(inferred[:MAX_BRANCHES])
        return merged

    # Calls.

    def _chain(self, node: Node) -> Expr:
        """`a.b().c?.await`, without recursion, since builder chains can be very long."""
        links: list[tuple[str, Node, Node | None, Node | None]] = []
        while True:
            kind = node.type
            if kind == "call_expression":
                callee = function = first_of(node)
                type_arguments, form = None, function.type
                if form == "generic_function":
                    function, type_arguments = first_of(callee), callee.child_by_field_id(grammar.TYPE_ARGUMENTS)
                    form = function.type
                if form != "field_expression":
                    value = self._call(callee, function, node.child_by_field_id(grammar.ARGUMENTS))
                    break
                links.append((kind, function, node.child_by_field_id(grammar.ARGUMENTS), type_arguments))
                node = first_of(function)
            elif kind == "field_expression" or kind == "try_expression" or kind == "await_expression":
                links.append((kind, node, None, None))
                node = first_of(node)
            else:
                value = self.value(node)
                break
        for kind, link, arguments, type_arguments in reversed(links):
            if kind == "call_expression":
                value = self._method_call(value, link, arguments, type_arguments)
            elif value is None:
                continue
            elif kind == "field_expression":
                value = self.share(Op("field", (value, name_of(link.child_by_field_id(grammar.FIELD)))))
            else:
                value = self.share(Op("?" if kind == "try_expression" else "await", (value,)))
        return value

    def _method_call(self, receiver: Expr, function: Node, arguments: Node | None, types: Node | None) -> Expr:
        token = function.child_by_field_id(grammar.FIELD) or function
        name = name_of(token)
        callee = Op("method", (receiver, name, self.place()))
        if types is not None:
            callee = Op("apply", (callee, *self.types(types)))
        index = self.share(callee)
        values = self._arguments(index, arguments)
        if name in FILLING_METHODS and receiver in self.open:
            self.expect(receiver, Op("filled", (receiver, name, *values)))
        call = self.site(CALLS, token, Call(index, values))
        if name not in INFERRED_METHODS:
            return call
        result = self.opened(call)
        if name in CONVERSIONS:
            self.site(CALLS, token, Call(Op("conversion", (result, CONVERSIONS[name])), (receiver,)))
        return result

    def _call(self, callee: Node, function: Node, arguments: Node | None) -> Expr:
        if function.type not in CALLEE_PATHS or (function.text or b"") in self.locals:
            return self._call_value(self.value(callee), arguments)
        index = self.value_path(callee)
        token = function.child_by_field_id(grammar.NAME)
        if token is None:
            return self.site(CALLS, function, Call(index, self._arguments(index, arguments)))
        name = name_of(token)
        values = self._arguments(index, arguments)
        if name not in INFERRED_FUNCTIONS and (name != "new" or values):
            return self.site(CALLS, token, Call(index, values))
        # Which `default` or `from` is meant follows from where its result goes.
        result = self.opened(None)
        call = self.site(CALLS, token, Call(Op("returning", (index, result)), values))
        self.facts.shared[result] = Op("inferred", (str(result), call))
        return result

    def _call_value(self, function: Expr, arguments: Node | None) -> Expr:
        values = self._arguments(function, arguments)
        for parameter, value in zip(self.closures.get(function, ()), values, strict=False):
            self.expect(parameter, value)
        return self.share(Op("invoke", (function, *values)))

    def _arguments(self, callee: Expr, node: Node | None) -> tuple[Expr, ...]:
        values: list[Expr] = []
        for argument in node.named_children if node is not None else ():
            kind = argument.type
            if kind == "closure_expression":
                values.append(self._closure(argument, self.share(Op("parameter", (callee, *values)))))
            elif kind not in IGNORED or kind == "metavariable":
                value = self.value(argument)
                if value in self.open:
                    self.expect(value, Op("parameter", (callee, *[None] * len(values))))
                values.append(value)
        return tuple(values)

    def _closure(self, node: Node, expected: Expr = None) -> Expr:
        mark, outer_result = len(self.shadowed), self.result
        listed = node.child_by_field_id(grammar.PARAMETERS)
        parameters: list[Expr] = []
        for parameter in listed.children if listed is not None else ():
            kind = parameter.type
            if kind == "parameter":
                value: Expr = self.share(self.type(parameter.child_by_field_id(grammar.TYPE)))
                self.bind(parameter.child_by_field_id(grammar.PATTERN), value)
            elif kind in ("|", ",") or kind in IGNORED:
                continue
            else:
                position = str(len(parameters))
                value = self.opened(None) if expected is None else self.share(Op("input", (expected, position)))
                self.bind(parameter, value)
            parameters.append(value)
        declared = self.result = self.type(node.child_by_field_id(grammar.RETURN_TYPE))
        result = self.value(node.child_by_field_id(grammar.BODY))
        self.result = outer_result
        self.leave(mark)
        closure = self.share(Op("closure", (result if declared is None else declared,)))
        if expected is None and parameters:
            closure = self.opened(closure)
            self.closures[closure] = tuple(parameters)
        return closure

    def _operator(self, node: Node, method: str, *operands: Expr) -> Expr:
        if self._primitives.issuperset(operands):
            return operands[0]
        call = self.site(CALLS, node, Call(Op("operator", (operands[0], method)), operands[1:]))
        return None if method in COMPARISONS else self.share(Op("operation", (call,)))

    # Statements and control flow.

    def _block(self, node: Node) -> Expr:
        statements = node.named_children
        kinds = [statement.type for statement in statements]
        mark, context = len(self.shadowed), self.context
        if not ITEMS.isdisjoint(kinds):
            self.read_local_items(statements)
        value = None
        for kind, statement in zip(kinds, statements, strict=True):
            if kind == "expression_statement":
                value = self.value(first_of(statement))
                if statement.child_count > 1:
                    value = None
            elif kind not in IGNORED:
                value = self.value(statement)
        self.leave(mark)
        self.context = context
        return value

    def _last(self, node: Node) -> Expr:
        values = self.values(node)
        return values[-1] if values else None

    def _let(self, node: Node) -> Expr:
        initial = node.child_by_field_id(grammar.VALUE)
        value = self.value(initial)
        if written := node.child_by_field_id(grammar.TYPE):
            declared = self.share(self.type(written))
            self.expect(value, declared)
            value = self.share(Op("merge", (declared, value))) if b"_" in source_of(written) else declared
        elif initial is None:
            value = self.opened(None)
        self.value(node.child_by_field_id(grammar.ALTERNATIVE))
        self.bind(node.child_by_field_id(grammar.PATTERN), value)
        return None

    def _if(self, first: Node) -> Expr:
        options: list[Expr] = []
        node: Node | None = first
        while node is not None and node.type == "if_expression":
            mark = len(self.shadowed)
            self.value(node.child_by_field_id(grammar.CONDITION))
            options.append(self.value(node.child_by_field_id(grammar.CONSEQUENCE)))
            self.leave(mark)
            otherwise = node.child_by_field_id(grammar.ALTERNATIVE)
            node = otherwise.children[-1] if otherwise is not None else None
        return None if node is None else self.any_of([*options, self.value(node)])

    def _match(self, node: Node) -> Expr:
        subject = self.value(node.child_by_field_id(grammar.VALUE))
        options: list[Expr] = []
        for arm in parts_of(node.child_by_field_id(grammar.BODY)):
            mark = len(self.shadowed)
            if pattern := arm.child_by_field_id(grammar.PATTERN):
                self.bind(pattern.child(0) if pattern.child_count else None, subject)
                self.value(pattern.child_by_field_id(grammar.CONDITION))
                options.append(self.value(arm.child_by_field_id(grammar.VALUE)))
            else:
                self.value(arm)
            self.leave(mark)
        return self.any_of(options)

    def _while(self, node: Node) -> Expr:
        mark = len(self.shadowed)
        self.values(node)
        self.leave(mark)
        return None

    def _for(self, node: Node) -> Expr:
        mark = len(self.shadowed)
        items = self.value(node.child_by_field_id(grammar.VALUE))
        self.bind(node.child_by_field_id(grammar.PATTERN), Op("item", (items,)))
        self.value(node.child_by_field_id(grammar.BODY))
        self.leave(mark)
        return None

    def _return(self, node: Node) -> Expr:
        self.expect(self._last(node), self.result)
        return None

    def _assignment(self, node: Node) -> Expr:
        left = node.child_by_field_id(grammar.LEFT)
        # In a macro's arguments, `name = value` only names the value.
        is_label = left is not None and left.type == "identifier" and source_of(left) not in self.locals
        target = None if is_label and left and source_of(left).islower() else self.value(left)
        value = self.value(node.child_by_field_id(grammar.RIGHT))
        self.expect(value, target)
        self.expect(target, value)
        return None

    # Operands.

    def _identifier(self, node: Node) -> Expr:
        name = node.text or b""
        if name in self.locals:
            return self.locals[name]
        return self.opened(outside("Option", None)) if name == b"None" else self._path(node)

    def _path(self, node: Node) -> Expr:
        path = self.value_path(node)
        return path if source_of(node)[-2:].isupper() else self.site(REFERENCES, node, path)

    def _string(self, node: Node) -> Expr:
        return self._bytes if source_of(node)[:1] == b"b" else self._text

    def _number(self, node: Node) -> Expr:
        text = node.text or b""
        if text.isdigit():
            return self._integer
        if suffix := _NUMBER_SUFFIX.search(text):
            return self.share(outside(suffix[0].decode()))
        return self._float if node.type == "float_literal" else self._integer

    def _binary(self, node: Node) -> Expr:
        links = [node]
        while (node := first_of(node)).type == "binary_expression":
            links.append(node)
        value = self.value(node)
        for link in reversed(links):
            right = self.value(link.child_by_field_id(grammar.RIGHT))
            token = link.child_by_field_id(grammar.OPERATOR) or link
            method = keys.OPERATOR_METHODS.get(token.type)
            if method is not None:
                value = self._operator(token, method, value, right)
            if method is None or method in COMPARISONS:
                value = self._bool
        return value

    def _unary(self, node: Node) -> Expr:
        children = node.children
        sign, value = children[0].type, self.value(children[-1])
        if sign == "*":
            return value if value is None else self.share(Op("*", (value,)))
        return self._operator(node, "neg" if sign == "-" else "not", value)

    def _reference(self, node: Node) -> Expr:
        children = node.children
        value = self.value(children[-1])
        if value is None:
            return None
        borrowed = self.share(Op("&mut" if len(children) > 2 else "&", (value,)))
        if value in self.open:
            self.open[borrowed] = self.open[value]
            self.closures[borrowed] = self.closures.get(value, ())
        return borrowed

    def _index(self, node: Node) -> Expr:
        values = self.values(node)
        if not values or values[0] is None:
            return None
        return self._operator(node, "index", values[0], values[-1])

    def _range(self, node: Node) -> Expr:
        children = node.children
        is_inclusive = any(child.type == "..=" for child in children)
        name = "RangeInclusive" if is_inclusive else "RangeFrom" if children[-1].type == ".." else "Range"
        return self.share(outside(name, self.any_of(self.values(node))))

    def _cast(self, node: Node) -> Expr:
        self.value(node.child_by_field_id(grammar.VALUE))
        return self.share(self.type(node.child_by_field_id(grammar.TYPE)))

    def _array(self, node: Node) -> Expr:
        if node.end_byte - node.start_byte > MIN_TABLE_BYTES and _PLAIN_DATA.fullmatch(source_of(node)):
            values = [self.value(node.named_child(0))] if node.named_child_count else []
        else:
            values = self.values(node)
        return self.share(Op("array", (values[0] if values else None,)))

    def _struct(self, node: Node) -> Expr:
        path = first_of(node)
        constructor = self.site(INSTANTIATES, path, self.value_path(path))
        fields: list[Expr] = []
        for initializer in parts_of(node.child_by_field_id(grammar.BODY)):
            if initializer.type == "base_field_initializer":
                self.expect(self._last(initializer), Op("struct", (constructor,)))
                continue
            written = initializer.child_by_field_id(grammar.VALUE)
            value = self.value(written) if written else self._last(initializer)
            name = name_of(initializer.child_by_field_id(grammar.FIELD) or initializer)
            if value in self.open:
                self.expect(value, Op("part", (None, constructor, name)))
            elif value is not None:
                fields += (name, value)
        return self.share(Op("struct", (constructor, *fields)))
