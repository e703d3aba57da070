"""Reads `macro_rules!`, and the macros that stand among items. None is expanded, yet their common uses are known."""

from __future__ import annotations

import re
from typing import Final

from tree_sitter import Node

from bearings.facts.entries import Entry
from bearings.languages.rust import keys, operations
from bearings.languages.rust.extract import macros
from bearings.languages.rust.extract.attributes import NO_PREAMBLE, Preamble, both, condition_of
from bearings.languages.rust.extract.context import Context
from bearings.languages.rust.extract.modules import include
from bearings.languages.rust.extract.reader import Reader
from bearings.languages.rust.extract.symbols import define, publish, publish_owner
from bearings.languages.rust.extract.types import variable
from bearings.languages.rust.syntax import grammar
from bearings.languages.rust.syntax.grammar import children_of, first_of, name_of, source_of, squeezed

MAX_NAMED_TYPES: Final = 32  # Of one invocation; a longer list is a table of something else.
MAX_ALTERNATIVES: Final = 20  # Of one `cfg_if!`: each branch's condition names all those before it.

_UNWRAPS: Final = re.compile(rb"(?:Ok|Some|Ready)\((\w+)\)\s*=>\s*\1\b")
_IMPLEMENTED: Final = re.compile(rb"\b([A-Z]\w*+)(?:<[^{};]{0,200}?>)?\s++for\s")
_HAS_ITEMS: Final = re.compile(rb"\b(?:fn|struct|enum|impl|mod|use|static|const|trait|type|macro_rules|extern)\b")
# What macros commonly add to the items that they wrap: `ref` in `static ref`, and lines with an `@marker`.
_NOT_RUST: Final = re.compile(rb"(?<=\bstatic) ref\b|^[ \t]*+@[\w ]*+$", re.MULTILINE)
_CFG: Final = re.compile(r"\[cfg\((.*)\)\]")
_WRAPPING: Final = re.compile(rb"\$\(((?:\s|//.*|#\[[^\]$]*+\])*+)\$\w++\s*+\)\*")
_ATTRIBUTE: Final = re.compile(r"#\[[^\]]*+\]")
_DEFINES_STATIC: Final = re.compile(rb"\bstatic\s++\$\w++\s*+:\s*+([$\w:]++)<\s*+\$\w++\s*+>")
_INVOKED: Final = re.compile(rb"\b(\w++)!\s*+[({]")
_NAMES_TYPE: Final = re.compile(rb"struct |enum ")
_DEFINES_TYPE: Final = re.compile(rb"\b(?:struct|enum)\s++\$")
_INHERENT_IMPL: Final = re.compile(rb"\bimpl(?:<[^{};]{0,200}?>)?\s*+(\$\w++)(?:<[^{};]{0,200}?>)?\s*+\{")


def definition(reader: Reader, node: Node, preamble: Preamble) -> None:
    token, text = node.child_by_field_id(grammar.NAME), source_of(node)
    name = name_of(token)
    define(reader, node, preamble, "macro", name, token.next_sibling if token else None)
    entry = Entry("macro", reader.source, condition=reader.holder.condition, origin=reader.context.scope)
    if preamble.is_exported:
        entry.flags |= keys.PUBLIC
    if reader.holder.shares_macros:
        entry.flags |= keys.MACRO_USE
    if _UNWRAPS.search(text):
        entry.flags |= keys.UNWRAPS
    if _DEFINES_TYPE.search(text):
        entry.flags |= keys.GENERATES
    for wrapping in _WRAPPING.finditer(text):
        entry.type = entry.type or condition_of(_ATTRIBUTE.findall(wrapping[1].decode("utf-8", "replace")))
    if static := _DEFINES_STATIC.search(text):
        entry.decorated = operations.named_type(reader.context.scope, static[1].decode().replace("$crate", "crate"), [])
    elif b"static" in text:
        entry.names = tuple({invoked.decode(): None for invoked in _INVOKED.findall(text)})
    reader.facts.publish(keys.macro(name), entry)
    for trait in dict.fromkeys(_IMPLEMENTED.findall(text)):
        reader.facts.publish(keys.impls(trait.decode(), keys.MACRO_TYPE), Entry("macro"))
    reader.holder = reader.holder.inside(f"{name}!")
    for rule in node.named_children:
        expansion = rule.child_by_field_id(grammar.RIGHT)
        if expansion is not None and macros.may_name(inner := source_of(expansion)[1:-1]):
            macros.read_template(reader, expansion, inner)
    _template_impls(reader, node, name)


def invocation(reader: Reader, node: Node, preamble: Preamble) -> None:
    children = node.children
    path, tokens = squeezed(children[0]), children[-1]
    name, inner = path.rpartition(":")[2], source_of(tokens)[1:-1]
    if name == "include" and inner.startswith(b'"'):
        include(reader, node, inner.decode("utf-8", "replace").strip('"'))
    elif name == "cfg_if":
        _conditional_items(reader, tokens)
    else:
        first_symbol = len(reader.facts.definitions)
        has_items = _wrapped_items(reader, path, tokens, inner)
        if reader.holder.kind == "module":
            read = {symbol.name for symbol in reader.facts.definitions[first_symbol:]} if has_items else None
            _named_types(reader, node, path, tokens, read)
        if has_items:
            macros.macro_site(reader, node, path)
        else:
            macros.invocation(reader, node)


