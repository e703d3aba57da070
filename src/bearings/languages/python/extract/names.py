"""What names stand for, and the sites of using them."""

from __future__ import annotations

from typing import Final

from bearings.facts.entries import Entry
from bearings.facts.expressions import Name, Op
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


def value_of(reader: Reader, name: str) -> int:
    """Of a plain name, with no site."""
    value = reader.scope.names.get(name)
    return global_value(reader, name) if value is None else value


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
            value = reader.shared.add(entries[0].type)
        else:
            value = reader.shared.add(Name("", name))
        if entries or not is_variable:
            reader.referable.add(value)
    reader.globals[name] = value
    return value


def use(reader: Reader, text: str, at: int) -> int:
    """The value of a plain or dotted name that is read."""
    value = reader.scope.names.get(text)
    if value is None:
        if "." in text:
            return attribute(reader, text, at, 0)
        value = global_value(reader, text)
    if value in reader.referable:
        reader.refer(value, at)
    return value


def use_as_type(reader: Reader, text: str, at: int) -> int:
    return attribute(reader, text, at, 0) if "." in text else use(reader, text, at)


def attribute(reader: Reader, text: str, at: int, back: int) -> int:
    """The value of `a.b.c`, whatever the flow knows about it as a whole."""
    head, _, name = text.rpartition(".")
    base = receiver(reader, head, at, back + 1)
    if base == UNKNOWN:
        return UNKNOWN
    value = reader.member(base, name)
    if base > LAST_CONSTANT and not _is_own_field(reader, base, name):
        reader.refer(value, at, back)
    return value


def receiver(reader: Reader, text: str, at: int, back: int = 1) -> int:
    """The value of what stands before a dot."""
    value = reader.scope.names.get(text)
    if value is not None:
        return value
    if "." in text:
        reader.depth.enter()
        value = attribute(reader, text, at, back)
        reader.depth.leave()
        return value
    value = global_value(reader, text)
    if text < "a" and value in reader.referable:  # In lower case it is a module, which gets no such edge.
        reader.refer(value, at, back)
    return value


def _is_own_field(reader: Reader, base: int, name: str) -> bool:
    owner = reader.frame.owner
    return owner is not None and base == owner.instance and name in owner.variables and name not in owner.entries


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
    made = namespace.variables[name] = Variable(kind, id_)
    if namespace is reader.module:
        reader.globals.pop(name, None)
    return made
