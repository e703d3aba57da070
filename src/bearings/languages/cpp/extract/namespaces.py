"""Reads namespaces, their aliases, and what starts with `using`."""

from __future__ import annotations

from bearings.facts.entries import Entry
from bearings.facts.expressions import Expr
from bearings.facts.kinds import IMPORTS_NAME
from bearings.facts.operations import APPLY
from bearings.languages.cpp import keys
from bearings.languages.cpp.extract import declarations, names, symbols, types
from bearings.languages.cpp.extract.reader import Owner, Reader
from bearings.languages.cpp.syntax.words import ATTRIBUTES, is_name


def namespace(reader: Reader, i: int, is_inline: bool) -> int:
    tokens, cursor, owner, scope = reader.tokens, reader.cursor, reader.owner, reader.scope
    start = i + 1
    while tokens[start] == "[" or tokens[start] in ATTRIBUTES or tokens[start] in reader.decorations:
        start = cursor.skip(start) if tokens[start] == "[" else cursor.skip_word(start)
    end = start
    while tokens[end] in ("inline", "::") or is_name(tokens[end]):
        end += 1
        if tokens[end - 1] not in ("inline", "::") and tokens[end] != "::":
            break
    places = [at for at in range(start, end) if is_name(tokens[at])]
    if tokens[end] == "=" and places:
        return _namespace_alias(reader, tokens[places[0]], end)
    opener = types.decorations_end(reader, cursor.skip(end) if tokens[end] == "(" else end)
    if tokens[opener] != "{":
        return i
    inner = Owner(owner.qualifier, owner.namespace, owner.hidden or not places)
    for at in places:
        name = tokens[at]
        if is_inline or tokens[at - 1] == "inline":
            reader.facts.publish(keys.NAMESPACE_ALIAS + inner.qualifier + name, Entry("using"))
            continue
        identity = f"namespace {inner.qualifier}{name}"
        symbols.define(reader, "namespace", name, opener, reader.closers[opener], 0, identity, inner.qualifier)
        inner.qualifier = inner.namespace = f"{inner.qualifier}{name}::"
        reader.enter(f"{reader.scope}\n{keys.IN_NAMESPACE}{name}")
    reader.owner = inner
    after = declarations.in_braces(reader, opener)
    reader.owner = owner
    reader.enter(scope)
    return after


def _namespace_alias(reader: Reader, name: str, equals: int) -> int:
    end = declarations.statement_end(reader, equals)
    target = "".join(reader.tokens[equals + 1 : end])
    reader.use_namespace(f"{name}={target}")
    if not reader.in_source:
        reader.facts.publish(keys.NAMESPACE_ALIAS + reader.owner.qualifier + name, Entry("using", origin=target))
    return end


def using(reader: Reader, i: int) -> int:
    tokens, end = reader.tokens, declarations.statement_end(reader, i)
    if tokens[i + 1] == "namespace":
        target = "".join(tokens[i + 2 : end])
        if target != "std":
            reader.use_namespace(target)
            if not reader.in_source:
                reader.facts.publish(keys.USING + reader.owner.qualifier, Entry("using", origin=target))
        return end
    equals = types.decorations_end(reader, i + 2)
    if tokens[equals] == "=":
        mark = reader.sites.mark()
        alias(reader, tokens[i + 1], types.type_at(reader, equals + 1)[1], end, mark)
    elif tokens[i + 1] != "enum":
        _using_declaration(reader, i + 2 if tokens[i + 1] == "typename" else i + 1)
    return end


def _using_declaration(reader: Reader, start: int) -> None:
    stop = reader.cursor.name_end(start)
    parts = reader.cursor.name_parts(start, stop)
    name = parts.pop().name
    if not parts:
        return
    inherits_constructors = bool(reader.owner.members) and name == parts[-1].name
    named = names.named(reader, start, stop - 2 if inherits_constructors else stop, APPLY)
    reader.site(IMPORTS_NAME, stop - 1, named)
    reader.is_unlikely = reader.cursor.line(start) - 1 in reader.unlikely
    symbols.publish(reader, keys.CONSTRUCTOR if inherits_constructors else name, Entry("using", 0, named))


def alias(reader: Reader, name: str, type_: Expr, end: int, mark: int) -> None:
    template = reader.template
    id_ = symbols.define(reader, "alias", name, end, end)
    reader.sites.adopt(mark, reader.source, id_)
    symbols.publish(reader, name, Entry("alias", id_, type_, template.parameters, generics=template.names))
