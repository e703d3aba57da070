"""Decides which branches of `#if` are read together. Only a literal 0 or 1, or a test for assembly, rules a branch out."""

from __future__ import annotations

import re
from collections.abc import Sequence
from itertools import pairwise

CONDITIONAL = re.compile(r"#\s*(if|elif|else|endif)(n?def)?([^/]*)")
ATOM = re.compile(r"[\s(]*(!?)[\s(]*(?:defined[\s(]*)?(\w*)[\s)]*(<|==\s*0\b)?")
USUALLY_TRUE = re.compile(
    r"[1-9]|CONFIG_|IS_ENABLED|HAVE_|__has_|__cpp_|__cplusplus|__STDC|__GNUC__|__GLIBC__|__KERNEL__|__x86_64__"
    r"|.*(?:_HAS_|_HAVE_|(?i:linux|unix|posix))"
)
KNOWN_CONDITIONS = {
    form.format(name): value
    for name in ("__ASSEMBLY__", "__ASSEMBLER__")
    for form, value in (("{}", "0"), ("defined({})", "0"), ("!{}", "1"), ("!defined({})", "1"))
}
MAX_DEPTH = 64  # The standard asks for 63. Deeper groups are kept whole, so that the work stays linear.
COMPLETE_ENDINGS = frozenset(";},:")


class Conditionals:
    def __init__(self, directives: Sequence[tuple[int, int, str]]) -> None:
        self.dead: list[range] = []
        """The rows under `#if 0`."""
        self.unlikely: set[int] = set()
        """The rows that a build on Unix with no special flags would skip. Their symbols lose ties."""
        self._groups: list[list[range]] = []
        open_groups: list[list[tuple[int, str]]] = []
        for row, _, text in directives:
            if text.startswith(("#d", "#in")) or not (match := CONDITIONAL.match(text)):
                continue
            if match[1] == "if":
                open_groups.append([])
            if open_groups:
                condition = "1" if match[1] == "else" else "!" * (match[2] == "ndef") + match[3].strip()
                open_groups[-1].append((row, KNOWN_CONDITIONS.get(condition, condition)))
                if match[1] == "endif" and (marks := open_groups.pop()) and len(open_groups) < MAX_DEPTH:
                    self._close(marks)

    def _close(self, marks: list[tuple[int, str]]) -> None:
        live: list[range] = []
        decided = guessed = False
        for (start, condition), (end, _) in pairwise(marks):
            branch = range(start, end)
            if decided or condition == "0":
                self.dead.append(branch)
            elif guessed or not _is_likely(condition):
                live.append(branch)
                self.unlikely.update(branch)
            else:
                live.insert(0, branch)
                guessed = True
            decided = decided or condition == "1"
        if len(live) > 1:
            self._groups.append(live)

    def choose(self, rows: list[list[str]], turn: int) -> tuple[list[list[str]], set[int]]:
        """The rows to read on this turn, and those that had to be left out.

        Branches that each hold whole declarations or statements are all kept. Of others, such as two heads for one
        body, each turn keeps the next, starting with the likeliest.
        """
        rows = rows.copy()
        for branch in self.dead:
            rows[branch.start : branch.stop] = [[]] * len(branch)
        left_out: set[int] = set()
        for group in self._groups:
            texts = {branch: "".join(map("".join, rows[branch.start : branch.stop])) for branch in group}
            filled = [branch for branch in group if texts[branch]]
            if len(filled) < 2 or all(_is_complete(texts[branch]) for branch in filled):
                continue
            del filled[min(turn, len(filled) - 1)]
            for branch in filled:
                left_out.update(row for row in branch if rows[row])
                rows[branch.start : branch.stop] = [[]] * len(branch)
        return rows, left_out


def _is_complete(text: str) -> bool:
    return text[-1] in COMPLETE_ENDINGS and text.count("{") == text.count("}") and text.count("(") == text.count(")")


def _is_likely(condition: str) -> bool:
    """A guess, which ignores brackets."""
    return any(all(map(_holds, option.split("&&"))) for option in condition.split("||"))


def _holds(atom: str) -> bool:
    match = ATOM.match(atom)
    assert match is not None
    return bool(USUALLY_TRUE.match(match[2])) ^ bool(match[1]) ^ bool(match[3])
