"""What names stand for, and the sites of using them."""

from __future__ import annotations

from typing import Final

from bearings.facts import kinds
from bearings.facts.entries import Entry
from bearings.facts.expressions import Member, Name, Op
from bearings.facts.operations import OWN
from bearings.languages.python import keys, operations
from bearings.languages.python.extract.reader import Reader
from bearings.languages.python.extract.records import (
    LAST_CONSTANT,
    UNKNOWN,
    Namespace,
    Span,
    Variable,
)

MAX_SIGNATURE: Final = 400  # The engine keeps 300 characters, and a generated table may be one line of megabytes.


def global_value(reader: Reader, name: str) -> int:
    known = reader.globals.get(name)
    if known is not None:
        return known
    module = reader.module
    entries = module.entries.get(name)
    is_variable = name in module.variables
    if name in keys.BUILTINS and not (entries or is_variable or keys.STAR_IMPORTS in module.entries):
        value = reader.shared.add(Op(operations.BUILTIN, (name,)))
        reader.builtins[value] = name
    else:
        if entries and len(entries) == 1 and entries[0].kind == "alias" and not is_variable:
            imported = entries[0].type
            is_renamed = type(imported) is not Name or imported.text != name
            value = reader.shared.add(imported) if is_renamed else reader.shared.share(imported)
        else:
            value = reader.shared.add(Name("", name))
        if entries or not is_variable:
            reader.referable.add(value)
    reader.globals[name] = value
    reader.spellings[value] = name
    return value


def use(reader: Reader, text: str, at: int) -> int:
    """The value of a plain or dotted name that is read."""
    value = reader.scope.names.get(text)
    if "." in text:
        member = attribute(reader, text, at, 0)
        return member if value is None else value
    if value is None:
        value = global_value(reader, text)
        if value in reader.referable:
            reader.refer(value, at)
        elif value not in reader.builtins:
            reader.read(value, at)
    elif value not in reader.referable:
        _read_bound(reader, text, at, 0)
    elif reader.spellings.get(value) == text:
        reader.refer(value, at)
    else:
        _read_bound(reader, text, at, 0)
        reader.refer(reader.held(value), at)
    return value


def use_as_type(reader: Reader, text: str, at: int) -> int:
    mark = reader.sites.mark()
    value = attribute(reader, text, at, 0) if "." in text else use(reader, text, at)
    if reader.sites.mark() > mark:
        if reader.sites.drop_last(value, kinds.REFERENCES):
            reader.refer(reader.operation(operations.AS_TYPE, (value,)), at)
        elif "." not in text:
            for site in reader.sites.take(mark):
                kind = kinds.USES_TYPE if site.kind == kinds.READS else site.kind
                reader.sites.add(kind, site.source, site.line, site.column, site.expression)
    return value


def callee(reader: Reader, text: str, at: int) -> int:
    """The value of a name that is called. The call's own site says what else the name uses."""
    value = reader.scope.names.get(text)
    head, _, name = text.rpartition(".")
    if value is None:
        return reader.member(receiver(reader, head, at), name) if head else global_value(reader, text)
    if head:
        attribute(reader, text, at, 0)
    elif reader.spellings.get(value) == text:
        return value
    else:
        _read_bound(reader, text, at, 0)
    written = reader.shared.items[value]
    return reader.held(value) if type(written) is Member or type(written) is Name else value


def attribute(reader: Reader, text: str, at: int, back: int) -> int:
    """The value of `a.b.c`, whatever the flow knows about it as a whole."""
    head, _, name = text.rpartition(".")
    base = receiver(reader, head, at, back + 1)
    if base == UNKNOWN:
        return UNKNOWN
    value = reader.member(base, name)
    if base > LAST_CONSTANT:
        reader.refer(value, at, back)
    return value


def receiver(reader: Reader, text: str, at: int, back: int = 1) -> int:
    """The value of what stands before a dot."""
    value = reader.scope.names.get(text)
    if "." in text:
        reader.depth.enter()
        member = attribute(reader, text, at, back)
        reader.depth.leave()
        return member if value is None else value
    if value is None:
        value = global_value(reader, text)
    elif reader.spellings.get(value) != text:
        _read_bound(reader, text, at, back)
        return value
    if text < "a" and value in reader.referable:  # In lower case it is hardly a class.
        reader.refer(value, at, back)
    elif value not in reader.builtins:
        reader.read(value, at, back)
    return value


def bound_variable(reader: Reader, name: str) -> int:
    """The variable or field that a name in the current scope is, unless it is a local."""
    namespace = reader.namespace
    is_variable = name in reader.frame.globals if namespace.is_function else name in namespace.variables
    if not is_variable or name in reader.shadowing:
        return UNKNOWN
    if namespace.is_function or namespace is reader.module:
        return global_value(reader, name)
    return reader.member(namespace.type, name)


def _read_bound(reader: Reader, name: str, at: int, back: int) -> None:
    if reader.frame.globals or not reader.namespace.is_function:
        named = bound_variable(reader, name)
        if named != UNKNOWN:
            reader.read(named, at, back)


def define(reader: Reader, name: str, entry: Entry, start: int, identity: str = "") -> None:
    """Let a name stand for a function, class or import. One that always runs replaces those before it."""
    namespace = reader.namespace
    if namespace.is_function:
        if identity:
            reader.facts.publish(identity, entry)
        _bind_referable(reader, name, reader.operation(OWN, (identity,)) if identity else reader.shared.add(entry.type))
        return
    entries = namespace.entries.get(name, [])
    if entries and reader.cursor.indents.get(start) == namespace.indent:
        for earlier in entries:
            if earlier.members:
                reader.facts.publish(namespace.members + name + keys.REPLACED, earlier)
        entries = [earlier for earlier in entries if earlier.flags & keys.OVERLOAD]
    entries.append(entry)
    namespace.entries[name] = entries
    if namespace is reader.module:
        reader.globals.pop(name, None)
        if name in reader.scope.names:
            reader.scope.bind(name, global_value(reader, name))
    else:
        _bind_referable(reader, name, reader.operation(OWN, (namespace.members + name,)))


def _bind_referable(reader: Reader, name: str, value: int) -> None:
    reader.referable.add(value)
    reader.spellings[value] = name
    reader.scope.bind(name, value)


def variable(reader: Reader, namespace: Namespace, name: str, span: Span) -> Variable:
    """A namespace's variable, which the first statement that assigns it defines."""
    known = namespace.variables.get(name)
    if known is not None:
        return known
    kind = "variable" if namespace is reader.module else "field"
    if namespace.kind == "enum" and namespace is reader.namespace and not name.startswith("_"):
        kind = "enumerator"
    id_ = 0
    if name not in namespace.entries:
        signature = reader.text_lines[span.first - 1][:MAX_SIGNATURE].strip()
        identity = f"variable {namespace.members}{name}"
        qualifier = namespace.qualifier
        id_ = reader.facts.define(identity, kind, qualifier, name, span.first, span.last, signature, "", reader.flags)
    made = namespace.variables[name] = Variable(kind, id_, span.first)
    if namespace is reader.module:
        reader.globals.pop(name, None)
    return made
