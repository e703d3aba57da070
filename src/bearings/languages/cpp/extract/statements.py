"""Reads the statements of a body, keeping track of what each local name stands for."""

from __future__ import annotations

from typing import Final

from bearings.facts.entries import Parameter
from bearings.facts.expressions import Expr, Op
from bearings.facts.kinds import READS
from bearings.facts.operations import APPLY
from bearings.languages.cpp import operations
from bearings.languages.cpp.extract import aggregates, expressions, functions, names, types, uses
from bearings.languages.cpp.extract.reader import Reader
from bearings.languages.cpp.operations import code_of, typed, unary
from bearings.languages.cpp.syntax.words import (
    ATTRIBUTE,
    IS_ELABORATED,
    IS_EXTERN,
    IS_STATIC,
    IS_TYPEDEF,
    NAME,
    OTHER,
    POINTERS,
    PRECEDENCE,
    PREFIX_WORDS,
    ROLES,
    is_name,
    looks_like_macro,
    words,
)

SKIPPED: Final = words("; : , ) ] else do try break continue default __try __finally")
HEADED: Final = words("if while switch for catch foreach Q_FOREACH BOOST_FOREACH")
KEYWORDS: Final = SKIPPED | HEADED | words("{ } return case goto using namespace")
STARTS_EXPRESSION: Final = words("( . -> = [ ++ -- += -= |= &= << <<< ; ) , == !=")
AFTER_LOCAL: Final = words("= ; , ( { [ :")
AFTER_CONDITION_LOCAL: Final = words("= { :")
STANDARD_HOLDERS: Final = (
    "std::string",
    "std::vector<",
    "std::unique_ptr<",
    "std::map<",
    "std::unordered_",
    "std::set<",
)
WITHOUT_OBJECTS: Final = ("std::string", "std::atomic<", "std::function<", "std::lock_guard<", "std::unique_lock<")
NO_MARK: Final = -1


def parameters(reader: Reader, opener: int, bind: bool) -> tuple[tuple[Parameter, ...], str]:
    """A function's parameters, and their types spelt so that a declaration and its definition agree."""
    tokens, end = reader.tokens, reader.closers[opener]
    i = opener + 1
    if i == end or (tokens[i] == "void" and end == i + 1):
        return (), ""
    found: list[Parameter] = []
    spellings: list[str] = []
    while i < end:
        specifiers = types.specifiers(reader, i)
        declarator = types.declarator(reader, specifiers.end)
        shape = types.whole_shape(specifiers, declarator)
        if declarator.parameters:
            types.parameter_types(reader, declarator.parameters)
        type_ = None if specifiers.base is types.AUTO else typed(specifiers.base, shape)
        if bind and declarator.name_end > declarator.name:
            _bind_typed(reader, tokens[declarator.name], specifiers, type_)
        i = declarator.end
        optional = False
        if i < end and tokens[i] != ",":
            i = types.decorations_end(reader, i)
            optional = tokens[i] == "="
            if optional:
                i = expressions.expression(reader, i + 1)[0]
            i = reader.cursor.next_comma(i, end)
        found.append(Parameter(type_, optional, "." in shape))
        spellings.append(f"{specifiers.spelling} {shape.removesuffix('c')}")
        i += 1
    return tuple(found), ",".join(spellings)


def _bind_typed(reader: Reader, name: str, specifiers: types.Specifiers, type_: Expr) -> None:
    value = reader.shared.share(type_)
    reader.locals.bind(name, value)
    if code_of(specifiers.base) == operations.BUILTIN:
        reader.plain.add(value)
    spelling = specifiers.spelling
    if spelling.startswith("std::") and spelling.startswith(STANDARD_HOLDERS) and spelling.endswith((">", "::string")):
        reader.standard.add(value)


def block(reader: Reader, opener: int) -> None:
    statements(reader, opener + 1, reader.closers[opener])


