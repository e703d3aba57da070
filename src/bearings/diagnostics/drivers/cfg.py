"""Rust's conditional compilation: which lines stand under which `cfg`, and whether it holds."""

import bisect
import re
from collections.abc import Collection, Iterator, Mapping
from typing import NamedTuple

MAX_DEPTH = 30  # Of a condition, and of the gates around a line. Real ones nest three or four deep.

_TOKEN = re.compile(
    r"""//[^\n]*|/\*.*?\*/|b?r(\#*)".*?"\1|"(?:\\.|[^"\\])*"|'(?:\\[^'\n]+|\\'|[^'\\])'|\w+|=>|\S""", re.DOTALL
)
_CLOSERS = {"(": ")", "[": "]", "{": "}"}
# What these start may hold commas outside any bracket, between generic arguments.
_ITEM_WORDS = ("fn", "impl", "struct", "enum", "union", "trait", "type", "const", "static", "let")


class Condition(NamedTuple):
    """`all`, `any` or `not` of some parts, or else one option as rustc prints it, such as `feature="std"`."""

    name: str
    parts: tuple["Condition", ...] | None = None

    def holds(self, options: Collection[str]) -> bool:
        if self.parts is None:
            return self.name == "true" or self.name in options
        if self.name == "any":
            return any(part.holds(options) for part in self.parts)
        return all(part.holds(options) for part in self.parts) != (self.name == "not")

    def features(self) -> list[str]:
        """Those whose presence can make it hold."""
        if self.parts is None:
            return re.findall(r'^feature="(.*)"$', self.name)
        return [] if self.name == "not" else [name for part in self.parts for name in part.features()]

    def __str__(self) -> str:
        if self.parts is None:
            return self.name.replace("=", " = ", 1)
        return f"{self.name}({', '.join(map(str, self.parts))})"


class Gate(NamedTuple):
    first: int
    last: int
    condition: Condition
    """Its own, and those of the gates around it."""
    modules: tuple[str, ...]
    """Those that it declares in other files."""


def every(conditions: list[Condition]) -> Condition:
    return conditions[0] if len(conditions) == 1 else Condition("all", tuple(conditions))


def gates(text: str, macros: Mapping[str, Condition]) -> list[Gate]:
    """Outer ones first. `macros` are those that put their input under a condition."""
    if "cfg" not in text and not any(name in text for name in macros):
        return []
    tokens = _Tokens(text)
    found = []
    around: list[tuple[int, Condition]] = []
    for start, end, condition in sorted(_gated(tokens, macros), key=lambda each: (each[0], -each[1])):
        around = [each for each in around if each[0] >= end][: MAX_DEPTH - 1]
        around.append((end, condition))
        words = tokens.words[start : end + 1] if len(around) < MAX_DEPTH else []
        modules = [words[at + 1] for at in range(len(words) - 2) if words[at] == "mod" and words[at + 2] == ";"]
        whole = every([each[1] for each in around])
        found.append(Gate(tokens.line(start), tokens.line(end), whole, tuple(modules)))
    return found


def gating_macros(text: str) -> dict[str, Condition]:
    """The macros that do nothing but put a `cfg` before each item that they are given."""
    if "macro_rules" not in text or "cfg" not in text:
        return {}
    tokens = _Tokens(text)
    found = {}
    for at, word in enumerate(tokens.words):
        if word == "macro_rules" and tokens.are(at + 1, "!"):
            opening = " ".join(tokens.words[at + 4 : at + 22])
            if rule := re.match(r"\( \$ \( \$ \w+ : item \) \* \) => [{(] \$ \( (?=# \[ cfg )", opening + " "):
                found[tokens.words[at + 2]] = tokens.condition(at + 8 + len(rule[0].split()), 0)[0]
    return found


