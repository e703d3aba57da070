"""The methods that Lombok generates. Each is a symbol on the lines of its field."""

from __future__ import annotations

from tree_sitter import Node

from bearings.facts import kinds
from bearings.facts.entries import Entry, Parameter
from bearings.facts.expressions import Expr, Member
from bearings.facts.operations import outside, own
from bearings.languages.java import keys
from bearings.languages.java.extract import classes
from bearings.languages.java.extract.reader import Field, Holder, Reader


def generate(reader: Reader, holder: Holder) -> None:
    source = reader.source
    for field in holder.fields:
        _accessors(reader, holder, field)
    fields = [field for field in holder.fields if not field.modifiers.flags & keys.STATIC]
    if fields and ("Builder" in holder.annotations or "SuperBuilder" in holder.annotations):
        _builder(reader, holder, fields)
    reader.source = source


def _accessors(reader: Reader, holder: Holder, field: Field) -> None:
    flags = field.modifiers.flags
    asked = {} if flags & keys.STATIC else dict(holder.annotations)
    asked.update(field.modifiers.annotations)
    style = "".join(asked.get("Accessors", "").split())
    is_fluent, is_boolean = "fluent=true" in style, field.written_type == "boolean"
    name = field.name
    stem = name[2:] if is_boolean and name.startswith("is") and name[2:3].isupper() else name[:1].upper() + name[1:]
    value = (Parameter(field.type),)
    if _is_asked(asked, "Getter", "Data" in asked or "Value" in asked):
        getter = name if is_fluent else ("is" if is_boolean else "get") + stem
        _accessor(reader, holder, field, getter, field.type, (), kinds.READS)
    if _is_asked(asked, "Setter", "Data" in asked) and not flags & keys.FINAL:
        chains = "chain=true" in style or (is_fluent and "chain=false" not in style)
        result = holder.this if chains else outside("void")
        _accessor(reader, holder, field, name if is_fluent else "set" + stem, result, value, kinds.WRITES)
    if _is_asked(asked, "With", False):
        _accessor(reader, holder, field, "with" + stem, holder.this, value, kinds.WRITES)


def _is_asked(asked: dict[str, str], annotation: str, is_implied: bool) -> bool:
    return "NONE" not in asked[annotation] if annotation in asked else is_implied


def _builder(reader: Reader, holder: Holder, fields: list[Field]) -> None:
    name, node = holder.name + "Builder", fields[0].node
    key = holder.entry.members + keys.TYPE + name
    builder = classes.open_class(reader, key, "class", name, node, f"class {name} (Lombok)")
    _method(reader, holder, node, "builder", builder.this, (), keys.STATIC)
    if "toBuilder" in holder.annotations.get("Builder", holder.annotations.get("SuperBuilder", "")):
        _method(reader, holder, node, "toBuilder", builder.this, (), 0)
    _method(reader, builder, node, "build", holder.this, (), 0)
    reader.site(kinds.INSTANTIATES, node, own(holder.key))
    for field in fields:
        _accessor(reader, builder, field, field.name, builder.this, (Parameter(field.type),), kinds.WRITES)


def _accessor(
    reader: Reader, owner: Holder, field: Field, name: str, result: Expr, parameters: tuple[Parameter, ...], use: int
) -> None:
    if (name, len(parameters)) not in owner.methods:
        _method(reader, owner, field.node, name, result, parameters, field.modifiers.flags & keys.STATIC)
        reader.site(use, field.node, Member(reader.holder.this, keys.FIELD + field.name))
        if owner.entry.bases:
            reader.site(kinds.OVERRIDES, field.node, Member(owner.this, name))


def _method(
    reader: Reader, owner: Holder, node: Node, name: str, result: Expr, parameters: tuple[Parameter, ...], flags: int
) -> None:
    """Makes it the source of the next sites."""
    spelling = "value" if parameters else ""
    reader.source = reader.define("method", owner.qualifier, name, node, f"{name}({spelling}) (Lombok)", None, spelling)
    reader.facts.publish(owner.entry.members + name, Entry("method", reader.source, result, parameters, flags))
