"""Reads the two halves of a declaration: its specifiers (`static const Foo`) and a declarator (`*name[4]`).

Macros that no `#define` explains are told from types and names by how they look and where they stand.
"""

from __future__ import annotations

from functools import cache
from typing import Final

from bearings.facts.expressions import Expr, Op
from bearings.languages.cpp import operations
from bearings.languages.cpp.extract import classes, expressions, names, statements, uses
from bearings.languages.cpp.extract.reader import Reader
from bearings.languages.cpp.operations import typed
from bearings.languages.cpp.syntax import words
from bearings.languages.cpp.syntax.macros import DECORATION, DECORATION_WITH_ARGUMENTS, STATIC_DECORATION
from bearings.languages.cpp.syntax.words import (
    ATTRIBUTE,
    ATTRIBUTES,
    BUILTIN,
    CLASS_KEY,
    CONST,
    DECLARATION_WORDS,
    FUNCTION_SUFFIXES,
    NAME,
    OTHER,
    POINTERS,
    ROLES,
    SPECIFIER,
    SPECIFIERS,
    is_name,
    looks_like_macro,
)

AUTO: Final = operations.builtin("auto")
COMMON_TYPES: Final = {
    **{name: operations.builtin(meaning) for name, meaning in words.SIZED_INTEGERS.items()},
    "std::string": operations.builtin("string"),
}
"""These mean the same in every scope, which saves looking them up in each."""
AFTER_NAME: Final = words.words("; , ) = [ { : ] } > ...")
ENDS_DECLARATOR: Final = words.words("; , ) =")
NAMES_IN_C: Final = words.words("class typename virtual explicit friend mutable")
MAX_DECORATIONS: Final = 16  # In a row. It bounds the look-ahead from each word of a long run of macros.


class Specifiers:
    def __init__(self, end: int, base: Expr, spelling: str, shape: str, flags: int, mark: int) -> None:
        self.end = end
        self.mark = mark
        """Of the sites that belong to the next symbol that these declare."""
        self.base = base
        self.spelling = spelling
        """Empty if there is no type, as before a constructor."""
        self.shape = shape
        self.flags = flags


class Declarator:
    def __init__(self, end: int, shape: str, name: int, name_end: int, parameters: int) -> None:
        self.end = end
        self.shape = shape
        self.name = name
        self.name_end = name_end
        """The same as `name` if it has none."""
        self.parameters = parameters
        """The bracket after the name of a function, or of a variable with arguments; else 0."""


def type_at(reader: Reader, i: int) -> tuple[int, Expr]:
    """A type with no name in it, as in a cast."""
    reader.depth.enter()
    found = specifiers(reader, i)
    reader.depth.leave()
    following = reader.tokens[found.end]
    if following in AFTER_NAME and following != "[":
        return found.end, typed(found.base, found.shape)
    rest = declarator(reader, found.end)
    parameter_types(reader, rest.parameters)
    return rest.end, typed(found.base, whole_shape(found, rest))


def parameter_types(reader: Reader, opener: int) -> None:
    """Read the parameters in the type of a function, if it is one, for the types that they use."""
    if opener:
        reader.depth.enter()
        statements.parameters(reader, opener, False)
        reader.depth.leave()


def whole_shape(found: Specifiers, rest: Declarator) -> str:
    """The shape of a parameter or an alias, where brackets after the name can only make a function."""
    shape = found.shape + rest.shape
    return shape + "(" if rest.parameters else shape


