"""Reads functions: the header where it stands, and the body once the enclosing scope is known."""

from __future__ import annotations

import re
from collections.abc import Sequence
from functools import partial

from bearings.facts import kinds
from bearings.languages.old.expressions import Expr, Op
from bearings.languages.old.facts import Entry, Parameter
from bearings.languages.python import keys
from bearings.languages.python.cursor import BrokenError, is_string, unquoted
from bearings.languages.python.expressions import OPENINGS
from bearings.languages.python.imports import Imports
from bearings.languages.python.scopes import LAST_CONSTANT, NONE, Bindings, Frame, Held, Namespace
from bearings.languages.python.statements import COMPOUND
from bearings.languages.python.tokens import END

ESCAPE = re.compile(r"""\\(?:\n|([\\"']))""")
MAX_DOC = 2000  # The engine keeps 1,000 characters, which may be indented.
PROPERTY = re.compile(r"(?i:\w*property)|reify|lazy_?attr\w*|declared_attr|cached_attr\w*|getter").fullmatch
TEST_FILE = re.compile(r"(?:^|/)test[^/]*$|_test\.py$").search
ACCESSORS = ("setter", "deleter")
DECORATOR_FLAGS = {
    "overload": keys.OVERLOAD,
    "staticmethod": keys.STATIC_METHOD,
    "classmethod": keys.CLASS_METHOD,
    "classproperty": keys.CLASS_METHOD,
    "fixture": keys.FIXTURE,
}
IMPLICIT_CLASS_METHODS = frozenset({"__new__", "__init_subclass__", "__class_getitem__"})


class Function:
    """A function whose header has been read."""

    __slots__ = ("body", "entry", "frame", "indent", "is_async", "is_manager", "names", "namespace")

    def __init__(self, entry: Entry, namespace: Namespace, frame: Frame, indent: int) -> None:
        self.entry, self.namespace, self.frame, self.indent = entry, namespace, frame, indent
        self.names: Bindings = {}
        self.body = 0
        self.is_async = self.is_manager = False

    def set_result(self, returned: Expr) -> None:
        if self.is_manager:
            returned = Op("of", ("ContextManager", Op("element", (returned,))))
        elif self.is_async and not self.frame.yields:
            returned = Op("coroutine", (returned,))
        self.entry.type = returned