def statements(reader: Reader, i: int, end: int) -> None:
    """Nested blocks cost no recursion."""
    tokens, locals_ = reader.tokens, reader.locals
    outer = locals_.enter()
    blocks: list[int] = []
    head = NO_MARK  # What a `for` declared lasts for one statement.
    reader.depth.enter()
    while i < end:
        token = tokens[i]
        if token in KEYWORDS:
            if token in SKIPPED:
                i += 1
                if head != NO_MARK and token == ";":
                    locals_.leave(head)
                    head = NO_MARK
                continue
            if token == "{":
                blocks.append(locals_.enter() if head == NO_MARK else head)
                i, head = i + 1, NO_MARK
                continue
            if token == "}":
                if blocks:
                    locals_.leave(blocks.pop())
                i += 1
                continue
            if token in HEADED:
                opener = i + 2 if tokens[i + 1] == "constexpr" else i + 1
                if tokens[opener] == "(":
                    if head == NO_MARK and token != "if":
                        head = locals_.enter()
                    _head(reader, token, opener)
                    i = reader.closers[opener] + 1
                    continue
            elif after := _keyword_statement(reader, i):
                i = after
                continue
        elif tokens[i + 1] not in STARTS_EXPRESSION and _declares(reader, i, AFTER_LOCAL):
            i = max(_declaration(reader, i, True), i + 1)
            continue
        after, reader.last_value = expressions.expression(reader, i)
        if after <= i:
            i += 1
        else:
            i = after + 1 if head == NO_MARK and tokens[after] == ";" else after
    reader.depth.leave()
    locals_.leave(outer)


def _keyword_statement(reader: Reader, i: int) -> int:
    """Gives 0 where the keyword is a name of C."""
    tokens, cursor = reader.tokens, reader.cursor
    token, following = tokens[i], tokens[i + 1]
    if token == "return":
        i, value = expressions.expression(reader, i + 1)
        if reader.returned is None:
            reader.returned = value
        return i
    if token == "case":
        return _label_end(reader, i + 1)
    if token == "goto":
        return i + 2 if is_name(following) else i + 1
    if not following.isidentifier() and following != "::":
        return 0
    if token == "using" and following == "namespace":
        end = cursor.name_end(i + 2)
        reader.use_namespace("".join(tokens[i + 2 : end]))
    elif token == "namespace":
        end = cursor.name_end(i + 3) if tokens[i + 2] == "=" else i + 2
        reader.use_namespace(f"{following}={''.join(tokens[i + 3 : end])}")
    elif tokens[i + 2] == "=":
        end, type_ = types.type_at(reader, i + 3)
        names.declare_type(reader, following, type_)
    else:
        end = cursor.name_end(i + 1)
        names.declare_type(reader, tokens[end - 1], names.named(reader, i + 1, end))
    return end


def _label_end(reader: Reader, i: int) -> int:
    if is_name(reader.tokens[i]):
        end = reader.cursor.name_end(i, True)
        if reader.tokens[end] == ":":
            reader.site(READS, end - 1, names.named(reader, i, end, APPLY))
            return end
    return i


def _head(reader: Reader, keyword: str, opener: int) -> None:
    """The bracket after `if`, `for` and their like."""
    if keyword == "catch":
        parameters(reader, opener, True)
        return
    tokens, end = reader.tokens, reader.closers[opener]
    followers = AFTER_CONDITION_LOCAL if keyword == "if" or keyword == "while" else AFTER_LOCAL
    i = opener + 1
    while i < end:
        if tokens[i + 1] not in STARTS_EXPRESSION and _declares(reader, i, followers):
            after = _declaration(reader, i, keyword == "for")
        else:
            after = expressions.expression(reader, i)[0]
        if after <= i:
            i += 1
        else:
            i = after + 1 if tokens[after] == ";" else after
        followers = AFTER_CONDITION_LOCAL


def _declares(reader: Reader, i: int, followers: frozenset[str]) -> bool:
    """Whether a declaration starts here. `followers` may come after the name that it declares."""
    tokens = reader.tokens
    token = tokens[i]
    role = ROLES.get(token, NAME)
    if role == OTHER:
        return token == "[" and tokens[i + 1] == "[" and tokens[reader.closers[i] + 1] != ";"
    if role != NAME:
        return role != ATTRIBUTE
    if token in PREFIX_WORDS or token[0].isdigit() or (token in reader.locals.names and tokens[i + 1] != "::"):
        return False
    end = reader.cursor.name_end(i)
    if is_name(tokens[end]):
        if end == i + 1 and looks_like_macro(token) and reader.cursor.starts_line(end):
            return False
        return end > i and tokens[end] not in PRECEDENCE and tokens[end + 1] not in (".", "->")
    while tokens[end] in POINTERS or tokens[end] in ("const", "volatile") or tokens[end] in reader.decorations:
        end += 1
    return is_name(tokens[end]) and (tokens[end + 1] in followers or tokens[end + 1] in reader.decorations)


