"""Reads `macro_rules!`, and the macros that stand among items. None is expanded, yet their common uses are known."""

from __future__ import annotations

import re

from msgspec.structs import replace
from tree_sitter import Node

from bearings.languages.old.expressions import Op
from bearings.languages.old.facts import Entry, Facts
from bearings.languages.rust import keys
from bearings.languages.rust.extract import grammar
from bearings.languages.rust.extract.attributes import (
    NO_PREAMBLE,
    Preamble,
    both,
)
from bearings.languages.rust.extract.bodies import ITEMS
from bearings.languages.rust.extract.grammar import children_of, first_of, name_of, source_of, squeezed
from bearings.languages.rust.extract.macros import QUOTING_MACROS, may_call, without_repetitions
from bearings.languages.rust.extract.modules import ModuleReader
from bearings.languages.rust.extract.types import Context

MAX_NAMED_TYPES = 32  # Of one invocation; a longer list is a table of something else.
MAX_ALTERNATIVES = 20  # Of one `cfg_if!`: each branch's condition names all those before it.

_UNWRAPS = re.compile(rb"(?:Ok|Some|Ready)\((\w+)\)\s*=>\s*\1\b")
_IMPLEMENTED = re.compile(rb"\b([A-Z]\w*+)(?:<[^{};]{0,200}?>)?\s++for\s")
_HAS_ITEMS = re.compile(rb"\b(?:fn|struct|enum|impl|mod|use|static|const|trait|type|macro_rules|extern)\b")
# What macros commonly add to the items that they wrap: `ref` in `static ref`, and lines with an `@marker`.
_NOT_RUST = re.compile(rb"(?<=\bstatic) ref\b|^[ \t]*+@[\w ]*+$", re.MULTILINE)
_CFG = re.compile(r"\[cfg\((.*)\)\]")
_WRAPPING_CFG = re.compile(rb"\$\((?:\s|//.*)*+#\[cfg\(([^\]$]*)\)\]\s*+(?:#\[[^\]]*+\]\s*+)*+\$\w++\s*+\)\*")
_DEFINES_TYPE = re.compile(rb"\b(?:struct|enum)\s++\$")
_INHERENT_IMPL = re.compile(rb"\bimpl(?:<[^{};]{0,200}?>)?\s*+(\$\w++)(?:<[^{};]{0,200}?>)?\s*+\{")


