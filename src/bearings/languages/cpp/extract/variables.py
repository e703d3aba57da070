"""Reads the variables of a file or a namespace, and the fields of a class."""

from __future__ import annotations

from typing import Final

from bearings.facts import kinds
from bearings.facts.entries import Entry
from bearings.facts.expressions import Expr, Op
from bearings.languages.cpp import keys, operations
from bearings.languages.cpp.extract import declarations, functions, statements, symbols, types, uses
from bearings.languages.cpp.extract.reader import NO_TEMPLATE, Reader
from bearings.languages.cpp.syntax.words import ENDS, IS_EXTERN, IS_STATIC, POINTERS, is_name, words

VALUE_MARKS: Final = words("\" ' . -> + - ! { nullptr true false this new NULL")
MAX_VARIABLE_SIGNATURE: Final = 40  # Tokens. A longer initialiser is a table, and is left out.


def variable(reader: Reader, specifiers: types.Specifiers, declarator: types.Declarator) -> int:
    tokens, owner, scope = reader.tokens, reader.owner, reader.scope
    name, written = functions.declared_name(reader, declarator)
    shape = specifiers.shape + declarator.shape
    end = declarator.end if tokens[declarator.end] == ";" else _initialiser_end(reader, declarator.end)
    kind = "field" if owner.members or written else "variable"
    only_declares = bool(specifiers.flags & IS_EXTERN) and "=" not in tokens[declarator.end : declarator.end + 4]
    is_hidden = bool(specifiers.flags & IS_STATIC) or owner.hidden
    qualifier = f"{owner.qualifier}{written}::" if written else owner.qualifier
    stop = end if end - declarator.end < MAX_VARIABLE_SIGNATURE else declarator.end
    last = end if tokens[end] == ";" else end - 1
    if only_declares:
        id_ = symbols.define(
            reader, kind, name, stop, last, kinds.DECLARATION, f"variable {qualifier}{name}", qualifier
        )
    else:
        id_ = symbols.define(reader, kind, name, stop, last, 0, "", qualifier)
    reader.sites.adopt(specifiers.mark, reader.source, id_, True)
    if written:
        reader.enter(f"{scope}\n{written}")
    elif owner.members and not specifiers.flags & IS_STATIC:
        owner.fields.append(name)
    if written or not (owner.members or only_declares or is_hidden):
        reader.site_of(id_, kinds.DEFINES, declarator.name, Op(operations.DEFINED_VARIABLE, (reader.scope, name)))
        reader.sites.put_first(specifiers.mark)

    type_: Expr = operations.typed(specifiers.base, shape)
    if end > declarator.end or not owner.members:
        source, template = reader.source, reader.template
        reader.source, reader.template = id_, NO_TEMPLATE
        uses.trailing_macros(reader, declarator.end, end)
        value = statements.initialiser(reader, specifiers, declarator, type_)[1]
        if isinstance(value, int):
            uses.stored(reader, declarator.name, reader.name(name), value)
        if specifiers.base is types.AUTO:
            type_ = reader.inliner.inline(operations.deduced(value, shape))
        reader.source, reader.template = source, template
    if reader.fragments:
        _publish_table(reader, declarator.end, end, type_)
    specifiers.mark = reader.sites.mark()
    if written:
        reader.enter(scope)
    else:
        is_local = not only_declares and (is_hidden or shape.endswith("c"))
        symbols.publish(reader, name, Entry(kind, id_, type_, (), 0 if only_declares else keys.DEFINITION), is_local)
    return end


def _publish_table(reader: Reader, start: int, end: int, type_: Expr) -> None:
    """Tell the files that are included in an initialiser what they are rows of."""
    for line in range(reader.cursor.line(start), reader.cursor.line(end)):
        if line in reader.fragments:
            reader.facts.publish(keys.TABLE + reader.fragments[line], Entry("table", 0, type_))


def _initialiser_end(reader: Reader, i: int) -> int:
    """Past the initialiser, width and attributes of a variable."""
    tokens = reader.tokens
    i = types.decorations_end(reader, i)
    if tokens[i] == "{":
        return reader.cursor.skip(i)
    if tokens[i] == "=" or tokens[i] == ":":
        while tokens[i] not in ENDS:
            i = reader.cursor.skip_in_type(i)
            if declarations.follows_body(reader, i):
                break
    return i


def holds_values(reader: Reader, declarator: types.Declarator) -> bool:
    """Whether `Foo name(...)` constructs a variable, and does not declare a function."""
    tokens = reader.tokens
    if reader.owner.members or tokens[declarator.end] not in (";", ",") or reader.is_c:
        return False
    if tokens[declarator.name_end - 2] == "::" and reader.template is NO_TEMPLATE and reader.in_source:
        return declarator.name_end > declarator.name + 1  # A member function cannot be declared again.
    i, end = declarator.parameters + 1, declarator.end - 1
    while i < end:
        stop = reader.cursor.next_comma(i, end)
        if _is_value(reader, i, stop):
            return True
        i = stop + 1
    return False


def _is_value(reader: Reader, i: int, stop: int) -> bool:
    tokens = reader.tokens
    first = tokens[i]
    if first in VALUE_MARKS or first in POINTERS or first[0].isdigit():
        return True
    if not is_name(first):
        return False
    after = reader.cursor.name_end(i)
    if tokens[after] in VALUE_MARKS:
        return True
    if tokens[after] == "(":
        return tokens[after + 1] in VALUE_MARKS or tokens[after + 1] == ")"
    last = tokens[after - 1]
    return after == stop and reader.in_source and last[0].islower() and not last.endswith(("_t", "string"))