def _declaration(reader: Reader, start: int, may_be_many: bool) -> int:
    tokens = reader.tokens
    specifiers = types.specifiers(reader, start)
    i = specifiers.end
    if specifiers.base is types.AUTO:
        opener = i + 1 if tokens[i] in POINTERS else i
        if tokens[opener] == "[":
            return _structured_binding(reader, opener)
    while True:
        declarator = types.declarator(reader, i)
        if declarator.name_end == declarator.name:
            return declarator.parameters or declarator.end
        i = declarator.end
        if specifiers.flags & IS_TYPEDEF:
            types.parameter_types(reader, declarator.parameters)
            type_ = typed(specifiers.base, specifiers.shape + declarator.shape)
            names.declare_type(reader, tokens[declarator.name], type_)
        elif declarator.parameters and (reader.is_c or specifiers.flags & IS_EXTERN or specifiers.spelling == "void"):
            functions.prototype(reader, start, specifiers, declarator)
        else:
            i = _local(reader, specifiers, declarator)
        if tokens[i] != "," or not may_be_many:
            return i
        i += 1


def _local(reader: Reader, specifiers: types.Specifiers, declarator: types.Declarator) -> int:
    tokens = reader.tokens
    name, shape = tokens[declarator.name], specifiers.shape + declarator.shape
    type_ = typed(specifiers.base, shape)
    is_deduced = specifiers.base is types.AUTO
    if not is_deduced:
        _bind_typed(reader, name, specifiers, type_)
    i, value = initialiser(reader, specifiers, declarator, type_)
    reader.last_value = value
    if is_deduced:
        reader.bind(name, operations.deduced(value, shape))
    if shape in ("", "c") and not specifiers.flags & (IS_STATIC | IS_EXTERN):
        object_ = reader.locals.names[name]
        if object_ not in reader.plain and (is_deduced or not specifiers.spelling.startswith(WITHOUT_OBJECTS)):
            uses.destroyed(reader, declarator.name, object_)
    return i


def initialiser(
    reader: Reader, specifiers: types.Specifiers, declarator: types.Declarator, type_: Expr
) -> tuple[int, Expr]:
    """What follows a variable's name, with the constructor that it calls. Gives the value that `auto` takes."""
    tokens = reader.tokens
    i = declarator.end
    if ROLES.get(tokens[i], ATTRIBUTE) == ATTRIBUTE:
        i = types.decorations_end(reader, i)
    token = tokens[i]
    given: tuple[Expr, ...] = ()
    if declarator.parameters:
        given = expressions.arguments(reader, declarator.parameters)
    elif token == "=" and tokens[i + 1] == "{" and not expressions.is_block(reader, i + 1):
        aggregates.braces(reader, i + 1, type_)
        return reader.closers[i + 1] + 1, reader.braces
    elif token == "=":
        return expressions.expression(reader, i + 1)
    elif token == ":":
        i, range_ = expressions.expression(reader, i + 1)
        return i, unary(operations.ELEMENT, range_)
    elif token == "{":
        given = aggregates.braces(reader, i, type_)
        i = reader.closers[i] + 1
    elif specifiers.flags & (IS_EXTERN | IS_ELABORATED):
        return i, None
    is_builtin = code_of(specifiers.base) == operations.BUILTIN
    if not declarator.shape and not is_builtin and not specifiers.spelling.startswith("std::"):
        reader.construct(declarator.name, type_, given)
    return i, given[0] if given else None


def _structured_binding(reader: Reader, opener: int) -> int:
    tokens, close = reader.tokens, reader.closers[opener]
    i = close + 1
    value: Expr = None
    if tokens[i] == "=" or tokens[i] == ":":
        i, value = expressions.expression(reader, i + 1)
    whole = reader.shared.share(unary(operations.ELEMENT, value) if tokens[close + 1] == ":" else value)
    for position, name in enumerate(tokens[opener + 1 : close : 2]):
        reader.bind(name, Op(operations.PART, (whole, str(position))))
    return i
