"""Finds the code in a Vue or Svelte component: its scripts, and the expressions, tags and variables of its template."""

from __future__ import annotations

import re
from typing import Final

# What a part of a template is.
EXPRESSION: Final = 0
HANDLER: Final = 1  # Statements, as in `@click="count++; save()"`.
TAG: Final = 2  # The name of an element that may be a component.
PROPERTY: Final = 3  # The name of an attribute of the latest tag.
NAME: Final = 4  # A name with nothing around it, as in `use:tooltip`.
OPEN: Final = 5  # A scope begins.
CLOSE: Final = 6
# These are patterns that declare variables.
EACH: Final = 7  # For the elements of the latest expression.
AWAITED: Final = 8  # For its result.
HELD: Final = 9  # For its value.
UNKNOWN: Final = 10

QUOTED: Final = rb""""[^"]*+"|'[^']*+'"""
MARKUP: Final = re.compile(rb"<!--|</([A-Za-z][^\s>]*+)\s*+>|<([A-Za-z][^\s/>]*+)|\{")
ATTRIBUTE: Final = re.compile(rb"""\s*+(?:(/?>)|([^\s=>{/"']++)(?:\s*+=\s*+)?|(\S))""")
PLAIN_VALUE: Final = re.compile(QUOTED + rb"|[^\s>]*+")
CODE_MARK: Final = re.compile(rb"""[{}]|"(?:[^"\\\n]|\\.)*+"|'(?:[^'\\\n]|\\.)*+'|/\*[^*]*+\*/""")
TEXT_MARK: Final = re.compile(rb"""[{"']""")
VUE_LOOP: Final = re.compile(rb"\s(?:in|of)\s")
SVELTE_BLOCK: Final = re.compile(rb"\s*+([#:/@])(\w++(?:\s++if\b)?)")
SVELTE_LOOP: Final = re.compile(rb"\sas\s(?!const\b)")
SVELTE_OUTCOME: Final = re.compile(rb"\s(then|catch)\b")
SVELTE_FUNCTIONS: Final = (b"use:", b"transition:", b"in:", b"out:", b"animate:")
VOID: Final = re.compile(rb"area|base|br|col|embed|hr|img|input|link|meta|source|track|wbr")
TYPED: Final = {b"ts": "typescript", b"typescript": "typescript", b"tsx": "tsx"}


class Part:
    def __init__(self, kind: int, start: int = 0, end: int = 0) -> None:
        self.kind = kind
        self.start = start
        self.end = end
        """An expression has a byte on each side that is no part of any other."""


class Attribute:
    def __init__(self, name: bytes, start: int) -> None:
        self.name = name
        self.start = start
        self.value_start = self.value_end = 0
        """Without the quotes."""
        self.expressions: list[Part] = []
        """Those that Svelte puts in braces."""


class Component:
    def __init__(self, source: bytes, is_vue: bool) -> None:
        self.source = source
        self.is_vue = is_vue
        self.dialect = "javascript"
        self.scripts: list[Part] = []
        self.template: list[Part] = []
        self.unread: list[Part] = []
        """What is unfinished, or in a language such as Pug."""
        self.open_elements: list[bytes] = []
        self.open_counts: dict[bytes, int] = {}


def scan(source: bytes, is_vue: bool) -> Component:
    component = Component(source, is_vue)
    at = 0
    while match := MARKUP.search(source, at):
        if match[1]:
            _close_element(component, match[1])
            at = match.end()
        elif match[2]:
            at = _element(component, match[2], match.start(2))
        elif match[0] == b"<!--":
            at = _find(component, b"-->", match.end())
        elif not is_vue:
            at = _closing_brace(component, match.end()) + 1
            _svelte_braces(component, match.end(), at - 1)
        elif source.startswith(b"{{", match.start()) and component.open_elements:
            at = _find(component, b"}}", match.end())
            component.template.append(Part(EXPRESSION, match.end() + 1, at))
        else:
            at = match.end()
    return component


