"""Reads expressions: each method records the sites in what it reads, and gives its value."""

from __future__ import annotations

import re
from abc import abstractmethod
from collections.abc import Callable
from typing import Any

from bearings.facts.kinds import CALLS, REFERENCES
from bearings.languages.python.cursor import KEYWORDS, QUOTES, BrokenError, is_string, unquoted
from bearings.languages.python.scopes import (
    BOOL,
    BYTES,
    DICT,
    FLOAT,
    INT,
    LAST_CONSTANT,
    LIST,
    NONE,
    SET,
    STR,
    Held,
    Scopes,
)
from bearings.languages.python.tokens import END, FIELD

# How tightly operators bind. The arithmetic ones follow.
CONDITIONAL, OR, AND, NOT, COMPARISON = range(1, 6)
UNARY, AWAIT = 12, 14
ARITHMETIC = {
    "|": (6, "or"),
    "^": (7, "xor"),
    "&": (8, "and"),
    "<<": (9, "lshift"),
    ">>": (9, "rshift"),
    "+": (10, "add"),
    "-": (10, "sub"),
    "*": (11, "mul"),
    "/": (11, "truediv"),
    "//": (11, "floordiv"),
    "%": (11, "mod"),
    "@": (11, "matmul"),
    "**": (13, "pow"),
}
AUGMENTED = {symbol + "=": f"__i{name}__" for symbol, (_, name) in ARITHMETIC.items()}
COMPARISONS = ("<", ">", "==", "!=", "<=", ">=", "in", "is", "not")
ENDINGS = frozenset({",", ")", "]", "}", ":", END, "=", ";", "for", "async", "as", "else", "from", *AUGMENTED})

FIXED_RESULTS = {
    **dict.fromkeys(["isinstance", "issubclass", "hasattr", "callable", "bool", "any", "all"], BOOL),
    **dict.fromkeys(["len", "int", "id", "hash", "ord"], INT),
    **dict.fromkeys(["str", "repr", "chr", "format"], STR),
    "bytes": BYTES,
    "float": FLOAT,
}
EMPTY_RESULTS = {"list": LIST, "dict": DICT, "set": SET}
FIELDS = re.compile(r"\{\{|" + FIELD)


def _broken(reader: Expressions) -> Held:
    reader.at -= 1
    raise BrokenError


def _constant(value: Held) -> Callable[[Any], Held]:
    return lambda reader: value


OPENINGS: dict[str, Callable[[Any], Held]] = dict.fromkeys(
    [*KEYWORDS, *ENDINGS, *ARITHMETIC, *COMPARISONS, *"$?`!\\.", "->", ":="], _broken
)
"""By the token that an expression starts with, unless that is a name or literal. The cursor is past the token."""
OPENINGS |= {"None": _constant(NONE), "True": _constant(BOOL), "False": _constant(BOOL), "...": _constant(None)}
OPERATORS: dict[str, tuple[int, Callable[[Any, Held], Held]]] = {}
"""By a token that follows an operand: how tightly it binds, and its reader. The cursor is at the token."""
NAMED_CALLS: dict[str, Callable[[Any, Held, int], Held]] = {}
"""Readers of the calls that say more than their value, by the callee's name. The cursor is at the bracket."""


