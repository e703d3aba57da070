"""Whether a build takes a file, by its name and its `//go:build` line."""

from __future__ import annotations

import re
from typing import Final

MAX_CONSTRAINT: Final = 2000  # Bytes. One that lists every platform has 300.
SYSTEMS: Final = frozenset(
    re.split(" ", "aix android darwin dragonfly freebsd hurd illumos ios js linux nacl netbsd openbsd plan9 solaris")
) | {"wasip1", "windows", "zos"}
PROCESSORS: Final = frozenset(
    re.split(" ", "386 amd64 arm arm64 loong64 mips mips64 mips64le mipsle ppc ppc64 ppc64le riscv64 s390x sparc64")
) | {"wasm"}
USUAL: Final = frozenset({"linux", "amd64", "unix", "cgo", "gc"})
"""The same on every machine, so that the graph is."""

_PACKAGE: Final = re.compile(rb"^package\b", re.MULTILINE)
_BUILD: Final = re.compile(rb"^//go:build[ \t]+(.*)", re.MULTILINE)
_OLD_BUILD: Final = re.compile(rb"^// ?\+build[ \t]+(.*)", re.MULTILINE)
_TOKEN: Final = re.compile(r"[\w.]+|\|\||[!()]")


def constraint_of(name: str, text: bytes) -> str:
    """All that a file asks of the build, in the syntax of `//go:build`. Empty if nothing."""
    package = _PACKAGE.search(text)
    head = text[: package.start()] if package else b""
    terms: list[str] = []
    if line := _BUILD.search(head):
        terms.append(line[1].decode("utf-8", "replace").strip())
    else:
        for old in _OLD_BUILD.findall(head):
            terms.append(" || ".join(old.decode("utf-8", "replace").split()).replace(",", " && "))
    words = name.partition(".")[0].removesuffix("_test").split("_")[1:]
    if words and words[-1] in PROCESSORS:
        terms.append(words.pop())
    if words and words[-1] in SYSTEMS:
        terms.append(words.pop())
    if len(terms) > 1:
        terms = [f"({term})" if "|" in term else term for term in terms]
    return " && ".join(terms)[:MAX_CONSTRAINT]


def holds(constraint: str, tags: frozenset[str]) -> bool:
    """Every release tag holds."""
    outer: list[tuple[bool, bool, bool]] = []
    earlier, current, negated = False, True, False
    for token in _TOKEN.findall(constraint):
        if token == "!":
            negated = not negated
        elif token == "||":
            earlier, current = earlier or current, True
        elif token == "(":
            outer.append((earlier, current, negated))
            earlier, current, negated = False, True, False
        else:
            value = token in tags or token.startswith("go1.")
            if token == ")" and outer:
                value = earlier or current
                earlier, current, negated = outer.pop()
            current, negated = current and value != negated, False
    return earlier or current


def tags_for(constraint: str, given: frozenset[str]) -> list[str] | None:
    """The project's own tags that make a build take a file. None if it is for another platform, or for no build."""
    if holds(constraint, given):
        return []
    words = {word for word in _TOKEN.findall(constraint) if word[0].isalpha() and not word.startswith("go1.")}
    own = sorted(words - SYSTEMS - PROCESSORS - USUAL - {"ignore", "gccgo"})
    for tags in [[tag] for tag in own] + [own]:
        if holds(constraint, given.union(tags)):
            return tags
    return None