def _find(component: Component, end: bytes, start: int) -> int:
    found = component.source.find(end, start)
    return _unfinished(component, start) if found < 0 else found


def _unfinished(component: Component, start: int) -> int:
    component.unread.append(Part(UNKNOWN, start, len(component.source)))
    return len(component.source)


def _closing_brace(component: Component, start: int) -> int:
    depth = 1
    for mark in CODE_MARK.finditer(component.source, start):
        depth += (mark[0] == b"{") - (mark[0] == b"}")
        if not depth:
            return mark.start()
    return _unfinished(component, start)


def _element(component: Component, name: bytes, start: int) -> int:
    """Read an opening tag, and give where markup goes on."""
    source, template = component.source, component.template
    attributes: list[Attribute] = []
    at = _attributes(component, start + len(name), attributes)
    is_empty = source.endswith(b"/>", 0, at) or VOID.fullmatch(name) is not None
    values = {each.name: source[each.value_start : each.value_end].lower() for each in attributes}
    is_top, language = not component.open_elements, values.get(b"lang", b"")
    is_foreign = component.is_vue and is_top and (name != b"template" or language not in (b"", b"html"))
    is_verbatim = component.is_vue and b"v-pre" in values
    if not is_empty and (is_foreign or is_verbatim or name in (b"script", b"style")):
        end = _find(component, b"</" + name, at)
        if name == b"script" and is_top:
            component.scripts.append(Part(UNKNOWN, at, end))
            component.dialect = TYPED.get(language, component.dialect)
        elif name == b"template" and is_top:
            component.unread.append(Part(UNKNOWN, at, end))
        return end + 1
    template.append(Part(OPEN))
    for attribute in attributes:  # A loop's variables are seen by the attributes before it too.
        if attribute.name == b"v-for":
            _vue_loop(component, attribute.value_start, attribute.value_end)
    template.append(Part(TAG, start, start + len(name)))
    for attribute in attributes:
        if component.is_vue:
            _vue_attribute(component, attribute)
        else:
            _svelte_attribute(component, attribute)
    if is_empty:
        template.append(Part(CLOSE))
    else:
        component.open_elements.append(name)
        component.open_counts[name] = component.open_counts.get(name, 0) + 1
    return at


def _close_element(component: Component, name: bytes) -> None:
    """It also closes those inside it that HTML lets stay open."""
    closed = b""
    while closed != name and component.open_counts.get(name):
        closed = component.open_elements.pop()
        component.open_counts[closed] -= 1
        component.template.append(Part(CLOSE))


def _attributes(component: Component, at: int, found: list[Attribute]) -> int:
    source = component.source
    while match := ATTRIBUTE.match(source, at):
        at = match.end()
        if match[1]:
            return at
        if match[2]:
            found.append(Attribute(match[2], match.start(2)))
            if match.end(2) < at:
                at = _value(component, found[-1], at)
        elif match[3] == b"{" and not component.is_vue:
            found.append(Attribute(b"", at))
            at = _value(component, found[-1], at - 1)
    return _unfinished(component, at)


def _value(component: Component, attribute: Attribute, start: int) -> int:
    source = component.source
    quote = source[start : start + 1]
    is_quoted = quote in (b'"', b"'")
    if component.is_vue or not (is_quoted or quote == b"{"):
        match = PLAIN_VALUE.match(source, start)
        end = match.end() if match else start
    elif is_quoted:
        end = start + 1
        while (mark := TEXT_MARK.search(source, end)) and mark[0] != quote:
            end = _braced_value(component, attribute, mark.end()) if mark[0] == b"{" else mark.end()
        end = mark.end() if mark else len(source)
    else:
        end = _braced_value(component, attribute, start + 1)
    attribute.value_start, attribute.value_end = (start + 1, end - 1) if is_quoted else (start, end)
    return end


