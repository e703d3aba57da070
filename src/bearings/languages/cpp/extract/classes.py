"""Reads classes, structs, unions and enums."""

from __future__ import annotations

from typing import Final

from bearings.facts import kinds
from bearings.facts.entries import Entry
from bearings.facts.expressions import Expr, Name, Op
from bearings.languages.cpp import keys, operations
from bearings.languages.cpp.extract import declarations, expressions, names, symbols, types, uses
from bearings.languages.cpp.extract.reader import NO_TEMPLATE, Context, Owner, Reader
from bearings.languages.cpp.operations import typed
from bearings.languages.cpp.syntax import words
from bearings.languages.cpp.syntax.words import ACCESS, ATTRIBUTES, CLOSERS, ROLES, is_name

MAX_HEAD_WORDS: Final = 12  # Macros and attributes between `class` and its body.
MAX_BASE_TOKENS: Final = 1000  # Outside brackets and templates; a bit-field's `:` must not cost a scan of the file.


class Head:
    """What stands before a class's body."""

    def __init__(self, kind: str, is_scoped: bool, colon: int, opener: int) -> None:
        self.kind = kind
        self.is_scoped = is_scoped
        self.colon = colon
        """The same as `opener` if it has no bases."""
        self.opener = opener
        self.name = ""
        self.written = ""
        """The class or namespace before the name."""
        self.name_start = self.name_end = 0
        self.angle = 0
        """The `<` of a specialisation."""
        self.is_symbol = True
        """Not so in `struct { ... } value;`, where it goes by the name of its variable."""


def class_specifier(reader: Reader, i: int, flags: int) -> tuple[int, Expr, str]:
    """What starts with `class`, `struct`, `union` or `enum`: its end, the type and its spelling."""
    tokens = reader.tokens
    start, kind = i, tokens[i]
    is_scoped = kind == "enum" and tokens[i + 1] in ("class", "struct")
    i += 2 if is_scoped else 1
    if tokens[i + 1] in ("*", "&", ")", ",") and tokens[i].isidentifier():
        return i + 1, names.named(reader, i, i + 1), tokens[i]
    spans, i = _head_names(reader, i)
    opener = _opener(reader, kind, spans, i)
    if not opener:
        return _mention(reader, start, spans, flags)
    head = Head(kind, is_scoped, i, opener)
    end = _decorations_end(reader, reader.closers[opener] + 1)
    _name(reader, head, spans, end, flags)
    outer_start, lead = reader.start, reader.lead
    if reader.owner.in_function:
        reader.start = reader.lead = start
    type_: Expr = None
    if head.name:
        type_ = _definition(reader, head)
    elif kind == "enum":
        _enumerators(reader, opener, operations.builtin("int"), "", "")
    else:
        declarations.in_braces(reader, opener)  # The members of an anonymous union are its owner's.
    reader.start, reader.lead = outer_start, lead
    return end, type_, head.name or kind


def _decorations_end(reader: Reader, i: int) -> int:
    tokens = reader.tokens
    while tokens[i] in ATTRIBUTES or tokens[i] in reader.decorations or tokens[i].startswith("__packed"):
        i = reader.cursor.skip_word(i)
    return i


def _head_names(reader: Reader, i: int) -> tuple[list[tuple[int, int]], int]:
    """The spans of the names that follow a class's keyword, and the index after them and their attributes."""
    tokens = reader.tokens
    spans: list[tuple[int, int]] = []
    for _ in range(MAX_HEAD_WORDS):
        token = tokens[i]
        if token == "[" and tokens[i + 1] == "[":
            i = reader.closers[i] + 1
        elif token in ATTRIBUTES or (tokens[i + 1] == "(" and token not in ROLES and reader.is_macro(token)):
            i = reader.cursor.skip_word(i)
        elif spans and token in ("final", "sealed"):
            i += 1
        elif is_name(token) or token == "::" or (token == "class" and not spans):
            end = max(reader.cursor.name_end(i), i + 1)
            spans.append((i, end))
            i = end
        else:
            break
    return spans, i


