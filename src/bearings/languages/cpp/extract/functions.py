"""Reads functions.

A definition outside a class has an identity of its own and a DEFINES site, so that the linker, which knows what each
file includes, decides which declaration it is. Two programs' `usage()` thus stay apart.
"""

from __future__ import annotations

import re
from typing import Final

from bearings.facts import kinds
from bearings.facts.depth import TooDeepError
from bearings.facts.entries import Entry, Parameter
from bearings.facts.expressions import Expr, Member, Op
from bearings.facts.operations import APPLY, text_at
from bearings.languages.cpp import keys, operations
from bearings.languages.cpp.extract import expressions, names, statements, symbols, tails, types, uses
from bearings.languages.cpp.extract.reader import NO_TEMPLATE, Context, Owner, Reader, Template
from bearings.languages.cpp.extract.tails import Tail
from bearings.languages.cpp.operations import typed, unary
from bearings.languages.cpp.syntax import words

CONSTRAINT: Final = re.compile(r"enable_?if|\brequires\b|-> decltype|= decltype", re.IGNORECASE)
ABOUT_BUILTINS: Final = re.compile(
    r"!|integ|arith|float|sign|pointer|char|str|same|conver|enum|sizeof|trivial|scalar|decltype"
)


class Head:
    """What a function's name and parameters say."""

    def __init__(self, at: int, name: str, written: str) -> None:
        self.at = at
        self.name = name
        self.written = written
        """The class or namespace before the name."""
        self.kind = "function"
        self.key = name
        self.parameters: tuple[Parameter, ...] = ()
        self.spelling = ""
        self.result: Expr = None
        self.flags = 0
        self.is_local = False


def prototype(reader: Reader, start: int, specifiers: types.Specifiers, declarator: types.Declarator) -> None:
    """A function that is declared in a body."""
    if not reader.cursor.first_row and (specifiers.flags & words.IS_EXTERN or specifiers.spelling == "void"):
        owner, outer_start, lead = reader.owner, reader.start, reader.lead
        reader.owner, reader.start, reader.lead = Owner(owner.namespace, owner.namespace), start, start
        function(reader, specifiers, declarator, Tail(declarator.end))
        reader.owner, reader.start, reader.lead = owner, outer_start, lead


def function(reader: Reader, specifiers: types.Specifiers, declarator: types.Declarator, tail: Tail) -> int:
    """Record a function, read its body if it has one, and give the index after both."""
    outer = Context(reader)
    if specifiers.flags & words.IS_FRIEND:
        if not tail.body:
            types.parameter_types(reader, declarator.parameters)
            return tail.end
        reader.owner = Owner(outer.owner.namespace, outer.owner.namespace, outer.owner.hidden)
    mark = specifiers.mark
    head = _head(reader, specifiers, declarator, tail)
    qualifier = _joined(reader.owner.qualifier, head.written) if head.written else reader.owner.qualifier
    defines = bool(tail.body) or tail.defaulted
    identity = f"{qualifier}{head.name}{head.spelling}"
    if head.kind != "function" or head.is_local or defines:
        identity = f"{reader.path} {identity}"
    last = tails.last_token(reader, tail)
    flags = 0 if defines else kinds.DECLARATION
    id_ = symbols.define(reader, head.kind, head.name, tail.initialisers or tail.end, last, flags, identity, qualifier)
    reader.sites.adopt(mark, reader.source, id_, not defines)  # A call must lie within its caller's definition.
    _relate(reader, head, id_, defines, mark)
    if head.name.startswith("~"):
        _destructor(reader, head, id_, defines)

    is_deduced = specifiers.base is types.AUTO
    if tail.body:
        reader.source = id_
        _read_body(reader, f"{qualifier}{head.name}", tail, last)
        if is_deduced and not tail.arrow:
            head.result = operations.deduced(reader.returned, specifiers.shape + declarator.shape)
    if not head.written:
        result = reader.inliner.inline(head.result) if is_deduced else head.result
        entry = Entry(head.kind, id_, result, head.parameters, head.flags, "", (), outer.template.names, head.spelling)
        if outer.template.names:
            _constrain(entry, outer.template, tail)
        symbols.publish(reader, head.key, entry, head.is_local)
    reader.restore(outer)
    specifiers.mark = reader.sites.mark()
    return last + 1 if tail.body else tail.end


def _head(reader: Reader, specifiers: types.Specifiers, declarator: types.Declarator, tail: Tail) -> Head:
    """This enters the function's scope, and binds its parameters."""
    name, written = declared_name(reader, declarator)
    head = Head(declarator.name, name, written)
    template = reader.template
    if written:
        reader.enter(f"{reader.scope}\n{written}")
    reader.begin_body(reader.source)
    head.parameters, spelling = statements.parameters(reader, declarator.parameters, bool(tail.body or tail.arrow))
    head.spelling = f"({spelling}){tail.qualifiers}"
    if template.names:
        head.spelling += f" template{template.spelling} {specifiers.spelling}"

    if name.startswith("operator ") and not specifiers.spelling:
        head.key, head.result = keys.CONVERSION, _converted_type(reader, declarator.name)
    elif tail.arrow:
        head.result = types.type_at(reader, tail.arrow + 1)[1]
    elif specifiers.spelling:
        head.result = typed(specifiers.base, specifiers.shape + declarator.shape)

    class_name = written.rpartition("::")[2].partition("<")[0] if written else reader.owner.name
    if name == class_name:
        head.kind, head.key = "constructor", keys.CONSTRUCTOR
    elif written or reader.owner.members:
        head.kind = "method"
    else:
        head.is_local = _is_local(reader, name, specifiers.flags)
    head.flags = tail.flags | _entry_flags(specifiers.flags)
    uses.trailing_macros(reader, declarator.end, tail.initialisers or tail.end)
    if template.names:
        head.flags |= _constraints(reader, tail.end)
    return head


