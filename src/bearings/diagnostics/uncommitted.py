"""The changes that errors are called new against: those since `HEAD`, and outside git those since the first reading."""

import os
from typing import NamedTuple

from bearings import history
from bearings.diagnostics import source
from bearings.diagnostics.failures import CannotCheckError
from bearings.diagnostics.pool import Pool
from bearings.diagnostics.source import NoText, Text
from bearings.errors import BearingsError
from bearings.workspace.model import is_within


class Base(NamedTuple):
    name: str
    """`HEAD`, or `first read` if no root is in git."""
    trees: tuple[str, ...]
    texts: dict[str, Text]
    """Each changed file that matters to a check, with its text in the base."""
    notes: list[str]


def find(pool: Pool, wait: float) -> Base:
    """The journal has caught up."""
    pool.first_reading.wait(wait)
    workspace = pool.guide.workspace()
    listed = set(pool.guide.listing())
    since_start = {path: text for path, text in pool.journal.first_texts().items() if not pool.is_by_product(path)}
    folders = _checkouts([root.path for root in workspace.roots if not root.missing], listed)

    def is_own(path: str, folder: str) -> bool:
        return next((each for each in folders if is_within(path, each)), None) == folder and pool.follows(path)

    texts: dict[str, Text] = {}
    trees, notes = [], []
    for folder in folders:
        edited = {path: text for path, text in since_start.items() if is_own(path, folder)}
        why = "it is not in a git repository"
        try:
            if repository := history.open_repository(folder, workspace):
                tree = repository.resolve("HEAD")
                # git may have been told to assume that a file is unchanged.
                suspects = [
                    path for path in dict.fromkeys([*edited, *repository.suspects(tree)]) if is_own(path, folder)
                ]
                wanted = [path for path in suspects if path in listed or path in edited or not os.path.lexists(path)]
                texts |= {change.path: _text_of(change) for change in repository.changes(tree, wanted)}
                trees.append(tree)
                continue
        except BearingsError as error:
            why = str(error)
        texts |= {
            path: text for path, text in edited.items() if text is NoText.UNKNOWN or text != pool.journal.text(path)
        }
        notes.append(f"{folder} was compared with the text that the daemon first read, as {why}.")
    return Base("HEAD" if trees else "first read", tuple(trees), texts, notes)


def _checkouts(roots: list[str], files: set[str]) -> list[str]:
    """The roots, and the submodules and repositories in them, the innermost first."""
    seen = set(roots)
    found = list(roots)
    for folder in {os.path.dirname(path) for path in files}:
        while folder not in seen:
            seen.add(folder)
            if os.path.lexists(os.path.join(folder, ".git")) and any(is_within(folder, root) for root in roots):
                found.append(folder)
            folder = os.path.dirname(folder)
    return sorted(found, key=len, reverse=True)


def _text_of(change: history.Change) -> Text:
    if change.old is None:
        return NoText.ABSENT if change.is_new else NoText.UNKNOWN
    try:
        return source.decoded(change.path, change.old)
    except CannotCheckError:
        return NoText.UNKNOWN
