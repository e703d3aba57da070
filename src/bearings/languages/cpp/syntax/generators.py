"""Macros that declare something: `#define GETTER(type, name) type name() const { return name##_; }`.

Their class is `+(parameters)=` and their body. They are expanded only where a declaration may stand.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import Final

from bearings.languages.cpp.syntax.words import POINTERS, PREFIX_WORDS, STATEMENT_WORDS, words

GENERATOR: Final = "+"
MAX_EXPANSION: Final = 5000  # Tokens. A long argument may be used many times.
HEAD_ENDS: Final = words("( { = ; [ :")
IN_HEAD: Final = frozenset(POINTERS) | words(":: < > , ## ~ ...")


def declares(parameters: Sequence[str], body: Sequence[str]) -> bool:
    """Whether a body starts as a declaration does, with a type and a name, and depends on an argument."""
    count, previous = 0, "##"
    for token in body:
        if token in HEAD_ENDS:
            return count > 1 and previous != "##" and any(parameter in body for parameter in parameters)
        if token in STATEMENT_WORDS or token in PREFIX_WORDS or not (token.isidentifier() or token in IN_HEAD):
            return False
        if token.isidentifier() and previous not in ("##", "::", "<", ",") and count:
            count += 1
        count, previous = count or 1, token
    return count > 1 and previous.isidentifier() and "##" in body


def generated(class_: str, arguments: list[list[str]]) -> list[str]:
    """The tokens that a use stands for, or none if it has too few arguments."""
    head, _, body = class_.partition("=")
    parameters = head[2:-1].split(",")
    values = bound_arguments(parameters, arguments)
    if len(values) < len(parameters):
        return []
    result: list[str] = []
    previous = ""
    for token in body.split():
        value = ['"'] if previous == "#" else values.get(token, [token])
        if previous == "##" and value and result and result[-1].isidentifier():
            result[-1] += value[0]
            result += value[1:]
        elif token != "#" and token != "##":
            result += value
        if len(result) > MAX_EXPANSION:
            return []
        previous = token
    return result


def bound_arguments(parameters: list[str], arguments: list[list[str]]) -> dict[str, list[str]]:
    values = dict(zip(parameters, arguments, strict=False))
    last = parameters[-1]
    if last.endswith("..."):
        values.pop(last, None)
        values[last.removesuffix("...") or "__VA_ARGS__"] = _joined(arguments[len(parameters) - 1 :])
    return values


def mocked(macro: str, arguments: list[list[str]]) -> list[str]:
    """The method that one of GoogleMock's macros declares."""
    if macro == "MOCK_METHOD":
        if len(arguments) < 3:
            return []
        qualifiers = ["const"] if len(arguments) > 3 and "const" in arguments[3] else []
        return _unbracketed(arguments[0]) + arguments[1] + _parameters(arguments[2]) + qualifiers
    signature = _joined(arguments[1:])
    depth = 0
    for at in range(len(signature) - 1, 0, -1):
        depth += int(signature[at] == ")") - int(signature[at] == "(")
        if not depth:
            return signature[:at] + arguments[0] + signature[at:] + (["const"] if "CONST" in macro else [])
    return []


def _joined(arguments: list[list[str]]) -> list[str]:
    tokens: list[str] = []
    for argument in arguments:
        tokens += [",", *argument]
    return tokens[1:]


def _unbracketed(tokens: list[str]) -> list[str]:
    return tokens[1:-1] if tokens[:1] == ["("] else tokens


def _parameters(tokens: list[str]) -> list[str]:
    """Without the brackets that hide the commas of a type."""
    kept: list[str] = []
    hiding: list[bool] = []
    for at, token in enumerate(tokens):
        if token == "(":
            hiding.append(len(hiding) == 1 and tokens[at - 1] in ("(", ","))
            if hiding[-1]:
                continue
        elif token == ")" and hiding and hiding.pop():
            continue
        kept.append(token)
    return kept