def stray_statement(reader: Reader, node: Node, preamble: Preamble) -> None:
    first = first_of(node)
    if first.type == "macro_invocation":
        invocation(reader, first, preamble)
    else:
        reader.value(first)


def _template_impls(reader: Reader, node: Node, name: str) -> None:
    """The methods in `impl $name {..}` are the macro's symbols, and stand for those of each type given to it."""
    holder, context, start = reader.holder, reader.context, node.start_byte
    for number, header in enumerate(_INHERENT_IMPL.finditer(source_of(node))):
        brace = node.descendant_for_byte_range(start + header.end() - 1, start + header.end())
        body = brace.parent if brace is not None and brace.type == "{" else None
        if body is None:
            continue
        text = re.sub(re.escape(header[1]) + rb"\b", b"Self", macros.without_repetitions(source_of(body)))
        reader.context, reader.holder = Context(context.scope), holder.copy()
        reader.context.owner = reader.holder.identity = f"{holder.identity}{number}"
        reader.context.self_type = variable(reader, "Self")
        reader.holder.kind, reader.holder.type_name = "impl", keys.macro(name)
        publish_owner(reader, Entry("impl", type=reader.context.self_type))
        root = reader.enter_text(body, b"impl Self " + text)
        if root is not None:
            members = children_of(first_of(root).child_by_field_id(grammar.BODY))
            reader.items([member for member in members if _is_plainly_named(member)])
        reader.leave_text()
    reader.holder, reader.context = holder, context


def _is_plainly_named(member: Node) -> bool:
    name = member.child_by_field_id(grammar.NAME)
    return member.is_extra or (name is not None and name.type == "identifier")


def _named_types(reader: Reader, node: Node, path: str, tokens: Node, read: set[str] | None) -> None:
    """The types that an invocation names may get methods from it, and the first may be defined by it.

    `read` has the names of the items that were read in it, if it holds any.
    """
    scope, macro, source = reader.context.scope, path.rpartition(":")[2], reader.source
    if read is not None and not _NAMES_TYPE.search(source_of(tokens)):
        return
    names: list[str] = []
    defined: dict[str, Node] = {}
    previous = ""
    for token in tokens.children:
        kind = token.type
        if kind == "identifier":
            name = name_of(token)
            if previous in ("struct", "enum"):
                defined[name] = token
            elif read is None and name[:1].isupper() and name not in names and len(names) < MAX_NAMED_TYPES:
                names.append(name)
        previous = kind
    for name in dict.fromkeys(names + list(defined)):
        reader.facts.publish(keys.expansions(name), Entry("expansion", names=(macro,)))
    for name in list(defined) or names[:1]:
        entry = Entry("struct", type=operations.named_type(scope, name, []), flags=keys.PUBLIC | keys.BRACED)
        if not defined:
            entry.flags |= keys.GENERATES
            entry.names = (path,)
        elif read is None or name not in read:
            entry.id = define(reader, node if len(defined) == 1 else defined[name], NO_PREAMBLE, "struct", name, None)
        else:
            continue
        publish(reader, node, name, entry, scope)
    reader.source = source


def _wrapped_items(reader: Reader, path: str, tokens: Node, inner: bytes) -> bool:
    """Many macros only wrap items, to add conditions or impls. Reads any as if they stood bare."""
    name = path.rpartition(":")[2]
    if name in macros.QUOTING_MACROS or name == "bitflags" or not _HAS_ITEMS.search(inner):
        return False
    holder = reader.holder
    reader.holder = holder.under(keys.macro(name))
    reader.holder.wrapper = path
    has_items = _read_items(reader, tokens, _NOT_RUST.sub(b"", inner) + b"\n;")
    reader.holder = holder
    return has_items


def _read_items(reader: Reader, tokens: Node, text: bytes) -> bool:
    root = reader.enter_text(tokens, text)
    members = children_of(root)
    is_code = root is None or not root.has_error or not grammar.ITEMS.isdisjoint([member.type for member in members])
    if is_code:
        reader.items(members)
    reader.leave_text()
    return is_code


def _conditional_items(reader: Reader, tokens: Node) -> None:
    holder, condition = reader.holder, ""
    earlier: list[str] = []
    for group in tokens.named_children:
        text = source_of(group)
        if text.startswith(b"[") and (found := _CFG.match(squeezed(group))):
            condition = found[1]
        elif text.startswith(b"{"):
            none_earlier = f"not(any({','.join(earlier[:MAX_ALTERNATIVES])}))" if earlier else ""
            reader.holder = holder.under(both(none_earlier, condition))
            _read_items(reader, group, text[1:-1])
            earlier.append(condition)
            condition = ""