class Expressions(Scopes):
    def expression(self, binding: int = 0) -> Held:
        """Read up to an operator that binds no more tightly than this."""
        tokens, start, site_count = self.tokens, self.at, len(self.sites)
        token = tokens[start]
        self.at = start + 1
        if token in OPENINGS:
            value = OPENINGS[token](self)
        elif token[-1] in QUOTES:
            value = STR if token[0] in QUOTES and tokens[start + 1] in ENDINGS else self._strings(start)
        elif token < "A":
            value = self._number(token)
        elif tokens[start + 1] == "(":
            value = self._named_call(token, self.lines[start])
        elif token in self.names:
            value = self.names[token]
            if value in self.referable:
                self.refer(value, self.lines[start])
        elif "." in token:
            value = self.dotted(token, self.lines[start])
        else:
            value = self.globals.get(token) or self.global_name(token)
            if value in self.referable:
                self.sites += (REFERENCES, self.source, self.lines[start], value)
        while (token := tokens[self.at]) not in ENDINGS:
            if token in OPERATORS:
                tightness, read = OPERATORS[token]
                if tightness <= binding:
                    break
                value = read(self, value)
            elif token == "if" and binding < CONDITIONAL:
                value = self.conditional(value, start, site_count)
            elif token[0] == ".":
                value = self._attributes(value)
            elif token == ":=" and self.at == start + 1:
                del self.sites[site_count:]
                self.at += 1
                value = self.expression()
                self.bind(tokens[start], value)
            else:
                break
        return value

    @abstractmethod
    def conditional(self, chosen: Held, start: int, site_count: int) -> Held:
        """Read on from an `if`, given what stands before it: its value, its position and the sites before it."""

    # Names and calls.

    def dotted(self, text: str, line: int) -> Held:
        """The value of `a.b.c`, or of its `a`."""
        names = self.names
        head, _, name = text.rpartition(".")
        if not head:
            value = self.globals.get(name) or self.global_name(name)
            if name < "a" and value in self.referable:  # In lower case it is a module, which gets no such edge.
                self.sites += (REFERENCES, self.source, line, value)
            return value
        base = names[head] if head in names else self.dotted(head, line)
        if base is None:
            return None
        value = self.memo.get((base, name)) or self.member(base, name)
        owner = self.frame.owner
        is_own_field = owner is not None and base == owner.instance and name in owner.variables
        if base > LAST_CONSTANT and not (is_own_field and name not in owner.entries):  # type: ignore[union-attr]
            self.sites += (REFERENCES, self.source, line, value)
        return value

    def _named_call(self, text: str, line: int) -> Held:
        names = self.names
        head, _, name = text.rpartition(".")
        if text in names:
            callee = names[text]
        elif head:
            base = names[head] if head in names else self.dotted(head, line)
            callee = self.memo.get((base, name)) or self.member(base, name)
            if base is not None and NONE < base <= LAST_CONSTANT:
                return self._constant_method(head, base, name, callee)
        else:
            callee = self.globals.get(name) or self.global_name(name)
        if name in NAMED_CALLS:
            return NAMED_CALLS[name](self, callee, line)
        return self.call(callee, line)

    def call(self, callee: Held, line: int = 0) -> Held:
        line = line or self.lines[self.at]
        arguments = self.arguments()
        if callee in self.builtins:
            name = self.builtins[callee]
            if name in FIXED_RESULTS:
                return FIXED_RESULTS[name]
            return EMPTY_RESULTS[name] if not arguments and name in EMPTY_RESULTS else self.called(callee, arguments, 0)
        value = self.memo.get((callee, arguments)) or self.called(callee, arguments, 0)
        self.sites += (CALLS, self.source, line, value)
        return value

    def arguments(self) -> tuple[Held, ...]:
        """The values of the positional ones."""
        tokens, at = self.tokens, self.at + 1
        if tokens[at] == ")":
            self.at = at + 1
            return ()
        if at - 1 in self.layout.loops:
            self.at = at
            return (OPENINGS["("](self),)
        values = []
        while True:
            if tokens[at + 1] == "=" or tokens[at] == "**":
                self.at = at + 1 if tokens[at] == "**" else at + 2
                self.expression()
            else:
                self.at = at
                values.append(self.expression())
            at = self.at
            if tokens[at] == ",":
                at += 1
            elif tokens[at] != ")":
                raise BrokenError
            if tokens[at] == ")":
                self.at = at + 1
                return tuple(values)

    def _constant_method(self, receiver: str, base: int, name: str, callee: int) -> Held:
        """A list or set that began empty holds what is put into it."""
        arguments = self.arguments()
        if base in (LIST, SET) and name in {"append", "add"} and arguments and arguments[0] is not None:
            self.bind(receiver, self.op("of", "list", self.either([arguments[0], None])))
        return self.called(callee, arguments, 0)

    def _super(self, callee: Held, line: int) -> Held:
        if self.frame.owner is None or self.tokens[self.at + 1] != ")" or self.tokens[self.at - 1] != "super":
            return self.call(callee, line)
        self.at += 2
        return self.op("super", self.frame.owner.type)

    def _attributes(self, value: Held) -> Held:
        """`.a.b` after anything but a name."""
        text = self.tokens[self.at]
        self.at += 1
        if text == ".":
            text += self.tokens[self.at]
            if text[1:] in OPENINGS:
                raise BrokenError
            self.at += 1
        line = self.lines[self.at - 1]
        names = text[1:].split(".")
        called = names.pop() if self.tokens[self.at] == "(" else ""
        for name in names:
            if value is not None:
                self.refer(value := self.member(value, name), line)
        if not called:
            return value
        if value == STR:
            return self.called(self.member(value, called), self.arguments(), 0)
        return self.call(self.member(value, called), line)

    # Operators.

    def _subscript(self, base: Held) -> Held:
        start = self.at
        is_slice = self.indexes()
        if base is None:
            return None
        inside = self.tokens[start + 1 : min(self.at - 1, start + 4)]
        index = ":" if is_slice else ""
        if len(inside) == 1 and is_string(inside[0]):
            index = unquoted(inside[0])
        elif (len(inside) == 1 and inside[0].isdecimal()) or inside == ["-", "1"]:
            index = "".join(inside)
        return self.implicit("item", base, self.lines[start], index)

    def indexes(self) -> bool:
        """Read what is in square brackets, and say whether it is a slice."""
        tokens, is_slice = self.tokens, False
        self.at += 1
        while (token := tokens[self.at]) != "]":
            if token in ",:":
                is_slice = is_slice or token == ":"
                self.at += 1
            else:
                self.expression()
                if tokens[self.at] not in ",:]":
                    raise BrokenError
        self.at += 1
        return is_slice

    def _arithmetic(self, left: Held) -> Held:
        at = self.at
        tightness, name = ARITHMETIC[self.tokens[at]]
        self.at += 1
        return self.operated(left, f"__{name}__", self.expression(tightness), self.lines[at])

    def operated(self, left: Held, method: str, right: Held, line: int) -> Held:
        if left is None or left == STR or (left == right and left <= LAST_CONSTANT):
            return left
        return self.implicit("operator", left, line, method, right)

    def _comparison(self, left: Held) -> Held:
        at = self.at
        token = self.tokens[at]
        self.at += 2 if token == "not" or (token == "is" and self.tokens[at + 1] == "not") else 1
        if token == "not" and self.tokens[at + 1] != "in":
            self.at = at
            raise BrokenError
        right = self.expression(COMPARISON)
        if token in {"in", "not"} and right is not None and right > LAST_CONSTANT:
            self.implicit("operator", right, self.lines[at], "__contains__", None)
        return BOOL

    def _unary(self) -> Held:
        at = self.at - 1
        value = self.expression(UNARY)
        if value is None or value <= LAST_CONSTANT:
            return value
        method = {"-": "__neg__", "+": "__pos__", "~": "__invert__"}[self.tokens[at]]
        return self.implicit("operator", value, self.lines[at], method, None)

    def _await(self) -> Held:
        value = self.expression(AWAIT)
        return None if value is None else self.op("await", value)

    def _starred(self) -> Held:
        self.expression()
        return None

    def _lambda(self) -> Held:
        parameters: dict[str, Held] = {}
        while not self.take(":"):
            if self.tokens[self.at] in {"*", "**", "/", ","}:
                self.at += 1
            else:
                name = self.identifier()
                parameters[name] = self.expression() if self.take("=") else None
        mark = len(self.journal)
        self.bind_all(parameters)
        result = self.expression()
        self.undo(mark)
        return self.op("of", "Callable", result)

    # Literals.

    def _number(self, token: str) -> Held:
        if token[0] in QUOTES or not token.lstrip(".")[:1].isdigit():
            raise BrokenError
        return FLOAT if "." in token else INT

    def _strings(self, at: int) -> Held:
        """Strings side by side, and the code in those that are formatted."""
        tokens, value = self.tokens, STR
        while (token := tokens[at])[-1] in QUOTES:
            if token[0] not in QUOTES:
                prefix = token[:2].lower() if token[1] not in QUOTES else token[0].lower()
                if "b" in prefix:
                    value = BYTES
                elif "f" in prefix or "t" in prefix:
                    self._fields(token, self.lines[at])
            at += 1
        self.at = at
        return value

    def _fields(self, text: str, line: int) -> None:
        passed = 0
        for field in FIELDS.finditer(text):
            code = field[0][1:-1]
            if "(" in code or "." in code:
                line += text.count("\n", passed, field.start())
                passed = field.start()
                self.read_quoted(code, line, self.expression)
                if ":" in code and "{" in (format_ := code.rpartition(":")[2]):
                    self._fields(format_, line)


POSTFIX = AWAIT + 1
OPENINGS |= dict.fromkeys("-+~", Expressions._unary)
OPENINGS |= {"await": Expressions._await, "*": Expressions._starred, "lambda": Expressions._lambda}
OPERATORS |= {symbol: (tightness, Expressions._arithmetic) for symbol, (tightness, _) in ARITHMETIC.items()}
OPERATORS |= dict.fromkeys(COMPARISONS, (COMPARISON, Expressions._comparison))
OPERATORS |= {"(": (POSTFIX, Expressions.call), "[": (POSTFIX, Expressions._subscript)}
NAMED_CALLS["super"] = Expressions._super