def _braced_value(component: Component, attribute: Attribute, start: int) -> int:
    end = _closing_brace(component, start)
    if prefix := re.match(rb"\s*(?:\.\.\.|@attach\b)", component.source[start : min(end, start + 16)]):
        start += prefix.end()
    attribute.expressions.append(Part(EXPRESSION, start, end))
    return end + 1


def _vue_loop(component: Component, start: int, end: int) -> None:
    if word := VUE_LOOP.search(component.source, start, end):
        component.template.append(Part(EXPRESSION, word.end(), end))
        component.template.append(Part(EACH, start, word.start()))


def _vue_attribute(component: Component, attribute: Attribute) -> None:
    name, template = attribute.name, component.template
    start, end = attribute.value_start, attribute.value_end
    argument = name.removeprefix(b"v-bind").removeprefix(b":")
    is_directive = name.startswith((b"v-", b":", b"@", b"#"))
    if argument and (argument != name or not is_directive):
        first = attribute.start + len(name) - len(argument)
        template.append(Part(PROPERTY, first, first + len(argument.partition(b".")[0])))
        if is_directive and not end:  # `:title` is short for `:title="title"`.
            template.append(Part(NAME, first, template[-1].end))
    if not end or name == b"v-for":
        return
    if name.startswith((b"#", b"v-slot")) or name == b"slot-scope":
        template.append(Part(UNKNOWN, start, end))
    elif is_directive:
        template.append(Part(HANDLER if name.startswith((b"@", b"v-on:")) else EXPRESSION, start, end))


def _svelte_attribute(component: Component, attribute: Attribute) -> None:
    name, template = attribute.name, component.template
    start, end = attribute.start + name.find(b":") + 1, attribute.start + len(name.partition(b"|")[0])
    if name.startswith(b"let:"):
        declared = attribute.expressions[0] if attribute.expressions else Part(UNKNOWN, start, end)
        template.append(Part(UNKNOWN, declared.start, declared.end))
        return
    if name and (b":" not in name or name.startswith(b"bind:")):
        template.append(Part(PROPERTY, start, end))
    is_short = not attribute.value_end and name.startswith((b"bind:", b"class:", b"style:"))
    if is_short or name.startswith(SVELTE_FUNCTIONS):
        template.append(Part(NAME, start, end))
    template.extend(attribute.expressions)


def _svelte_braces(component: Component, start: int, end: int) -> None:
    source, template = component.source, component.template
    block = SVELTE_BLOCK.match(source, start, end)
    if block is None:
        template.append(Part(EXPRESSION, start, end))
        return
    sign, word, start = block[1], block[2], block.end()
    if sign in (b":", b"/"):
        template.append(Part(CLOSE))
    if word == b"snippet" and sign == b"#":
        parameters = source.find(b"(", start, end)
        parameters = end if parameters < 0 else parameters
        template += [Part(UNKNOWN, start, parameters), Part(OPEN), Part(UNKNOWN, parameters, end)]
        return
    if sign in (b":", b"#"):
        template.append(Part(OPEN))
    if word == b"each" and (loop := SVELTE_LOOP.search(source, start, end)):
        key = source.find(b"(", loop.end(), end)
        template += [Part(EXPRESSION, start, loop.start()), Part(EACH, loop.end(), end if key < 0 else key)]
        if key >= 0:
            template.append(Part(EXPRESSION, key, end))
    elif word == b"await" and (outcome := SVELTE_OUTCOME.search(source, start, end)):
        template.append(Part(EXPRESSION, start, outcome.start()))
        template.append(Part(AWAITED if outcome[1] == b"then" else UNKNOWN, outcome.end(), end))
    elif word in (b"then", b"catch"):
        template.append(Part(UNKNOWN, start, end))
    elif word == b"const" and (equals := source.find(b"=", start, end)) > 0:
        template += [Part(EXPRESSION, equals + 1, end), Part(HELD, start, equals)]
    else:
        template.append(Part(EXPRESSION, start, end))