def _relate(reader: Reader, head: Head, id_: int, defines: bool, mark: int) -> None:
    """Ask for the declaration that a function defines, or the method that it overrides."""
    in_class = bool(reader.owner.members)
    may_be_declared = not head.is_local or head.name in reader.declared_names
    if head.written or (defines and not in_class and may_be_declared):
        head.flags |= keys.DEFINITION
        operands: list[Expr] = [reader.scope, head.key, head.spelling, "c" if head.flags & keys.CONST else ""]
        for parameter in head.parameters:
            operands.append(parameter.type)
        reader.site_of(id_, kinds.DEFINES, head.at, Op(operations.DEFINED_FUNCTION, tuple(operands)))
        reader.sites.put_first(mark)
    elif not in_class:
        reader.declared_names.add(head.name)
    elif reader.owner.has_bases and head.kind == "method" and not head.flags & keys.STATIC and head.name[0] != "~":
        reader.site_of(id_, kinds.OVERRIDES, head.at, Member(unary(operations.CLASS, reader.scope), head.key))


def _destructor(reader: Reader, head: Head, id_: int, defines: bool) -> None:
    parts = unary(operations.DESTROY_PARTS, reader.scope)
    if defines:
        reader.site_of(id_, kinds.REFERENCES, head.at, parts)
    if reader.owner.has_bases and not head.written:
        reader.site_of(id_, kinds.OVERRIDES, head.at, parts)


def _converted_type(reader: Reader, name: int) -> Expr:
    """The `T` of `operator T()`, which reads as the type of a function."""
    function_type = types.type_at(reader, reader.tokens.index("operator", name) + 1)[1]
    assert type(function_type) is Op
    return typed(function_type.operands[0], text_at(function_type, 1)[:-1])


def _entry_flags(specified: int) -> int:
    flags = keys.STATIC if specified & words.IS_STATIC else 0
    if specified & words.IS_VIRTUAL:
        flags |= keys.VIRTUAL
    if specified & words.IS_EXPLICIT:
        flags |= keys.EXPLICIT
    return flags


def _constrain(entry: Entry, template: Template, tail: Tail) -> None:
    if template.bounds or tail.has_requirement:
        entry.bounds = tuple([*template.bounds, None] if tail.has_requirement else template.bounds)
    if any(parameter.optional for parameter in template.parameters):
        entry.defaults = tuple([parameter.type for parameter in template.parameters])


def _constraints(reader: Reader, end: int) -> int:
    if not CONSTRAINT.search(" ".join(reader.tokens[reader.start : end])):
        return 0
    header = reader.template.spelling
    wants_class = CONSTRAINT.search(header) and not ABOUT_BUILTINS.search(header)
    return keys.CONSTRAINED | keys.WANTS_CLASS if wants_class else keys.CONSTRAINED


def declared_name(reader: Reader, declarator: types.Declarator) -> tuple[str, str]:
    """A name, and the class or namespace that is written before it."""
    tokens, start = reader.tokens, declarator.name
    if declarator.name_end == start + 1:
        return tokens[start], ""
    if tokens[start + 1] == "(" and tokens[start] != "operator":
        return "".join(tokens[start : declarator.name_end]), ""
    uses.qualifiers(reader, start, declarator.name_end)
    parts = reader.cursor.name_parts(start, declarator.name_end)
    last = parts.pop()
    written = [part.name + names.specialisation(reader, part.angle) if part.angle else part.name for part in parts]
    return last.name, "::".join(written)


def _is_local(reader: Reader, name: str, specified: int) -> bool:
    if specified & words.IS_STATIC or reader.owner.hidden or name == "main":
        reader.static_names.add(reader.owner.qualifier + name)
        return True
    return reader.is_c and name in reader.static_names


def _read_body(reader: Reader, qualified: str, tail: Tail, last: int) -> None:
    symbols.attach_body(reader, tail.body, last)
    if tail.flags & keys.CONST:
        reader.enter(f"{reader.scope}\n{keys.IN_CONST_METHOD}")
    if tail.initialisers:
        for start, opener in tails.member_initialisers(reader, tail.initialisers)[1]:
            named = reader.shared.share(names.named(reader, start, opener, APPLY))
            reader.site(kinds.WRITES, start, named)
            given = expressions.arguments(reader, opener)
            if len(given) == 1:
                uses.stored(reader, start, named, given[0])
            reader.construct(start, named, given)
    body(reader, qualified, tail.body, last)


def body(reader: Reader, qualified: str, opener: int, last: int) -> None:
    outer, start, lead = Context(reader), reader.start, reader.lead
    reader.owner = Owner(f"{qualified}::", reader.owner.namespace, False, True)
    reader.template = NO_TEMPLATE
    try:
        statements.statements(reader, opener, last + 1)
    except TooDeepError:
        reader.fault(opener, last)
    reader.restore(outer)
    reader.start, reader.lead = start, lead


def _joined(qualifier: str, written: str) -> str:
    """The qualifier of `void ns::A::f()`, which may repeat the namespace that it stands in."""
    if written.startswith("::"):
        return f"{written[2:]}::"
    first, separator, _ = written.partition("::")
    repeated = f"::{qualifier}".rfind(f"::{first}::") if separator else -1
    return f"{qualifier[:repeated] if repeated >= 0 else qualifier}{written}::"