class ItemMacroReader(ModuleReader):
    def __init__(self, facts: Facts) -> None:
        super().__init__(facts)
        self.item_readers |= {
            "macro_definition": self._macro_definition,
            "macro_invocation": self._item_macro,
            "expression_statement": self._stray_statement,
        }

    def _macro_definition(self, node: Node, preamble: Preamble) -> None:
        token = node.child_by_field_id(grammar.NAME)
        name = name_of(token)
        self.source = self.define(node, preamble, "macro", name, token.next_sibling if token else None)
        text = source_of(node)
        flags = keys.PUBLIC if preamble.is_exported else 0
        flags |= (keys.UNWRAPS if _UNWRAPS.search(text) else 0) | (keys.GENERATES if _DEFINES_TYPE.search(text) else 0)
        entry = Entry("macro", self.source, flags=flags, members=self.context.scope, data=self.holder.condition or None)
        if wrapping := _WRAPPING_CFG.search(text):
            entry.type = "".join(wrapping[1].decode("utf-8", "replace").split())
        self.facts.publish(keys.macro(name), entry)
        for trait in dict.fromkeys(_IMPLEMENTED.findall(text)):
            self.facts.publish(keys.impls(trait.decode(), keys.MACRO_TYPE), Entry("macro"))
        self.holder = self.inside(f"{name}!")
        for rule in node.named_children:
            if (expansion := rule.child_by_field_id(grammar.RIGHT)) and may_call(inner := source_of(expansion)[1:-1]):
                self.read_template(expansion, inner)
        self._template_impls(node, name)

    def _template_impls(self, node: Node, name: str) -> None:
        """The methods in `impl $name {..}` are the macro's symbols, and stand for those of each type given to it."""
        holder, context, start = self.holder, self.context, node.start_byte
        for number, header in enumerate(_INHERENT_IMPL.finditer(source_of(node))):
            brace = node.descendant_for_byte_range(start + header.end() - 1, start + header.end())
            if brace is None or brace.type != "{" or (body := brace.parent) is None:
                continue
            text = re.sub(re.escape(header[1]) + rb"\b", b"Self", without_repetitions(source_of(body)))
            identity = f"{holder.identity}{number}"
            self.context = Context(context.scope, identity, self_type=Op("variable", ("Self", identity)))
            self.publish_owner(Entry("impl", type=self.context.self_type))
            self.holder = replace(holder, identity=identity, kind="impl", type_name=keys.macro(name))
            with self.parsed(body, b"impl Self " + text) as root:
                members = children_of(first_of(root).child_by_field_id(grammar.BODY)) if root else []
                self.read_items([member for member in members if _is_plainly_named(member)])
        self.holder, self.context = holder, context

    def _named_types(self, node: Node, path: str, tokens: Node) -> None:
        """The types that an invocation names may get methods from it, and the first may be defined by it."""
        scope, macro = self.context.scope, path.rpartition(":")[2]
        words = [token for token in tokens.named_children if token.type == "identifier"]
        names = list(dict.fromkeys(name for name in map(name_of, words) if name[:1].isupper()))[:MAX_NAMED_TYPES]
        for name in names:
            self.facts.publish(keys.expansions(name), Entry("expansion", members=macro))
        defined = [word for word in words if source_of(word.prev_sibling) in (b"struct", b"enum")]
        for name in map(name_of, defined) if defined else names[:1]:
            entry = Entry("struct", type=Op("type", (scope, name)), flags=keys.PUBLIC | keys.BRACED)
            if defined:
                entry.id = self.define(node, NO_PREAMBLE, "struct", name, None)
            else:
                entry.flags, entry.members = entry.flags | keys.GENERATES, path
            self.publish(node, name, entry, scope)

    def _stray_statement(self, node: Node, preamble: Preamble) -> None:
        first = node.children[0]
        if first.type == "macro_invocation":
            self._item_macro(first, preamble)
        else:
            self.value(first)

    def _item_macro(self, node: Node, preamble: Preamble) -> None:
        """Many macros only wrap items, to add conditions or impls. Those items are read as if they stood bare."""
        children = node.children
        path, tokens = squeezed(children[0]), children[-1]
        name, inner = path.rpartition(":")[2], source_of(tokens)[1:-1]
        if name == "include" and inner.startswith(b'"'):
            self.include(node, inner.decode("utf-8", "replace").strip('"'))
        elif name == "cfg_if":
            self._conditional_items(tokens)
        else:
            if name == "thread_local":
                self.holder = replace(self.holder, wrapper="LocalKey")
            may_wrap = name not in QUOTING_MACROS and name != "bitflags" and _HAS_ITEMS.search(inner)
            holder = self.holder
            self.holder = replace(holder, condition=both(holder.condition, keys.macro(name)))
            if may_wrap and self._wrapped_items(tokens, _NOT_RUST.sub(b"", inner) + b"\n;"):
                self.macro_site(node, path)
                return
            self.holder = holder
            if holder.kind == "module":
                self._named_types(node, path, tokens)
            self.invocation(node)

    def _wrapped_items(self, tokens: Node, text: bytes) -> bool:
        with self.parsed(tokens, text) as root:
            if root is None:
                return True
            members = root.named_children
            if root.has_error and not any(member.type in ITEMS for member in members):
                return False
            self.read_items(members)
        return True

    def _conditional_items(self, tokens: Node) -> None:
        holder, condition = self.holder, ""
        earlier: list[str] = []
        for group in tokens.named_children:
            text = source_of(group)
            if text.startswith(b"[") and (found := _CFG.match(squeezed(group))):
                condition = found[1]
            elif text.startswith(b"{"):
                none_earlier = f"not(any({','.join(earlier[:MAX_ALTERNATIVES])}))" if earlier else ""
                self.holder = replace(holder, condition=both(holder.condition, both(none_earlier, condition)))
                self._wrapped_items(group, text[1:-1])
                earlier.append(condition)
                condition = ""


def _is_plainly_named(member: Node) -> bool:
    name = member.child_by_field_id(grammar.NAME)
    return member.is_extra or (name is not None and name.type == "identifier")
