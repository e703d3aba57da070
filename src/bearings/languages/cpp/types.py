"""Reads the two halves of a declaration: its specifiers (`static const Foo`) and a declarator (`*name[4]`).

A type is `Op("type", (base, shape))`. The shape's letters apply from left to right: `c` const, `*` pointer or array,
`&` and `r` references, and `(` a function that returns it. Macros that no `#define` explains are told from types and
names by how they look and where they stand.
"""

from __future__ import annotations

from abc import abstractmethod
from functools import cache

from msgspec import Struct

from bearings.languages.cpp import words
from bearings.languages.cpp.macros import DECORATION_WITH_ARGUMENTS, STATIC_DECORATION
from bearings.languages.cpp.names import NameReader
from bearings.languages.cpp.words import (
    ATTRIBUTE,
    BUILTIN,
    CLASS_KEY,
    CONST,
    DECLARATION_WORDS,
    DECLTYPE,
    FUNCTION_SUFFIXES,
    OTHER,
    POINTERS,
    ROLES,
    SPECIFIER,
    SPECIFIERS,
    is_name,
    looks_like_macro,
    role_of,
)
from bearings.languages.old.expressions import Expr, Op

AUTO = Op("builtin", ("auto",))
COMMON_TYPES = {
    **{name: Op("builtin", (meaning,)) for name, meaning in words.SIZED_INTEGERS.items()},
    "std::string": Op("builtin", ("string",)),
}
"""These mean the same in every scope, which saves looking them up in each."""
AFTER_NAME = words.words("; , ) = [ { : ] } > ...")
ENDS_DECLARATOR = words.words("; , ) =")
NAMES_IN_C = words.words("class typename virtual explicit friend mutable")
MAX_DECORATIONS = 16  # In a row. It bounds the look-ahead from each word of a long run of macros.


class Specifiers(Struct, gc=False):
    end: int
    base: Expr
    spelling: str
    """Empty if there is no type, as before a constructor."""
    shape: str
    flags: int


class Declarator(Struct, gc=False):
    end: int
    shape: str
    name: int
    name_end: int
    """The same as `name` if it has none."""
    parameters: int
    """The bracket after the name of a function, or of a variable with arguments; else 0."""


@cache
def builtin(spelt: str) -> tuple[Op, str]:
    """One spelling for each type: `unsigned long int` is `unsigned long`."""
    parts = set(spelt.split())
    size = "long long" if spelt.count("long") > 1 else next((name for name in ("long", "short") if name in parts), "")
    rest = sorted(parts - {"long", "short", "int", "signed", "unsigned"})
    sign = "unsigned" if "unsigned" in parts else "signed" if "signed" in parts and rest == ["char"] else ""
    name = " ".join(filter(None, [sign, size, *rest] if size or rest else [sign, "int"]))
    return Op("builtin", (name,)), name