class Functions(Imports):
    def function(self, indent: int, decorators: Sequence[int] = ()) -> None:
        """The cursor is at `def`, and `decorators` are the positions of their `@`."""
        namespace, keyword = self.namespace, self.at
        start = keyword - (self.tokens[keyword - 1] == "async")
        self.at += 1
        name = published = self.identifier()
        is_method = namespace.kind in {"class", "enum"}
        kind = ("constructor" if name == "__init__" else "method") if is_method else "function"
        flags = keys.CLASS_METHOD if is_method and name in IMPLICIT_CLASS_METHODS else 0
        is_manager = False
        for decorator in decorators:
            word = self.tokens[decorator + 1].rpartition(".")[2]
            flags |= DECORATOR_FLAGS.get(word, 0)
            is_manager = is_manager or word.endswith("contextmanager")
            if is_method and word in ACCESSORS:
                kind, published = "property", f"{name}.{word}"
                self.facts.publish(keys.SETTABLE + name, Entry("settable"))
            elif is_method and PROPERTY(word):
                kind = "property"
        symbol_flags = kinds.DECLARATION if flags & keys.OVERLOAD else self.flags
        identity = self.identity(published, bool(symbol_flags))
        is_test = name.startswith("test")
        if namespace.is_test or flags & keys.FIXTURE or (is_test and TEST_FILE(self.facts.path)):
            symbol_flags |= kinds.TEST
        id_, colon = self.define_block(identity, kind, start, keyword, decorators, symbol_flags)
        entry = Entry(kind, id_, flags=flags)
        may_override = namespace.has_bases and published == name and kind != "constructor"
        if may_override and not flags & keys.OVERLOAD and (name[:2] != "__" or name[-2:] == "__"):  # Not private.
            self.sites += (kinds.OVERRIDES, id_, self.lines[keyword], self.member(namespace.type, name))

        inner = Namespace("function", identity + ".", f"{namespace.qualifier}{name}.")
        function = Function(entry, inner, Frame(namespace if is_method else self.frame.owner), indent)
        function.body, function.is_async, function.is_manager = colon, start < keyword, is_manager
        source, self.source = self.source, id_
        mark = len(self.journal)
        try:
            if decorators and (made := self.decorate(decorators)) is not None and kind != "property":
                entry.bases = (self.inliner.inline(made),)
            self.at = keyword + 2
            self._header(function, is_method, is_test or bool(flags & keys.FIXTURE))
        except BrokenError:
            self.mark_broken(start, colon)
        finally:
            self.source = source
        if len(self.journal) > mark:
            self.undo(mark)
        self.define(published, entry, start, identity)
        enclosing = self.closure_now() if namespace.kind == "function" else self.closure
        self.frame.pending.append(partial(self._function_body, function, enclosing))
        self.at = self.layout.ends[keyword]

    def _header(self, function: Function, is_method: bool, takes_fixtures: bool) -> None:
        tokens, entry = self.tokens, function.entry
        if tokens[self.at] == "[":
            function.names = self.type_parameters()
        self.expect("(")
        has_result = tokens[self.layout.ends[self.at - 1] + 1] == "->"
        is_typed = has_result or entry.flags & keys.OVERLOAD or self.namespace.is_generic
        has_receiver = is_method and not entry.flags & keys.STATIC_METHOD
        parameters = []
        more = not self.take(")")
        while more:
            stars = tokens[self.at] if tokens[self.at] in {"*", "**", "/"} else ""
            self.at += bool(stars)
            if not stars or tokens[self.at] not in ",)":
                name, is_annotated, value, has_default = self._parameter()
                if is_typed:
                    type_ = self.inliner.inline(value) if is_annotated else None
                    parameters.append(Parameter(type_, has_default, bool(stars)))
                if stars:
                    value = self.op("of", "dict", None, value) if stars == "**" else self.op("of", "Sequence", value)
                elif has_receiver:
                    function.frame.receiver = name
                    value = self.namespace.type if entry.flags & keys.CLASS_METHOD else self.namespace.instance
                elif is_annotated:
                    function.frame.declared[name] = value
                elif takes_fixtures and not has_default:
                    self.refer(value := self.op("fixture", name), self.lines[self.at - 1])
                function.names[name] = value
            has_receiver, more = False, self.more(")")
        entry.parameters = tuple(parameters)
        if self.take("->"):
            entry.flags |= keys.DECLARED
            function.set_result(self.inliner.inline(self.annotation()))
        self.expect(":")

    def _parameter(self) -> tuple[str, bool, Held, bool]:
        name = self.tokens[self.at]
        if name in OPENINGS:
            raise BrokenError
        self.at += 1
        if self.tokens[self.at] in ",)":
            return name, False, None, False
        is_annotated = self.take(":")
        value = self.annotation() if is_annotated else None
        if not self.take("="):
            return name, is_annotated, value, False
        default = self.expression()
        if not is_annotated and default is not None and default > LAST_CONSTANT:
            value = self.op("default", default)
        return name, is_annotated, value, True

    def _function_body(self, function: Function, enclosing: Bindings | None, finally_bound: Bindings) -> None:
        outer, frame, entry = self.frame, function.frame, function.entry
        self.frame, self.names, self.journal = frame, function.names, []
        if enclosing is not None:
            known = {name: value for name, value in enclosing.items() if value != NONE or name not in finally_bound}
            self.names = finally_bound | known | function.names
            if not frame.receiver and outer.receiver not in function.names and frame.owner is outer.owner:
                frame.receiver = outer.receiver
        self.namespace = function.namespace
        self.source = entry.id
        self.definition_body(function.body, function.indent)
        if not entry.flags & keys.DECLARED:
            if frame.yields:
                function.set_result(self.inliner.inline(self.op("of", "Iterator", self.either(frame.yields))))
            elif returns := frame.returns:
                function.set_result(self.inliner.inline(returns[0] if len(returns) == 1 else self.either(returns)))
        if frame.pending:
            self.finish_frame()
        self.frame = outer

    def finish_frame(self) -> None:
        names, pending = self.names, self.frame.pending
        self.frame.pending = []  # It refers back to the reader, and the workers collect no cycles.
        for read_body in pending:
            read_body(names)

    # What classes share with functions.

    def identity(self, name: str, is_declaration: bool) -> str:
        """Tell apart the definitions of one name, as in the arms of an `if`. A declaration joins the next one."""
        counts = self.namespace.counts
        count = counts.get(name, 0)
        counts[name] = count if is_declaration else count + 1
        return f"{self.namespace.members}{name}#{count}" if count else self.namespace.members + name

    def define_block(
        self, identity: str, kind: str, start: int, keyword: int, decorators: Sequence[int], flags: int
    ) -> tuple[int, int]:
        """Make a symbol of a `def` or `class`. Gives its id, and the position where its header ends."""
        tokens, lines = self.tokens, self.lines
        name, colon = tokens[keyword + 1], self.find(keyword + 2, (":",))
        first, last = lines[start], lines[self.layout.ends[keyword] - 1]
        signature = self.text_lines[first - 1].strip()
        if lines[colon] == first and signature[-1:] == ":" and "#" not in signature:
            signature = signature[:-1]
        else:
            signature = self.spelled(start, colon)
        body = b""
        if tokens[keyword] == "def" and not flags & kinds.TEST:
            body = "\n".join(self.text_lines[lines[colon + 2] - 1 : last]).encode()
        doc = self.docstring(colon + 1 + (tokens[colon + 1] == END))
        first = lines[decorators[0]] if decorators else first
        qualifier = self.namespace.qualifier
        return self.facts.define(identity, kind, qualifier, name, first, last, signature, doc, flags, body), colon

    def definition_body(self, colon: int, indent: int) -> None:
        """Read a body, even below a header that lacks its colon."""
        self.at = colon
        try:
            if self.take(END):
                self.block(indent)
            else:
                self.namespace.indent = self.layout.indents.get(colon + 2, 0)
                self.body(indent)
        except (BrokenError, RecursionError):
            self.mark_broken(colon, colon)

    def docstring(self, at: int) -> str:
        if not is_string(self.tokens[at]) or self.tokens[at + 1] != END:
            return ""
        text = unquoted(self.tokens[at])[:MAX_DOC]
        if "\\" in text and self.tokens[at][0] not in "rR":
            text = ESCAPE.sub(r"\1", text)
        text = text.strip()
        return "\n".join(map(str.strip, text.split("\n"))) if "\n" in text else text

    def type_parameters(self) -> Bindings:
        """Bind the parameters of `def name[T: Bound]` or `class Name[T]`."""
        bindings: Bindings = {}
        more = self.take("[")
        while more:
            self.at += self.tokens[self.at] in {"*", "**"}
            name = self.identifier()
            bindings[name] = self.op("variable", name, self.type_expression() if self.take(":") else None)
            self.bind(name, bindings[name])
            if self.take("="):
                self.type_expression()
            more = self.more("]")
        return bindings

    def decorate(self, decorators: Sequence[int]) -> Held:
        """A decorator is called by the definition that it stands on. Gives what the outermost makes of it."""
        made: Held = None
        for decorator in reversed(decorators):
            self.at = decorator + 1
            text, line = self.tokens[self.at], self.lines[self.at]
            head, _, name = text.rpartition(".")
            if self.tokens[self.at + 1] != END or text in OPENINGS:
                made = self.called(self.expression(), (None,), 0)
                self.expect(END)
            elif not head or name not in (*ACCESSORS, "getter"):
                base = self.names[head] if head in self.names else self.dotted(head, line) if head else None
                callee = self.member(base, name) if head else self.name(name)
                made = None if callee in self.builtins else self.called(callee, (None,), line)
        return made


COMPOUND["def"] = Functions.function