def specifiers(reader: Reader, i: int, starts_declaration: bool = False) -> Specifiers:
    """At the start of a declaration, a lone name before a bracket is left: it is a constructor or a macro."""
    tokens, cursor = reader.tokens, reader.cursor
    base: Expr = None
    spelling = shape = keywords = ""
    flags, mark = 0, reader.sites.mark()
    doubtful = False  # The type so far is one word, which may be a macro.
    while True:
        token = tokens[i]
        role = ROLES.get(token, NAME)
        if role == NAME:
            following = tokens[i + 1]
            if spelling and following in AFTER_NAME:
                break
            if token in reader.decorations and (end := _decoration_end(reader, i, bool(spelling))):
                if reader.decorations[token] == STATIC_DECORATION:
                    flags |= words.IS_STATIC
                uses.type_name(reader, i, token)
                i = end
                continue
            if token[0].isdigit() or token in DECLARATION_WORDS:
                break
            plain = following != "::" and following != "<" and token != "::" and token != "operator"
            end = i + 1 if plain else cursor.name_end(i)
            if end == i or tokens[end] == "::":
                break
            if spelling:
                if _is_declared_name(reader, i, end, doubtful and spelling.isupper()):
                    break
                if tokens[end] == "(" or not doubtful or (looks_like_macro(token) and not looks_like_macro(spelling)):
                    i = cursor.skip_word(end - 1)
                    continue
            elif starts_declaration and tokens[end] == "(" and not _opens_declarator(reader, end):
                break
            spelling = token if plain else "".join(tokens[i:end])
            base = COMMON_TYPES.get(spelling)
            if base is None:
                base = names.named(reader, i, end)
            doubtful = plain
            i = end
        elif role == OTHER:
            if token == "[" and tokens[i + 1] == "[":
                i = reader.closers[i]
            elif token != '"' or not flags & words.IS_EXTERN:
                break
            i += 1
        elif role == BUILTIN:
            if spelling and flags & words.IS_ELABORATED:
                break
            keywords = f"{keywords} {token}" if keywords else token
            base, spelling = _builtin(keywords)
            doubtful = False
            i += 1
        elif role == CONST:
            shape = "c"
            i += 1
        elif role == SPECIFIER:
            if token in NAMES_IN_C and tokens[i + 1] in AFTER_NAME:
                break
            flags |= SPECIFIERS[token]
            i = cursor.skip_word(i) if token == "explicit" else i + 1
        elif role == ATTRIBUTE:
            i = cursor.skip_word(i)
        elif spelling and (not doubtful or (tokens[i + 1] in AFTER_NAME and token == "class")):
            break
        elif role == CLASS_KEY:
            i, base, spelling = classes.class_specifier(reader, i, flags)
            flags |= words.IS_ELABORATED
            doubtful = False
        else:
            i, base, spelling = _decltype(reader, i)
            doubtful = False
    return Specifiers(i, base, spelling, shape, flags, mark)


@cache
def _builtin(spelt: str) -> tuple[Op, str]:
    """One spelling for each type: `unsigned long int` is `unsigned long`."""
    parts = set(spelt.split())
    rest = sorted(parts - {"long", "short", "int", "signed", "unsigned"})
    if "long" in parts:
        rest.insert(0, "long long" if spelt.count("long") > 1 else "long")
    elif "short" in parts:
        rest.insert(0, "short")
    name = " ".join(rest) or "int"
    if "unsigned" in parts:
        name = f"unsigned {name}"
    elif "signed" in parts and name == "char":
        name = "signed char"
    return (AUTO if name == "auto" else operations.builtin(name)), name


def _decltype(reader: Reader, i: int) -> tuple[int, Expr, str]:
    tokens = reader.tokens
    end = reader.cursor.skip_word(i)
    base: Expr = None
    if tokens[i + 2] == "auto":
        base = AUTO
    elif end > i + 1:
        base = reader.inliner.inline(expressions.expression(reader, i + 2)[1])
    spelling = "".join(tokens[i:end])
    if tokens[end] == "::":
        return reader.cursor.name_end(end), None, spelling
    return end, base, spelling


def _decoration_end(reader: Reader, i: int, has_type: bool) -> int:
    """Past a macro that is known to decorate, or 0 where a namesake of it is meant."""
    tokens = reader.tokens
    following = tokens[i + 1]
    if reader.decorations[tokens[i]] == DECORATION_WITH_ARGUMENTS:
        if following != "(":
            return 0
        end = reader.cursor.skip_word(i)
        return 0 if has_type and tokens[end] in ("{", ";") else end
    if following.isidentifier() or following in ("~", "[") or (has_type and following in POINTERS):
        return i + 1
    return i + 1 if has_type and following == "(" and tokens[i + 2] in POINTERS else 0


def _is_declared_name(reader: Reader, start: int, end: int, after_macro: bool) -> bool:
    """Whether a name that follows a type is the one being declared, and not a macro or the real type."""
    tokens = reader.tokens
    following = tokens[end]
    if following == "(":
        after = tokens[reader.closers[end] + 1]
        if end > start + 1 or not looks_like_macro(tokens[start]):
            return not (after == "(" and _opens_declarator(reader, end))
        return not (after in POINTERS or is_name(after)) or after in FUNCTION_SUFFIXES or reader.is_macro(after)
    if following in POINTERS:
        return False
    if not following.isidentifier():
        return True
    is_decorated = following in reader.decorations or following in ATTRIBUTES
    if not is_decorated and looks_like_macro(tokens[start]):
        return False
    last = decorations_end(reader, end)
    if tokens[end + 1] == "(" and not is_decorated:
        return tokens[last] in ENDS_DECLARATOR and (following.isupper() or not after_macro)
    return tokens[last] in AFTER_NAME