def _opener(reader: Reader, kind: str, spans: list[tuple[int, int]], i: int) -> int:
    """The brace of the class's body, or 0."""
    tokens = reader.tokens
    opener = i if tokens[i] == "{" else _body_after_bases(reader, i) if tokens[i] == ":" else 0
    if not opener or not spans or tokens[i - 1] != ")" or kind == "class":
        return opener
    after_name = tokens[spans[-1][1]]
    if after_name in ATTRIBUTES or after_name in reader.decorations:
        return opener
    is_function = kind != "enum" or tokens[reader.closers[opener] - 1] in (";", "}")
    return 0 if is_function else opener  # `struct result HANDLER(void) {`


def _body_after_bases(reader: Reader, i: int) -> int:
    tokens = reader.tokens
    for _ in range(MAX_BASE_TOKENS):
        if tokens[i] == "{":
            return i
        if tokens[i] in CLOSERS or tokens[i] == ";":
            break
        i = reader.cursor.skip_in_type(i)
    return 0


def _mention(reader: Reader, key: int, spans: list[tuple[int, int]], flags: int) -> tuple[int, Expr, str]:
    """A class that is only named: `struct stat info`, or a forward declaration."""
    tokens, template = reader.tokens, reader.template
    if not spans:
        return key + 1, None, tokens[key]
    first = tokens[spans[0][0]]
    is_exported = first in reader.decorations or (tokens[key] == "class" and reader.is_macro(first))
    start, end = spans[1] if len(spans) > 1 and (is_exported or first.endswith(("_API", "_EXPORT"))) else spans[0]
    if tokens[end] == ";" and end == start + 1:
        name = tokens[start]
        if reader.owner.members and not flags & words.IS_FRIEND:
            symbols.publish(reader, name, Entry("forward", origin=reader.owner.name, name=name))
        elif template.names and not flags:
            entry = Entry("forward", parameters=template.parameters, generics=template.names)
            entry.members = f"{symbols.publish(reader, name, entry)}::"  # It may have specialisations only.
    if tokens[key] == "enum" and tokens[end] == ":":
        return types.type_at(reader, end + 1)[0], None, first
    return end, names.named(reader, start, end), "".join(tokens[start:end])


def opaque(reader: Reader, kind: str, at: int, end: int) -> None:
    """`typedef struct Handle Handle;` in a header declares the struct, wherever that is defined."""
    name = reader.tokens[at]
    id_ = symbols.define(reader, kind, name, end, end, kinds.DECLARATION)
    key = symbols.publish(reader, name, Entry("opaque", id_))
    reader.site_of(id_, kinds.DEFINES, at, operations.unary(operations.OPAQUE_TYPE, key))


def _name(reader: Reader, head: Head, spans: list[tuple[int, int]], end: int, flags: int) -> None:
    """Tell a class's name from the macros beside it. With none, it takes that of what it declares, at `end`."""
    tokens = reader.tokens
    likely = [span for span in spans if span[1] > span[0] + 1 or not reader.is_macro(tokens[span[0]])]
    likely = likely or [span for span in spans if tokens[span[0]] not in reader.decorations]
    if likely:
        head.name_start, head.name_end = likely[-1]
        parts = reader.cursor.name_parts(head.name_start, head.name_end)
        last = parts.pop()
        head.name, head.angle = last.name, last.angle
        head.written = "::".join([part.name for part in parts if part.name])
        return
    declared = tokens[types.declarator(reader, end).name]
    if is_name(declared):
        head.name, head.is_symbol = declared, bool(flags & words.IS_TYPEDEF)