class TypeReader(NameReader):
    __slots__ = ()

    @abstractmethod
    def expression(self, i: int) -> tuple[int, Expr]: ...

    @abstractmethod
    def class_specifier(self, i: int, flags: int) -> tuple[int, Expr, str]:
        """What starts with `class`, `struct`, `union` or `enum`: its end, the type and its spelling."""

    def type_at(self, i: int) -> tuple[int, Expr]:
        found = self.specifiers(i, named=False)
        if self.tokens[found.end] in AFTER_NAME and self.tokens[found.end] != "[":
            return found.end, Op("type", (found.base, found.shape))
        declarator = self.declarator(found.end)
        shape = found.shape + declarator.shape + ("(" if declarator.parameters else "")
        return declarator.end, Op("type", (found.base, shape))

    def specifiers(self, i: int, named: bool = True) -> Specifiers:
        """With `named`, a lone name before a bracket is left for the declarator: it is a constructor or a macro."""
        tokens = self.tokens
        base: Expr = None
        spelling = shape = keywords = ""
        flags = 0
        doubtful = False  # The type so far is one word, which may be a macro.
        while True:
            token = tokens[i]
            role = role_of(token)
            if role is None:
                following = tokens[i + 1]
                if spelling and following in AFTER_NAME:
                    break
                if token in self.decorations and (end := self._decoration_end(i, spelling)):
                    flags |= self.decorations[token] == STATIC_DECORATION
                    i = end
                    continue
                if token[0].isdigit() or token in DECLARATION_WORDS:
                    break
                plain = following != "::" and following != "<" and token != "::" and token != "operator"
                end = i + 1 if plain else self.name_end(i)
                if end == i or tokens[end] == "::":
                    break
                if spelling:
                    if self._is_declared_name(i, end, doubtful and spelling.isupper()):
                        break
                    if (
                        tokens[end] == "("
                        or not doubtful
                        or (looks_like_macro(token) and not looks_like_macro(spelling))
                    ):
                        i = self.skip_word(end - 1)
                        continue
                elif named and tokens[end] == "(" and not self._opens_declarator(end):
                    break
                spelling = token if plain else "".join(tokens[i:end])
                base = COMMON_TYPES.get(spelling) or self.named(i, end)
                doubtful = plain
                i = end
            elif role == OTHER:
                if token == "[" and tokens[i + 1] == "[":
                    i = self.closers[i]
                elif token != '"' or not flags & words.IS_EXTERN:
                    break
                i += 1
            elif role == BUILTIN:
                if spelling and flags & words.IS_ELABORATED:
                    break
                keywords = f"{keywords} {token}"
                base, spelling = builtin(keywords)
                doubtful = False
                i += 1
            elif role == CONST:
                shape = "c"
                i += 1
            elif role == SPECIFIER:
                if token in NAMES_IN_C and tokens[i + 1] in AFTER_NAME:
                    break
                flags |= SPECIFIERS[token]
                i = self.skip_word(i) if token == "explicit" else i + 1
            elif role == ATTRIBUTE:
                i = self.skip_word(i)
            elif spelling and (not doubtful or (tokens[i + 1] in AFTER_NAME and token == "class")):
                break
            elif role == CLASS_KEY:
                i, base, spelling = self.class_specifier(i, flags)
                flags |= words.IS_ELABORATED
                doubtful = False
            elif role == DECLTYPE:
                end = self.skip_word(i)
                base = AUTO if tokens[i + 2] == "auto" else None
                if end > i + 1 and base is None:
                    base = self.facts.inline(self.expression(i + 2)[1])
                spelling, doubtful = "".join(tokens[i:end]), False
                i = end
                if tokens[i] == "::":
                    i, base = self.name_end(i), None
        return Specifiers(i, base, spelling, shape, flags)

    def _decoration_end(self, i: int, typed: str) -> int:
        """Past a macro that is known to decorate, or 0 where a namesake of it is meant."""
        tokens = self.tokens
        if self.decorations[tokens[i]] == DECORATION_WITH_ARGUMENTS:
            if tokens[i + 1] != "(":
                return 0
            end = self.skip_word(i)
            return 0 if typed and tokens[end] in {"{", ";"} else end
        following = tokens[i + 1]
        if following.isidentifier() or following in {"~", "["} or (typed and following in POINTERS):
            return i + 1
        return i + 1 if typed and following == "(" and tokens[i + 2] in POINTERS else 0

    def _is_declared_name(self, start: int, end: int, after_macro: bool = False) -> bool:
        """Whether a name that follows a type is the one being declared, and not a macro or the real type."""
        tokens = self.tokens
        following = tokens[end]
        if following == "(":
            if end > start + 1 or not looks_like_macro(tokens[start]):
                return not (self._opens_declarator(end) and tokens[self.closers[end] + 1] == "(")
            after = tokens[self.closers[end] + 1]
            return not (after in POINTERS or is_name(after)) or after in FUNCTION_SUFFIXES or self.is_macro(after)
        if following in POINTERS:
            return False
        if not following.isidentifier():
            return True
        if looks_like_macro(tokens[start]) and following not in self.decorations and following not in words.ATTRIBUTES:
            return False
        last = self.decorations_end(end)
        if tokens[end + 1] == "(" and following not in self.decorations and following not in words.ATTRIBUTES:
            return tokens[last] in {";", "=", ",", ")"} and (following.isupper() or not after_macro)
        return tokens[last] in AFTER_NAME

    def decorations_end(self, i: int) -> int:
        tokens = self.tokens
        for _ in range(MAX_DECORATIONS):
            token = tokens[i]
            if token == "[" and tokens[i + 1] == "[":
                i = self.closers[i] + 1
            elif token in words.ATTRIBUTES or (token not in ROLES and self.is_macro(token)):
                i = self.skip_word(i)
            else:
                break
        return i

    def _opens_declarator(self, i: int) -> bool:
        """Whether a bracket is that of `(*name)(...)`, `(CALL *name)(...)` or `(Class::*name)(...)`."""
        tokens, close = self.tokens, self.closers[i]
        if tokens[close + 1] != "(" and tokens[close + 1] != "[":
            return False
        if tokens[i + 1] in POINTERS or self.name_end(i + 1) == close > i + 1:
            return True
        return tokens[close - 1] == "*" or tokens[close - 2] == "*" or self.is_macro(tokens[i + 1])

    def declarator(self, i: int) -> Declarator:
        tokens = self.tokens
        if tokens[i + 1] in ENDS_DECLARATOR and is_name(tokens[i]) and (tokens[i] != "operator" or self.is_c):
            return Declarator(i + 1, "", i, i + 1, 0)
        shape = ""
        name = name_end = i
        while True:
            token = tokens[i]
            role = role_of(token)
            if token in POINTERS:
                shape += POINTERS[token]
                i += 1
            elif role is None or token == "~" or (token in NAMES_IN_C and tokens[i + 1] in AFTER_NAME):
                if tokens[i + 1] in AFTER_NAME and token != "operator":
                    end = i + token.isidentifier()
                else:
                    end = self.name_end(i)
                    if end > i and tokens[end] == "::":
                        i = end + 1  # A pointer to a member.
                        continue
                    if end == i + 1 and self.is_macro(token) and not self._is_declared_name(i, end):
                        i = end if self.decorations.get(token) == "-" else self.skip_word(i)
                        continue
                name, name_end, i = i, end, end
                break
            elif role == CONST:
                shape += "c"
                i += 1
            elif role == SPECIFIER or token == "...":
                shape += "." if token == "..." else ""
                i += 1
            elif role == ATTRIBUTE:
                i = self.skip_word(i)
            elif token == "(" and (tokens[i + 1] in POINTERS or self._opens_declarator(i)):
                return self._nested_declarator(i, shape)
            else:
                name = name_end = i
                break
        if tokens[i] == "(":
            after = self.closers[i] + 1
            if tokens[after] == "(" and name_end == name + 1:  # `int PREFIXED(name)(void)`
                return Declarator(self.closers[after] + 1, shape, name, after, after)
            return Declarator(after, shape, name, name_end, i)
        while tokens[i] == "[":
            shape += "" if tokens[i + 1] == "[" else "*"
            i = self.closers[i] + 1
        return Declarator(i, shape, name, name_end, 0)

    def _nested_declarator(self, i: int, shape: str) -> Declarator:
        tokens = self.tokens
        inner = self.declarator(i + 1)
        i = self.closers[i] + 1
        if tokens[i] == "(" and not inner.shape and not inner.parameters:
            return Declarator(self.closers[i] + 1, shape, inner.name, inner.name_end, i)
        if tokens[i] == "(":
            shape += "("
            i = self.closers[i] + 1
            while tokens[i] in {"const", "noexcept"}:
                i += 1
        while tokens[i] == "[":
            shape += "*"
            i = self.closers[i] + 1
        return Declarator(i, shape + inner.shape, inner.name, inner.name_end, inner.parameters)
