"""The branches of `#if` in a C or C++ text."""

import re
from typing import NamedTuple

_MAX_DEPTH = 20  # Deeper nesting is not written by hand, and would take quadratic time.
_COMMENT_OR_STRING = re.compile(r"""//[^\n]*|/\*.*?\*/|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'""", re.DOTALL)
_DIRECTIVE = re.compile(r"[ \t]*#[ \t]*(if|el|endif)")
_GUARD = re.compile(r"\s*(?:#\s*pragma\s+once\s*)?#\s*ifndef\s+(\w+)\s*#\s*define\s+\1\b")
_LINKAGE_ONLY = re.compile(r'\s*(?:extern\s*"C"\s*\{|\};?)?\s*')


class Branch(NamedTuple):
    first: int
    last: int
    directive: str
    code_lines: list[int]
    """Those that are not blank, a comment or the directive of an inner branch."""


def branches(text: str) -> list[Branch]:
    """Those that hold code, outer ones first, without an include guard."""
    code = _COMMENT_OR_STRING.sub(_blank_comment, text)
    lines = code.split("\n")
    found = []
    open_branches: list[tuple[int, str, list[int]]] = []
    is_guarded = bool(_GUARD.match(code))
    continued = False
    for number, line in enumerate(lines, 1):
        directive = _DIRECTIVE.match(line)
        if directive and directive[1] != "if" and open_branches:
            start, opening, code_lines = open_branches.pop()
            if code_lines and opening:
                found.append(Branch(start + 1, number - 1, opening, code_lines))
        if directive and directive[1] != "endif":
            open_branches.append((number, "" if is_guarded else " ".join(line.rstrip("\\").split()), []))
            is_guarded = False
        if not directive and not continued and open_branches and not _LINKAGE_ONLY.fullmatch(line):
            for _, _, code_lines in open_branches[-_MAX_DEPTH:]:
                code_lines.append(number)
        continued = (continued or bool(directive)) and line.endswith("\\")
    return sorted(found)


def _blank_comment(found: re.Match[str]) -> str:
    return "\n" * found[0].count("\n") if found[0].startswith("/") else found[0]