def _definition(reader: Reader, head: Head) -> Expr:
    outer = Context(reader)
    owner, template, kind, name = outer.owner, outer.template, head.kind, head.name
    spelt = name + (names.specialisation(reader, head.angle) or "<...>") if head.angle else name
    qualifier = f"{owner.qualifier}{head.written}::" if head.written else owner.qualifier
    id_ = 0
    if head.is_symbol:
        id_ = symbols.define(reader, kind, spelt, head.opener, reader.closers[head.opener], 0, "", qualifier)
    reader.source = id_ or outer.source
    if head.written:
        uses.qualifiers(reader, head.name_start, head.name_end)
        reader.enter(f"{reader.scope}\n{head.written}")
    if head.angle:
        uses.type_name(reader, head.angle - 1, name)
    entry = Entry(kind, id_, None, template.parameters, keys.SCOPED if head.is_scoped else 0)
    entry.generics, entry.origin, entry.name = template.names or owner.generics, reader.scope, name
    if kind != "enum":
        entry.bases = _bases(reader, head.colon, head.opener, id_)
    elif head.colon < head.opener:
        types.type_at(reader, head.colon + 1)
    inner_scope = f"{reader.scope}\n{_publish(reader, head, entry, qualifier, spelt)}"
    type_ = operations.unary(operations.CLASS, inner_scope)
    if owner.in_function:
        names.declare_type(reader, name, type_)
        outer.types = reader.types

    if kind == "enum":
        _enumerators(reader, head.opener, type_, f"{qualifier}{name}::" if head.is_scoped else "", entry.members)
    else:
        inner = reader.owner = Owner(f"{qualifier}{spelt}::", owner.namespace, owner.hidden)
        inner.members, inner.name, inner.generics = entry.members, name, entry.generics
        inner.has_bases = bool(entry.bases)
        reader.enter(inner_scope)
        reader.template = NO_TEMPLATE
        declarations.in_braces(reader, head.opener)
        entry.names = tuple(inner.fields)
    reader.restore(outer)
    return type_


def _publish(reader: Reader, head: Head, entry: Entry, qualifier: str, spelt: str) -> str:
    """Enter a class under each key by which it may be looked for. Gives the step into its scope."""
    owner = reader.owner
    if head.written:
        key = f"{keys.NESTED}{head.written.rpartition('::')[2]}::{spelt}"
        reader.facts.publish(key, entry)
        reader.facts.publish(qualifier + spelt, entry)
    else:
        key = symbols.publish(reader, spelt if head.is_symbol else f"({head.name})", entry)
    if head.angle:
        entry.type = Op(operations.PATTERN, names.template_arguments(reader, head.angle))
        symbols.publish(reader, head.name + keys.SPECIALISATIONS, entry)
    entry.members = f"{key}::"
    local = key.removeprefix(keys.local_key(reader.path, ""))
    if local == key:
        return keys.IN_CLASS + key
    if not (owner.members or owner.hidden or owner.in_function):
        reader.facts.publish(keys.OPAQUE + local, entry)
    return keys.IN_LOCAL_CLASS + local


def _bases(reader: Reader, i: int, end: int, derived: int) -> tuple[Expr, ...]:
    tokens = reader.tokens
    bases: list[Expr] = []
    while i < end:
        i += 1
        while tokens[i] in ACCESS or tokens[i] == "virtual":
            i += 1
        base = types.specifiers(reader, i).base
        bases.append(typed(base, ""))
        if derived and (type(base) is Name or type(base) is Op):
            reader.site_of(derived, kinds.INHERITS, i, bases[-1])
        i = reader.cursor.next_comma(i, end)
    return tuple(bases)


def _enumerators(reader: Reader, opener: int, enum: Expr, qualifier: str, members: str) -> None:
    """Only a scoped enum has a `qualifier`."""
    tokens, end = reader.tokens, reader.closers[opener]
    type_ = typed(enum, "")
    i = opener + 1
    while i < end:
        after = i + 1
        while after < end and tokens[after] != ",":
            after = reader.cursor.skip(after)
        if is_name(tokens[i]) and tokens[i + 1] not in ("(", ">"):
            reader.start = reader.lead = i
            id_ = symbols.define(reader, "enumerator", tokens[i], after, after - 1, 0, "", qualifier)
            _publish_enumerator(reader, tokens[i], Entry("enumerator", id_, type_), members if qualifier else "")
            source, reader.source = reader.source, id_
            value = types.decorations_end(reader, i + 1)
            if tokens[value] == "=":
                after = max(after, expressions.expression(reader, value + 1)[0])
            reader.source = source
        elif tokens[i + 1] == "(":
            expressions.expression(reader, i)
        i = after + 1


def _publish_enumerator(reader: Reader, name: str, entry: Entry, members: str) -> None:
    if members:
        reader.facts.publish(members + name, entry)
    elif reader.owner.in_function:
        reader.bind(name, entry.type)
    else:
        symbols.publish(reader, name, entry)
