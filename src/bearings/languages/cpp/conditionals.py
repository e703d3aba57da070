"""Decides which branches of `#if` are read together.

Only a literal 0 or 1, or a test for assembly, rules a branch out.
"""

from __future__ import annotations

import re
from collections.abc import Sequence
from itertools import pairwise

from msgspec import Struct

CONDITIONAL = re.compile(r"#\s*(if|elif|else|endif)(n?def)?([^/]*)")
DEFINE = re.compile(r"#\s*define\s+(\w+)(\s+0\b)?")
FOREIGN = re.compile(r"[^!]*(?:WIN|_MSC|APPLE|BSD)")
ATOM = re.compile(r"[\s(]*(!?)[\s(]*(?:defined[\s(]*)?(\w*)[\s)]*(<|==\s*0\b)?")
USUALLY_TRUE = re.compile(
    r"[1-9]|CONFIG_|IS_ENABLED|HAVE_|__has_|__cpp_|__cplusplus|__STDC|__GNUC__|__GLIBC__|__KERNEL__|__x86_64__"
    r"|_POSIX|.*(?:_HAS_|_HAVE_|(?i:linux|unix|posix)_*$)"
)
KNOWN_CONDITIONS = {
    form.format(name): value
    for name in ("__ASSEMBLY__", "__ASSEMBLER__")
    for form, value in (("{}", "0"), ("defined({})", "0"), ("!{}", "1"), ("!defined({})", "1"))
}
MAX_DEPTH = 16  # Portability headers reach ten. Deeper groups are kept whole, so that the work stays linear.
MAX_GUESSED = 64  # Branches of one group.
STATEMENT_ENDINGS = frozenset(";{}:)")
COMPLETE_ENDINGS = frozenset(";},:")


class Branch(Struct, gc=False):
    row: int
    condition: str
    is_likely: bool


class Conditionals:
    def __init__(self, directives: Sequence[tuple[int, int, str]]) -> None:
        self.dead: list[range] = []
        """The rows that are ruled out."""
        self.unlikely: set[int] = set()
        """The rows that a build on Unix with no special flags would skip. Their symbols lose ties."""
        self._groups: list[list[range]] = []
        self._defined: dict[str, bool] = {}
        has_choices = any(text.startswith(("#el", "# ")) for _, _, text in directives)
        groups: list[list[Branch]] = []
        doubts = 0  # How many of the open branches are unlikely.
        for number, (row, _, text) in enumerate(directives):
            if has_choices and not doubts and (match := DEFINE.match(text)):
                self._defined[match[1]] = match[2] is None
            if text.startswith(("#d", "#in")) or not (match := CONDITIONAL.match(text)):
                continue
            if match[1] == "if":
                groups.append([])
            elif not groups:
                continue
            group = groups[-1]
            doubts -= bool(group) and not group[-1].is_likely
            condition = "1" if match[1] == "else" else "!" * (match[2] == "ndef") + match[3].strip()
            condition = KNOWN_CONDITIONS.get(condition, condition)
            is_first = len(group) < MAX_GUESSED and not any(branch.is_likely for branch in group)
            is_guard = match[2] == "ndef" and _defines(directives[number + 1 : number + 2], condition[1:])
            is_likely = match[1] == "endif" or (is_first and (is_guard or self._is_likely(condition)))
            group.append(Branch(row, condition, is_likely))
            doubts += not group[-1].is_likely
            if match[1] == "endif" and groups.pop() and len(groups) < MAX_DEPTH:
                self._close(group)

    def _is_likely(self, condition: str) -> bool:
        """A guess, which ignores brackets."""
        return any(all(map(self._holds, option.split("&&"))) for option in condition.split("||"))

    def _holds(self, atom: str) -> bool:
        match = ATOM.match(atom)
        assert match is not None
        return self._defined.get(match[2], bool(USUALLY_TRUE.match(match[2]))) ^ bool(match[1]) ^ bool(match[3])

    def _close(self, group: list[Branch]) -> None:
        ranked: list[tuple[bool, bool, int, range]] = []
        decided = False
        for branch, following in pairwise(group):
            rows = range(branch.row, following.row)
            if decided or branch.condition == "0":
                self.dead.append(rows)
            else:
                ranked.append((not branch.is_likely, bool(FOREIGN.match(branch.condition)), branch.row, rows))
            decided = decided or branch.condition == "1"
        live = [rows for *_, rows in sorted(ranked)]
        if len(live) > 1:
            self._groups.append(live)
        for rows in live[len(live) > 1 or (bool(live) and not ranked[0][0]) :]:
            self.unlikely.update(rows)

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
            if len(filled) < 2:
                continue
            above = next(
                (rows[row][-1] for row in range(min(branch.start for branch in filled), -1, -1) if rows[row]), ";"
            )
            if all(_is_complete(texts[branch], above) for branch in filled):
                continue
            del filled[min(turn, len(filled) - 1)]
            for branch in filled:
                left_out.update(row for row in branch if rows[row])
                rows[branch.start : branch.stop] = [[]] * len(branch)
        return rows, left_out


def _defines(directives: Sequence[tuple[int, int, str]], name: str) -> bool:
    return any((match := DEFINE.match(text)) and match[1] == name for _, _, text in directives)


def _is_complete(text: str, above: str) -> bool:
    if text[0] == "{" and above == ")":
        return False  # Two bodies for one head.
    if text[-1] != "," and above not in STATEMENT_ENDINGS and not above.isupper():
        return False
    return text[-1] in COMPLETE_ENDINGS and text.count("{") == text.count("}") and text.count("(") == text.count(")")
