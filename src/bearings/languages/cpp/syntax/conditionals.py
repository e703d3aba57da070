"""Decides which branches of `#if` are read together.

Only a literal 0 or 1, or a test for assembly, rules a branch out.
"""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import Final

CONDITIONAL: Final = re.compile(r"#\s*(if|elif|else|endif)(n?def)?([^/]*)")
DEFINE: Final = re.compile(r"#\s*define\s+(\w+)(\s+0\b)?")
FOREIGN: Final = re.compile(r"[^!]*(?:WIN|_MSC|APPLE|BSD|KQUEUE|EVPORT|__sun|_AIX)")
ATOM: Final = re.compile(r"[\s(]*(!?)[\s(]*(?:defined[\s(]*)?(\w*)[\s)]*(<|==\s*0\b)?")
USUALLY_TRUE: Final = re.compile(
    r"[1-9]|CONFIG_|IS_ENABLED|HAVE_|__has_|__cpp_|__cplusplus|__STDC|__GNUC__|__GLIBC__|__KERNEL__|__x86_64__"
    r"|_POSIX|.*(?:_HAS_|_HAVE_|(?i:linux|unix|posix)_*$)"
)
KNOWN_CONDITIONS: Final = {
    form.format(name): value
    for name in ("__ASSEMBLY__", "__ASSEMBLER__")
    for form, value in (("{}", "0"), ("defined({})", "0"), ("!{}", "1"), ("!defined({})", "1"))
}
MAX_DEPTH: Final = 16  # Portability headers reach ten. Deeper groups are kept whole, so that the work stays linear.
MAX_GUESSED: Final = 64  # Branches of one group.
STATEMENT_ENDINGS: Final = frozenset(";{}:)")
COMPLETE_ENDINGS: Final = frozenset(";},:")


class Branch:
    def __init__(self, row: int, condition: str, is_likely: bool) -> None:
        self.row = row
        self.condition = condition
        self.is_likely = is_likely


class Conditionals:
    def __init__(self, directives: list[tuple[int, int, str]], code: list[str]) -> None:
        self._code = code
        self.dead: list[range] = []
        """The rows that are ruled out."""
        self.unlikely: set[int] = set()
        """The rows that a build on Unix with no special flags would skip. Their symbols lose ties."""
        self._groups: list[list[range]] = []
        self._defined: dict[str, bool] = {}
        self._read(directives)

    def _read(self, directives: list[tuple[int, int, str]]) -> None:
        has_choices = any(text.startswith(("#el", "# ")) for _, _, text in directives)
        groups: list[list[Branch]] = []
        doubts = 0  # How many of the open branches are unlikely.
        for number, (row, _, text) in enumerate(directives):
            if has_choices and not doubts and (match := DEFINE.match(text)):
                self._defined[match[1]] = match[2] is None
            if text.startswith(("#d", "#in")) or not (match := CONDITIONAL.match(text)):
                continue
            word = match[1]
            if word == "if":
                groups.append([])
            elif not groups:
                continue
            group = groups[-1]
            if group and not group[-1].is_likely:
                doubts -= 1
            if word == "endif":
                groups.pop()
                if len(groups) < MAX_DEPTH:
                    self._close(group, row)
                continue
            negation = "!" if match[2] == "ndef" else ""
            condition = "1" if word == "else" else negation + match[3].strip()
            condition = KNOWN_CONDITIONS.get(condition, condition)
            is_first = len(group) < MAX_GUESSED and not any(branch.is_likely for branch in group)
            is_guard = bool(negation) and _defines(directives[number + 1 : number + 2], condition[1:])
            is_likely = is_first and (is_guard or self._is_likely(condition))
            group.append(Branch(row, condition, is_likely))
            if not is_likely:
                doubts += 1

    def _is_likely(self, condition: str) -> bool:
        """A guess, which ignores brackets."""
        return any(all(map(self._holds, option.split("&&"))) for option in condition.split("||"))

    def _holds(self, atom: str) -> bool:
        match = ATOM.match(atom)
        assert match is not None
        negation, name, compared_with_little = match.groups()
        is_set = self._defined.get(name, bool(USUALLY_TRUE.match(name)))
        return is_set if bool(negation) == bool(compared_with_little) else not is_set

    def _close(self, group: list[Branch], last_row: int) -> None:
        likely: list[range] = []
        possible: list[range] = []
        foreign: list[range] = []
        decided = False
        for number, branch in enumerate(group, 1):
            rows = range(branch.row, group[number].row if number < len(group) else last_row)
            if decided or branch.condition == "0":
                self.dead.append(rows)
            elif branch.is_likely:
                likely.append(rows)
            elif FOREIGN.match(branch.condition):
                foreign.append(rows)
            else:
                possible.append(rows)
            decided = decided or branch.condition == "1"
        if (
            likely
            and possible
            and len(possible + foreign) > 1
            and not any(self._code[likely[0].start : likely[0].stop])
        ):
            likely, possible = possible[:1], likely + possible[1:]  # Something must rank the branches that hold code.
        live = likely + possible + foreign
        if len(live) > 1:
            self._groups.append(live)
        is_first_taken = len(live) > 1 or bool(likely)  # Of several, some branch is built.
        for rows in live[1:] if is_first_taken else live:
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
            above = _token_above(rows, min(branch.start for branch in filled))
            if all(_is_complete(texts[branch], above) for branch in filled):
                continue
            del filled[min(turn, len(filled) - 1)]
            for branch in filled:
                left_out.update(row for row in branch if rows[row])
                rows[branch.start : branch.stop] = [[]] * len(branch)
        return rows, left_out


def _defines(directives: Sequence[tuple[int, int, str]], name: str) -> bool:
    return any((match := DEFINE.match(text)) and match[1] == name for _, _, text in directives)


def _token_above(rows: list[list[str]], start: int) -> str:
    for row in range(start, -1, -1):
        if rows[row]:
            return rows[row][-1]
    return ";"


def _is_complete(text: str, above: str) -> bool:
    if text[0] == "{" and above == ")":
        return False  # Two bodies for one head.
    if text[-1] != "," and above not in STATEMENT_ENDINGS and not above.isupper():
        return False
    return text[-1] in COMPLETE_ENDINGS and text.count("{") == text.count("}") and text.count("(") == text.count(")")
