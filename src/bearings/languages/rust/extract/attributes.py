"""What the attributes and comments before an item say about it."""

from __future__ import annotations

import re
from typing import Final

from tree_sitter import Node

from bearings.languages.rust.syntax.grammar import source_of

_ATTRIBUTE: Final = re.compile(r"#\s*!?\s*\[\s*([\w:]+)\s*(.*?)\s*\]$", re.DOTALL)
_STRING: Final = re.compile(r'"((?:[^"\\]|\\.)*)"', re.DOTALL)
_DERIVE: Final = re.compile(r"\bderive\s*\(([^)]*)\)")
_CONDITIONAL_PATH: Final = re.compile(r'\((.*),\s*path\s*=\s*"([^"]*)"', re.DOTALL)
_PATH: Final = re.compile(r"[\w:]+")
_ONLY_IN_TESTS: Final = re.compile(r"^test$|^all\((?:[^()]*,)?test[,)]")
_CONDITIONAL_CFG: Final = re.compile(r"\((.*),cfg\((.*)\),?\)")
_PLAIN_ATTRIBUTES: Final = frozenset(
    {"cfg", "doc", "path", "must_use", "deprecated", "should_panic", "allow", "expect"}
)
_TEST_ATTRIBUTES: Final = frozenset(
    {"test", "bench", "rstest", "test_case", "quickcheck", "proptest", "wasm_bindgen_test"}
)


class Preamble:
    def __init__(self) -> None:
        self.doc = ""
        self.first: Node | None = None
        """The first attribute after the doc comment, where the item's span starts."""
        self.condition = ""
        self.derives: list[str] = []
        self.deriving: list[Node] = []
        """The attributes that list those."""
        self.settings: list[Node] = []
        """The attributes that may name functions or types."""
        self.paths: list[tuple[str, str]] = []
        """Each `#[path]`, with its condition."""
        self.is_test = False
        self.is_exported = False
        self.shares_macros = False


NO_PREAMBLE: Final = Preamble()


def read_preamble(nodes: list[Node]) -> Preamble:
    if not nodes:
        return NO_PREAMBLE
    preamble = Preamble()
    docs: list[str] = []
    comments: list[str] = []
    for node in nodes:
        text = source_of(node).decode("utf-8", "replace")
        if text.startswith("///"):
            docs.append(text[3:].strip())
            preamble.first = None
        elif text.startswith("/**"):
            docs.append(_block_text(text))
            preamble.first = None
        elif text.startswith(("//!", "/*!")):
            comments.clear()
        elif text.startswith("//"):
            comments.append(text[2:].strip())
        elif attribute := _ATTRIBUTE.match(text):
            preamble.first = preamble.first or node
            name, rest, derived = attribute[1], attribute[2], len(preamble.derives)
            _read_attribute(preamble, docs, name, rest)
            if len(preamble.derives) > derived:
                preamble.deriving.append(node)
            if "=" in rest and name not in _PLAIN_ATTRIBUTES:
                preamble.settings.append(node)
    preamble.doc = "\n".join(docs or comments).strip()
    return preamble


def inner_preamble(children: list[Node]) -> Preamble:
    """What `//!` and `#![...]` say of the file or module that they open."""
    preamble = Preamble()
    docs: list[str] = []
    for node in children:
        if not node.is_extra and node.type != "inner_attribute_item":
            break
        text = source_of(node).decode("utf-8", "replace")
        if text.startswith("//!"):
            docs.append(text[3:].strip())
        elif text.startswith("/*!"):
            docs.append(_block_text(text))
        elif attribute := _ATTRIBUTE.match(text):
            _read_attribute(preamble, docs, attribute[1], attribute[2])
    preamble.doc = "\n".join(docs).strip()
    return preamble


def condition_of(attributes: list[str]) -> str:
    preamble = Preamble()
    for text in attributes:
        if attribute := _ATTRIBUTE.match(text):
            _read_attribute(preamble, [], attribute[1], attribute[2])
    return preamble.condition


def both(first: str, second: str) -> str:
    """The condition that holds where two do."""
    return f"all({first},{second})" if first and second else first or second


def is_test_only(condition: str) -> bool:
    return bool(condition and _ONLY_IN_TESTS.match(condition))


def _read_attribute(preamble: Preamble, docs: list[str], name: str, rest: str) -> None:
    if name == "cfg":
        preamble.condition = both(preamble.condition, "".join(rest[1:-1].split()))
    elif name in ("derive", "cfg_attr"):
        for names in _DERIVE.findall(name + rest):
            preamble.derives += _PATH.findall(names)
        if "macro_use" in rest:
            preamble.shares_macros = True
        if "cfg(" in rest and (found := _CONDITIONAL_CFG.fullmatch("".join(rest.split()))):
            preamble.condition = both(preamble.condition, f"any(not({found[1]}),{found[2]})")
        if found := _CONDITIONAL_PATH.match(rest):
            preamble.paths.append((found[2], "".join(found[1].split())))
    elif name == "path" and (found := _STRING.search(rest)):
        preamble.paths.append((found[1], ""))
    elif name == "doc" and rest.startswith("=") and (found := _STRING.match(rest[1:].lstrip())):
        docs.append(found[1].strip())
    elif name == "macro_use":
        preamble.shares_macros = True
    elif name == "macro_export":
        preamble.is_exported = True
    elif name.rpartition(":")[2] in _TEST_ATTRIBUTES:
        preamble.is_test = True


def _block_text(comment: str) -> str:
    return "\n".join([line.strip().removeprefix("*").strip() for line in comment[3:-2].split("\n")])