class _Tokens:
    def __init__(self, text: str) -> None:
        matches = [each for each in _TOKEN.finditer(text) if not each[0].startswith(("//", "/*"))]
        self.words = [each[0] for each in matches]
        self._offsets = [each.start() for each in matches]
        self._line_ends = [each.start() for each in re.finditer("\n", text)]
        self.last = len(self.words) - 1
        self._closers: dict[int, int] = {}
        opened: list[int] = []
        for at, word in enumerate(self.words):
            if word in _CLOSERS:
                opened.append(at)
            elif word in ")]}" and opened:
                self._closers[opened.pop()] = at

    def line(self, at: int) -> int:
        return bisect.bisect_left(self._line_ends, self._offsets[min(at, self.last)]) + 1

    def are(self, at: int, *words: str) -> bool:
        return tuple(self.words[at : at + len(words)]) == words

    def closer(self, at: int) -> int:
        return self._closers.get(at, self.last)

    def condition(self, at: int, depth: int) -> tuple[Condition, int]:
        """The one that starts at a token, and the place after it."""
        name = "".join(self.words[at : at + 1])
        if self.are(at + 1, "="):
            return Condition("".join(self.words[at : at + 3])), at + 3
        if not self.are(at + 1, "(") or depth == MAX_DEPTH:
            return Condition(name), at + 1
        end = self.closer(at + 1)
        parts = []
        at += 2
        while at < end:
            part, at = self.condition(at, depth + 1)
            parts.append(part)
            at += self.are(at, ",")
        return Condition(name, tuple(parts)), end + 1

    def end_of_item(self, at: int) -> int:
        """The last token of the item, statement, field or arm that starts here."""
        is_item = False
        while at <= self.last:
            word = self.words[at]
            is_item |= word in _ITEM_WORDS
            if word in ")]}":
                return at - 1
            if word == ";" or (word == "," and not is_item):
                return at
            if word in _CLOSERS:
                at = self.closer(at)
                if word == "{" and self.words[at + 1 : at + 2] not in (["else"], ["=>"], ["="], ["."], [";"]):
                    return at
            at += 1
        return self.last

    def end_of_block(self, at: int) -> int:
        while at <= self.last and self.words[at] != "}":
            at = self.closer(at) + 1 if self.words[at] in _CLOSERS else at + 1
        return min(at, self.last)


def _gated(tokens: _Tokens, macros: Mapping[str, Condition]) -> Iterator[tuple[int, int, Condition]]:
    """The first and last token under each condition."""
    for at, word in enumerate(tokens.words):
        if word in macros and tokens.are(at + 1, "!"):
            yield at, tokens.closer(at + 2), macros[word]
        elif word == "if" and tokens.are(at + 1, "#", "[", "cfg") and not tokens.are(at - 1, "else"):
            yield from _branches(tokens, at)
        elif word != "#" or tokens.are(at - 1, "if"):
            continue
        elif tokens.are(at + 1, "[", "cfg", "(") and not tokens.are(at + 4, "$"):
            yield at, tokens.end_of_item(tokens.closer(at + 1) + 1), tokens.condition(at + 4, 0)[0]
        elif tokens.are(at + 1, "!", "[", "cfg", "("):
            yield at, tokens.end_of_block(at), tokens.condition(at + 5, 0)[0]


def _branches(tokens: _Tokens, at: int) -> Iterator[tuple[int, int, Condition]]:
    """Those of `cfg_if!`, from its first `if`."""
    earlier: list[Condition] = []
    while tokens.are(at, "if", "#", "[", "cfg") and len(earlier) < MAX_DEPTH:
        own = tokens.condition(at + 5, 0)[0]
        block = tokens.closer(at + 2) + 1
        yield block, tokens.closer(block), every([*earlier, own])
        earlier.append(Condition("not", (own,)))
        at = tokens.closer(block) + 2
        if not tokens.are(at - 1, "else"):
            return
    if tokens.are(at, "{"):
        yield at, tokens.closer(at), every(earlier)
