"""Decides which branches of `#if` are read together. No condition is evaluated, except a literal 0 or 1."""

from __future__ import annotations

import re
from collections.abc import Sequence

CONDITIONAL = re.compile(r"#\s*(if|el|endif)(?:(?:if)?\s+([01])\s*(?:/|$))?")
MAX_DEPTH = 64  # The standard asks for 63. Deeper groups are kept whole, so that the work stays linear.
COMPLETE_ENDINGS = frozenset(";},:")


class Conditionals:
    def __init__(self, directives: Sequence[tuple[int, int, str]]) -> None:
        self.dead: list[range] = []
        """The rows under `#if 0`."""
        self._groups: list[list[range]] = []
        open_groups: list[list[tuple[int, str | None]]] = []
        for row, _, text in directives:
            if text.startswith(("#d", "#in")) or not (match := CONDITIONAL.match(text)):
                continue
            if match[1] == "if":
                open_groups.append([])
            if open_groups:
                open_groups[-1].append((row, match[2]))
                if match[1] == "endif":
                    self._close(open_groups.pop(), len(open_groups))

    def _close(self, marks: list[tuple[int, str | None]], depth: int) -> None:
        live, decided = [], False
        for (start, literal), (end, _) in zip(marks, marks[1:], strict=False):
            if depth < MAX_DEPTH:
                (self.dead if decided or literal == "0" else live).append(range(start, end))
            decided = decided or literal == "1"
        if len(live) > 1:
            self._groups.append(live)

    def choose(self, rows: list[list[str]], turn: int) -> tuple[list[list[str]], set[int]]:
        """The rows to read on this turn, and those that had to be left out.

        Branches that each hold whole declarations or statements are all kept. Of others, such as two heads for one
        body, each turn keeps the next.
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
