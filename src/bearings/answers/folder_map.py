"""A map of a folder: its parts, their most used symbols and entry points, and which part depends on which."""

from __future__ import annotations

import os
from collections import Counter, defaultdict
from collections.abc import Iterable

import numpy as np
from msgspec.structs import replace

from bearings.answers import files, gaps, wording
from bearings.answers.entry_points import entry_points
from bearings.answers.plurals import counted
from bearings.answers.use_links import is_test_file
from bearings.errors import InputError
from bearings.facts import kinds
from bearings.index.view import View
from bearings.records import Part, Symbol, Trace
from bearings.store.arrays import Array, distinct
from bearings.store.edge_segment import TARGET, files_of, kinds_of
from bearings.store.graph import Graph

MAX_FILES_SAMPLED = 4000  # Their edges are counted in well under a second.
MAX_NAMED = 6  # Symbols, or other parts, in one part's row.
MAX_DOC_SHOWN = 100
DOMINANT_SHARE = 0.6  # A folder with this much of the source is shown by its own parts.
_OWN_FILES = ("__init__.py", "mod.rs", "lib.rs", "index.ts", "index.js")
_MINOR_KINDS = ("file", "namespace", "module", "field", "enumerator", "constructor")
_UNCOUNTED = [*kinds.GUESSES, kinds.DEFINES]


def folders_named(view: View, written: str) -> list[str]:
    """The folder with that path, or else those whose paths end so. Each ends with a slash, but for the main root."""
    path = files.shown_path(view, written)
    paths = files.all_paths(view)
    if not path or any(each.startswith(f"{path}/") for each in paths):
        return [path and f"{path}/"]
    inner = f"/{path}/"
    return sorted({each[: each.index(inner) + len(inner)] for each in paths if inner in each})


