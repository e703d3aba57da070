"""Finds the code in a macro's arguments. The grammar leaves those as tokens, so they are parsed again."""

from __future__ import annotations

import re
from collections.abc import Iterator
from contextlib import contextmanager

from tree_sitter import Node

from bearings.facts.kinds import CALLS
from bearings.languages.old.expressions import Call, Expr, Op, outside
from bearings.languages.old.facts import Facts
from bearings.languages.rust.extract import grammar
from bearings.languages.rust.extract.bodies import BodyReader
from bearings.languages.rust.extract.grammar import source_of, squeezed

MAX_MACRO_DEPTH = 16  # Each level parses its text again; people nest fewer than ten.

# Their arguments are not code that runs here.
QUOTING_MACROS = frozenset(
    {"quote", "quote_spanned", "parse_quote", "parse_quote_spanned", "stringify", "cfg", "Token", "include_str"}
)
# Their result has the type of an argument, or is made of it.
TRANSPARENT_MACROS = frozenset({"vec", "dbg", "pin", "try", "ready"})
SEPARATORS = frozenset({",", ";", "=>", ":", "=", "%", "#", "@", "->"})
GROUPS = frozenset({"token_tree", "token_repetition"})

_STRINGS = re.compile(rb'"(?:[^"\\]|\\.)*+"', re.DOTALL)
_REPETITION = re.compile(rb"\$\(((?:[^()]|\([^()]*+\))*+)\)[,;]?[*+?]")
_MAY_CALL = re.compile(rb"[\w>]\s*\(|\w!|::[a-z]|\w\s*\{")


class MacroReader(BodyReader):
    def __init__(self, facts: Facts) -> None:
        super().__init__(facts)
        self.parser = grammar.new_parser()
        self.in_template = False
        self.depth = 0
        self.readers["macro_invocation"] = self.invocation

    def invocation(self, node: Node) -> Expr:
        children = node.children
        path, tokens = squeezed(children[0]).replace("$crate", "crate"), children[-1]
        name = path.rpartition(":")[2]
        callee = self.macro_site(node, path)
        if name in QUOTING_MACROS:
            return None
        inner = source_of(tokens)[1:-1]
        first = self.locals.get(inner)
        if name in TRANSPARENT_MACROS or may_call(inner):
            first = self._matches(tokens) if name == "matches" else self.read_tokens(tokens, inner)
        if name == "vec":
            return self.share(outside("Vec", first)) if inner.strip() else self.opened(outside("Vec", None))
        if name == "format":
            return self.share(outside("String"))
        if name in TRANSPARENT_MACROS:
            return first if name in ("dbg", "pin") else self.share(Op("?", (first,)))
        return None if first is None else self.share(Op("expansion", (callee, first)))

    def macro_site(self, node: Node, path: str) -> int:
        callee = self.share(Op("macro", (self.context.scope, path)))
        self.site(CALLS, node, Call(callee))
        return callee

    def read_tokens(self, tokens: Node, inner: bytes) -> Expr:
        """Read a group of tokens as a list of expressions, as statements, or piece by piece. Gives the first value."""
        forms = [(b"[", b"];"), (b"{", b"}")]
        # The likelier one goes first, since the parser is slow on mistakes.
        for opening, closing in reversed(forms) if b";\n" in inner else forms:
            with self.parsed(tokens, opening + inner + closing) as root:
                if root is None:
                    return None
                if not root.has_error:
                    code = root.children[0].children[0]
                    values = self.values(code) if code.type == "array_expression" else [self.value(code)]
                    return values[0] if values else None
        self._read_pieces(tokens)
        return None

    def read_template(self, tokens: Node, inner: bytes) -> None:
        """Read what a macro expands to, for its calls. The items in it exist only where it is used."""
        outer = self.locals, self.shadowed, self.context, self.in_template
        self.locals, self.shadowed, self.in_template = {}, [], True
        self.context = self.context.changed(self_type=None)
        self.read_tokens(tokens, without_repetitions(inner))
        self.locals, self.shadowed, self.context, self.in_template = outer

    @contextmanager
    def parsed(self, start: Node, text: bytes) -> Iterator[Node | None]:
        """The tree of a text that starts on the line of a node. None where macros nest too deeply."""
        outer = self.first_line
        self.first_line += start.start_point[0]
        self.depth += 1
        try:
            if self.depth > MAX_MACRO_DEPTH:
                self.facts.unparsed.append((self.first_line, self.first_line + text.count(b"\n")))
                yield None
            else:
                yield self.parser.parse(text).root_node
        finally:
            self.first_line = outer
            self.depth -= 1

    def _matches(self, tokens: Node) -> Expr:
        """The second argument of `matches!` is a pattern, in which `Some(x)` is no call."""
        comma = next((token for token in tokens.children if token.type == ","), None)
        if comma is not None:
            text, split = source_of(tokens), comma.start_byte - tokens.start_byte
            subject, pattern = text[1:split], text[split + 1 : -1].rstrip().removesuffix(b",")
            with self.parsed(tokens, b"match (%b) {%b\n=> ()}" % (subject, pattern)) as root:
                self.value(root)
        return None

    def _read_pieces(self, group: Node) -> None:
        """For a macro with a syntax of its own: each run of tokens between separators may be an expression."""
        text, offset = source_of(group), group.start_byte
        children = group.children
        runs: list[list[Node]] = [[]]
        for token in children[1:-1] if group.type == "token_tree" else children[2:-2]:
            if token.type in SEPARATORS:
                runs.append([])
            elif runs[-1] or token.type not in ("?", ")", "let", "mut"):
                runs[-1].append(token)
        for run in filter(None, runs):
            piece = text[run[0].start_byte - offset : run[-1].end_byte - offset]
            if not may_call(piece):
                continue
            with self.parsed(run[0], b"{%b\n}" % piece) as root:
                if root is None:
                    continue
                if not root.has_error:
                    self.value(root)
                    continue
            self.depth += 1
            for token in run:
                if token.type in GROUPS:
                    self._read_pieces(token)
            self.depth -= 1


def without_repetitions(template: bytes) -> bytes:
    """`$(..),*` as if it were written once."""
    return _REPETITION.sub(rb"\1", template)


def may_call(code: bytes) -> bool:
    if _MAY_CALL.search(code) is None:
        return False
    # A quote within a character or raw string would be taken for the start of a string.
    if b'"' not in code or b"'\"" in code or b"\"'" in code or b'r"' in code or b'#"' in code:
        return True
    return _MAY_CALL.search(_STRINGS.sub(b"", code)) is not None