def decorations_end(reader: Reader, i: int) -> int:
    tokens = reader.tokens
    for _ in range(MAX_DECORATIONS):
        token = tokens[i]
        if token == "[" and tokens[i + 1] == "[":
            i = reader.closers[i] + 1
        elif token in ATTRIBUTES or (token not in ROLES and reader.is_macro(token)):
            i = reader.cursor.skip_word(i)
        else:
            break
    return i


def _opens_declarator(reader: Reader, i: int) -> bool:
    """Whether a bracket is that of `(*name)(...)`, `(CALL *name)(...)` or `(Class::*name)(...)`."""
    tokens, close = reader.tokens, reader.closers[i]
    if tokens[close + 1] != "(" and tokens[close + 1] != "[":
        return False
    if tokens[i + 1] in POINTERS or (close > i + 1 and reader.cursor.name_end(i + 1) == close):
        return True
    return tokens[close - 1] == "*" or tokens[close - 2] == "*" or reader.is_macro(tokens[i + 1])


def declarator(reader: Reader, i: int) -> Declarator:
    tokens, cursor = reader.tokens, reader.cursor
    if tokens[i + 1] in ENDS_DECLARATOR and is_name(tokens[i]) and (tokens[i] != "operator" or reader.is_c):
        return Declarator(i + 1, "", i, i + 1, 0)
    shape = ""
    while True:
        token = tokens[i]
        if token in POINTERS:
            shape += POINTERS[token]
            i += 1
            continue
        role = ROLES.get(token, NAME)
        if role == NAME or token == "~" or (token in NAMES_IN_C and tokens[i + 1] in AFTER_NAME):
            if tokens[i + 1] in AFTER_NAME and token != "operator":
                return _after_name(reader, shape, i, i + 1 if token.isidentifier() else i)
            end = cursor.name_end(i)
            if end > i and tokens[end] == "::":
                names.named(reader, i, end)
                i = end + 1  # A pointer to a member.
            elif end == i + 1 and reader.is_macro(token) and not _is_declared_name(reader, i, end, False):
                i = end if reader.decorations.get(token) == DECORATION else cursor.skip_word(i)
            else:
                return _after_name(reader, shape, i, end)
        elif role == CONST or token == "...":
            shape += "c" if role == CONST else "."
            i += 1
        elif role == SPECIFIER:
            i += 1
        elif role == ATTRIBUTE:
            i = cursor.skip_word(i)
        elif token == "(" and (tokens[i + 1] in POINTERS or _opens_declarator(reader, i)):
            return _nested_declarator(reader, i, shape)
        else:
            return _after_name(reader, shape, i, i)


def _after_name(reader: Reader, shape: str, name: int, name_end: int) -> Declarator:
    """The parameters or dimensions that follow a declarator's name."""
    tokens, closers = reader.tokens, reader.closers
    i = name_end
    if tokens[i] == "(":
        after = closers[i] + 1
        if tokens[after] == "(" and name_end == name + 1:  # `int PREFIXED(name)(void)`
            return Declarator(closers[after] + 1, shape, name, after, after)
        return Declarator(after, shape, name, name_end, i)
    while tokens[i] == "[":
        if tokens[i + 1] != "[":
            shape += "*"
            expressions.arguments(reader, i)
        i = closers[i] + 1
    return Declarator(i, shape, name, name_end, 0)


def _nested_declarator(reader: Reader, i: int, shape: str) -> Declarator:
    tokens, closers = reader.tokens, reader.closers
    reader.depth.enter()
    inner = declarator(reader, i + 1)
    reader.depth.leave()
    i = closers[i] + 1
    if tokens[i] == "(" and not inner.shape and not inner.parameters:
        return Declarator(closers[i] + 1, shape, inner.name, inner.name_end, i)
    if tokens[i] == "(":
        shape += "("
        parameter_types(reader, i)
        i = closers[i] + 1
        while tokens[i] in ("const", "noexcept"):
            i += 1
    while tokens[i] == "[":
        shape += "*"
        expressions.arguments(reader, i)
        i = closers[i] + 1
    return Declarator(i, shape + inner.shape, inner.name, inner.name_end, inner.parameters)