def folder_map(view: View, found: Trace, folder: str, budget: int) -> Trace:
    inside = [path for path in files.all_paths(view) if path.startswith(folder) and (folder or path[0] != "/")]
    indexed = view.account.indexed
    groups = _grouped(folder, inside, indexed.keys())
    sources = {part: [path for path in paths if path in indexed] for part, paths in groups.items()}
    usage = _Usage(view.graph, folder, {part: paths for part, paths in sources.items() if paths})
    order = sorted(groups, key=lambda part: (not sources[part], is_test_file(part), -usage.weight(part), part))
    if found.offset and found.offset >= len(order):
        raise InputError(f"There are {len(order)} parts; offset {found.offset} is past them.")
    notes = gaps.gap_notes(view, under=folder)
    if usage.step > 1:
        notes.append(f"Uses are counted in one file of every {usage.step}.")
    if not folder and view.workspace.dirs:
        notes.append(f"Other roots have maps of their own: {', '.join(root.path for root in view.workspace.dirs)}.")
    symbol = Symbol(
        id=0, name=folder or "./", kind="folder", language="", path=folder or "./", line=0, end_line=0,
        signature="", doc="", is_test=is_test_file(folder),
    )  # fmt: skip
    entries = [] if found.offset else entry_points(view, folder, inside, budget // 8)
    found = replace(found, symbol=symbol, depth=1, total=len(order), entry_points=entries, notes=notes)
    room = budget - len(map_text(found)) - 100
    parts = []
    for name in order[found.offset : found.offset + room // 10]:
        parts.append(usage.part(name, len(sources[name]), len(groups[name]) - len(sources[name])))
    page = _fitted(folder, parts, room)
    end = found.offset + len(page)
    return replace(found, parts=page, next_offset=end if end < found.total else None)


def map_text(found: Trace) -> str:
    assert found.symbol is not None
    folder = found.symbol.path.removeprefix("./")
    lines = [f"Map of {found.symbol.path}: {counted(found.total, 'part')}, the most used first"]
    if found.entry_points:
        lines.append(f"Entry points: {'; '.join(found.entry_points)}")
    lines += [_part_text(folder, part) for part in found.parts if part.source_files]
    if rest := [_part_text(folder, part) for part in found.parts if not part.source_files]:
        lines.append(f"With no indexed source: {', '.join(rest)}")
    if found.next_offset is not None:
        lines.append(f"… {found.total - found.next_offset:,} more; continue with offset={found.next_offset}")
    return "\n".join(lines + wording.note_lines(found.notes))


def _part_text(folder: str, part: Part) -> str:
    name = part.path.removeprefix(folder)
    if not part.source_files:
        return f"{name} ({part.other_files:,})" if name.endswith("/") else name
    sizes = [counted(part.source_files, "source file")] * name.endswith("/") + [counted(part.lines, "line")]
    sizes += [counted(part.other_files, "other file")] * bool(part.other_files)
    lines = [f"{name} ({', '.join(sizes)}){f': {part.doc}' if part.doc else ''}"]
    if part.most_used:
        lines.append(f"  most used: {', '.join(wording.name_of(symbol) for symbol in part.most_used)}")
    if part.depends_on:
        named = [path.removeprefix(folder) if path.startswith(folder) else f"[{path}]" for path in part.depends_on]
        more = part.total_depends_on - len(named)
        lines.append(f"  depends on: {', '.join(named)}{f' and {more} more' * (more > 0)}")
    return "\n".join(lines)


def _fitted(folder: str, parts: list[Part], room: int) -> list[Part]:
    """Every part in less detail is better than some parts in full."""
    page: list[Part] = []
    for most in (MAX_NAMED, 4, 3, 2):
        page, left = [], room
        for whole in parts:
            part = replace(whole, most_used=whole.most_used[:most], depends_on=whole.depends_on[:most])
            part = part if most > 3 else replace(part, doc="")
            left -= len(_part_text(folder, part)) + 2
            if left < 0 and page:
                break
            page.append(part)
        if len(page) == len(parts):
            break
    return page


def _grouped(folder: str, paths: list[str], indexed: Iterable[str]) -> dict[str, list[str]]:
    groups = _children(folder, paths)
    product = {path for path in set(indexed) & set(paths) if not is_test_file(path)}
    for _ in range(10):
        folders = [part for part in groups if part.endswith("/")]
        dominant = [part for part in folders if len(product & set(groups[part])) > DOMINANT_SHARE * len(product)]
        if not dominant:
            break
        groups |= _children(dominant[0], groups.pop(dominant[0]))
    return groups


def _children(folder: str, paths: list[str]) -> dict[str, list[str]]:
    groups: dict[str, list[str]] = defaultdict(list)
    for path in paths:
        groups[_child_of(folder, path)].append(path)
    return dict(groups)


def _child_of(folder: str, path: str) -> str:
    name, slash, _ = path[len(folder) :].partition("/")
    return folder + name + slash


class _Usage:
    """Who uses what, counted in files, so that one file that calls a function a hundred times does not decide."""

    def __init__(self, graph: Graph, folder: str, sources: dict[str, list[str]]) -> None:
        self._graph, self._folder, self._sources = graph, folder, sources
        self._part_of = {path: part for part, paths in sources.items() for path in paths}
        self.step = len(self._part_of) // MAX_FILES_SAMPLED + 1
        self._depends: dict[str, Counter[str]] = defaultdict(Counter)
        self._weights: Counter[str] = Counter()
        for part, paths in sources.items():
            targets = np.concatenate([self._targets(path) for path in paths[:: self.step]])
            for path, count in self._files_of(targets).items():
                other = self._part_of.get(path) or self._outside(path)
                if other != part:
                    self._depends[part][other] += count
                    self._weights[other] += count * (not is_test_file(part))

    def weight(self, part: str) -> int:
        return self._weights[part]

    def part(self, name: str, source_files: int, other_files: int) -> Part:
        paths = self._sources.get(name, [])
        lines, ids = 0, [np.empty(0, np.int64)]
        for path in paths:
            located = self._graph.symbols.file(path)
            if located and (rows := located[0].rows_of_file(located[1])):
                lines += located[0].span_of(rows[0])[1]
                ids.append(located[0].ids[rows.start : rows.stop])
        depends = [other for other, _ in self._depends[name].most_common()]
        return Part(
            path=name,
            source_files=source_files,
            other_files=other_files,
            lines=lines,
            doc=self._doc(name),
            most_used=self._most_used(distinct(self._graph.aliases.canonicals(np.concatenate(ids)))),
            depends_on=depends[:MAX_NAMED],
            total_depends_on=len(depends),
        )

    def _targets(self, path: str) -> Array:
        edges = self._graph.edges.of_file(path)
        return distinct(edges[~np.isin(kinds_of(edges), _UNCOUNTED), TARGET])

    def _files_of(self, targets: Array) -> Counter[str]:
        """A symbol with several places counts for the first. A namespace is everywhere, and counts for none."""
        ids, counts = np.unique(targets, return_counts=True)
        found: Counter[str] = Counter()
        for segment in self._graph.symbols.segments:
            if not len(segment.sorted_ids):
                continue
            at = segment.sorted_ids.searchsorted(ids)
            rows = segment.id_order.take(at, mode="clip")
            chosen = segment.sorted_ids.take(at, mode="clip") == ids
            chosen &= segment.classes[rows, 0] != kinds.SYMBOL_KIND_CODES["namespace"]
            totals = np.bincount(segment.files[rows[chosen]], counts[chosen])
            found.update({segment.paths[file]: int(totals[file]) for file in totals.nonzero()[0].tolist()})
            ids, counts = ids[~chosen], counts[~chosen]
        return found

    def _outside(self, path: str) -> str:
        """The largest folder that holds a file and not the mapped one."""
        shared = self._folder
        while not path.startswith(shared):
            shared = shared[: shared.rfind("/", 0, -1) + 1]
        return _child_of(shared, path) if shared or path[0] != "/" else os.path.dirname(path) + "/"

    def _most_used(self, ids: Array) -> list[Symbol]:
        graph = self._graph
        likely = ids[(-graph.edges.uses(ids)).argsort(kind="stable")[: 10 * MAX_NAMED]] if len(ids) else ids
        ranked = []
        for id_ in likely.tolist():
            symbol = graph.symbol(id_)
            if symbol and symbol.kind not in _MINOR_KINDS:
                edges = graph.edges.at(TARGET, id_)
                users = sum(graph.edges.path(file) != symbol.path for file in distinct(files_of(edges)).tolist())
                if users:
                    ranked.append((symbol.kind in ("method", "property"), -users, -len(edges), symbol.name, symbol))
        ranked.sort(key=lambda entry: entry[:4])
        return [entry[-1] for entry in ranked[:MAX_NAMED]]

    def _doc(self, part: str) -> str:
        for path in [part + name for name in _OWN_FILES] if part.endswith("/") else [part]:
            located = self._graph.symbols.file(path)
            if located and (rows := located[0].rows_of_file(located[1])):
                first = located[0].texts_of(rows[0])[3].strip().partition("\n")[0]
                return first[:MAX_DOC_SHOWN] + "…" * (len(first) > MAX_DOC_SHOWN)
        return ""
