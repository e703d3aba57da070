"""The symbols that a query is after: those that it names, then those that its words find."""

import os
import re

from msgspec import Struct

from bearings.answers import lookup, wording
from bearings.errors import InputError
from bearings.facts.hashing import ID_MASK
from bearings.index.view import View
from bearings.search import names
from bearings.search.ranking import search

MAX_MATCHES = 50
MAX_NAMES_IN_SENTENCE = 4
_LOOKS_LIKE_CODE = re.compile(r"\w(::|->|[._])\w|[a-z0-9][A-Z]|[A-Z]{2}[a-z]|\(\)|^`")


class Matching(Struct):
    ids: list[int]
    scores: list[float]
    """Relative to the best match by words; what the query names has 1 or more."""
    named: int
    """How many of the first ids the query names."""
    total: int
    notes: list[str]


def match(view: View, query: str, path: str | None = None, limit: int = MAX_MATCHES) -> Matching:
    lookup.require_files(view)
    graph, under = view.graph, _prefix(view, path)
    hits = search(graph, query, max(limit, MAX_MATCHES), under)
    scores = {id_: score / hits.scores[0] for id_, score in zip(hits.ids, hits.scores, strict=True)}
    named, notes = _named(view, query)
    if under is not None:
        named = [id_ for id_ in named if any(_is_under(row.path, under) for row in graph.rows(id_))]
    if len(query.split()) > 1:
        named.sort(key=lambda id_: -scores.get(id_, 0))
    ids = list(dict.fromkeys(named + hits.ids))
    if hits.unknown_words and not (named and len(query.split()) == 1):
        notes.append(f"Nothing matches: {', '.join(hits.unknown_words)}.")
    if not hits.complete:
        notes.append("Some words are so common that only their strongest matches were ranked and counted.")
    kept = ids[:limit]
    relative = [1.0 if at < len(named) else scores[id_] for at, id_ in enumerate(kept)]
    return Matching(kept, relative, min(len(named), limit), max(hits.total, len(ids)), notes)


def _named(view: View, query: str) -> tuple[list[int], list[str]]:
    """The symbols that the whole query names, or else the code names within it; and a note on each that is unknown."""
    graph, tokens = view.graph, query.split()
    whole = view.workspace.shown(query.strip("`"))
    if (id_ := lookup.written_id(whole)) and id_ <= ID_MASK and graph.symbol(id_):
        return [graph.aliases.canonical(id_)], []
    found = names.find(graph, whole) or names.find(graph, whole, any_case=True)
    if found and (len(tokens) > 1 or not whole.isidentifier() or graph.short_name(found[0]).lower() == whole.lower()):
        return found, []
    found = []  # One word that only spells a module is still a word.
    notes = []
    for token in [token for token in tokens if _LOOKS_LIKE_CODE.search(token)][:MAX_NAMES_IN_SENTENCE]:
        name = token.strip("`'\",;?!.").removesuffix("'s")
        ids = names.find(graph, name)
        if not ids:
            notes.append(f"No symbol is named {name:.100}; any match is only by its words.")
        elif len(ids) <= MAX_NAMES_IN_SENTENCE:
            found += ids
    return list(dict.fromkeys(found)), notes


def _prefix(view: View, path: str | None) -> str | None:
    if path is None or not path.strip():
        return None
    workspace = view.workspace
    real = os.path.realpath(workspace.absolute(wording.checked_text(path, "path").replace("\0", "")))
    if real == workspace.main.path and not workspace.dirs:
        return None
    if not os.path.exists(real):
        raise InputError(f"There is no file or folder {path:.200}. Paths are relative to {workspace.main.path}.")
    if workspace.root_of(real) is None:
        raise InputError(f"{path:.200} is outside the workspace's roots.")
    prefix = workspace.shown(real + "/" if os.path.isdir(real) else real)
    if not any(_is_under(header.path, prefix) for header in view.headers):
        why = next((problem.reason for problem in view.skipped if problem.path == prefix), None)
        raise InputError(f"Nothing in {path:.200} is indexed: {why or 'it is ignored, or in no supported language'}.")
    return prefix


def _is_under(path: str, prefix: str) -> bool:
    if not prefix:
        return not path.startswith("/")
    return path.startswith(prefix) if prefix.endswith("/") else path == prefix
