"""The workspace at one moment: its graph, what the graph lacks, and source that is sure to match it."""

from __future__ import annotations

import os
import re
from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from bearings.graph.arrays import distinct
from bearings.graph.block import Header
from bearings.graph.edge_segment import TARGET, files_of, lines_of
from bearings.graph.graph import Graph
from bearings.index.reading import UnreadableError, digest_of, read_text
from bearings.index.status import FileProblem
from bearings.languages.language import MANIFEST
from bearings.languages.registry import LANGUAGES
from bearings.workspace.model import Workspace

MAX_IMPORT_DEPTH = 3  # Reaches through a barrel or an umbrella header or two.
MAX_FILES_SAMPLED = 2000
MAX_RANGES_NAMED = 3
_INCLUDED = re.compile(r'include\s*["<]([^">]+)')


class StaleSourceError(Exception):
    """A file changed after the view was taken."""

    def __init__(self, path: str) -> None:
        super().__init__(path)
        self.path = path


class Source:
    """A file's text, by line. Only the lines asked for are split off and decoded."""

    def __init__(self, text: bytes) -> None:
        self._text = text
        self._ends = (np.frombuffer(text, np.uint8) == ord("\n")).nonzero()[0].data

    def lines(self, first: int, last: int) -> list[str]:
        ends, size = self._ends, len(self._text)
        start = 0 if first < 2 else ends[first - 2] + 1 if first - 2 < len(ends) else size
        return self._text[start : ends[last - 1] if last <= len(ends) else size].decode("utf-8", "replace").split("\n")


@dataclass(frozen=True)
class View:
    graph: Graph
    workspace: Workspace
    catch_up_with: Callable[[str], View]
    """Gives a newer view, after a file proved stale."""
    cursor: int = 0
    problems: Mapping[str, str] = field(default_factory=dict)
    """The files and folders that were never read, and why."""
    unlinked: Mapping[str, str] = field(default_factory=dict)
    affected: Mapping[str, frozenset[str]] = field(default_factory=dict)
    why_empty: str = ""
    unsupported: str = ""
    is_retry: bool = False
    """Whether it was made because a file proved stale."""
    texts: Mapping[int, bytes] = field(default_factory=dict)
    """Source as it was indexed, by digest. Only a retry has any."""
    from_imports: dict[str, list[str]] = field(default_factory=dict)
    """What was derived from the import edges. Views share it for as long as these stay the same."""

    def source(self, path: str) -> Source:
        header = self.graph.symbols.header(path)
        if header is not None and header.digest in self.texts:
            return Source(self.texts[header.digest])
        with suppress(UnreadableError):
            text = read_text(self.workspace.absolute(path))
            if header is not None and digest_of(text) == header.digest:
                return Source(text)
        raise StaleSourceError(path)

    @cached_property
    def headers(self) -> list[Header]:
        """Of the source files that are in the graph."""
        return [header for header in self._all_headers if not header.skipped and header.dialect != MANIFEST]

    @cached_property
    def skipped(self) -> list[FileProblem]:
        unread = {header.path: header.skipped for header in self._all_headers if header.skipped}
        return [FileProblem(*problem) for problem in sorted({**unread, **self.problems}.items())]

    @cached_property
    def partly_parsed(self) -> list[FileProblem]:
        gaps = {header.path: unparsed_text(header) for header in self._all_headers if header.unparsed}
        gaps |= {path: f"its calls are missing: {why}" for path, why in self.unlinked.items()}
        return [FileProblem(*gap) for gap in sorted(gaps.items())]

    def source_files(self) -> list[str]:
        return sorted(self.workspace.absolute(header.path) for header in self.headers)

    def dependents(self, paths: Iterable[str]) -> list[str]:
        """The files that changes to these may break: the users of what changed, of the rest, and then importers."""
        shown = [self.workspace.shown(path) for path in paths]
        users = self._using(shown, imports_only=False)
        affected = {other for path in shown for other in self.affected.get(path, ())}
        found = dict.fromkeys([*sorted(affected & users), *sorted(affected), *sorted(users)])
        frontier = users
        for _ in range(MAX_IMPORT_DEPTH - 1):
            frontier = self._using(frontier, imports_only=True) - found.keys()
            found |= dict.fromkeys(sorted(frontier))
        headers = [self.graph.symbols.header(path) for path in found if path not in shown]
        return [self.workspace.absolute(header.path) for header in headers if header and header.dialect != MANIFEST]

    def include_folders(self) -> list[str]:
        """The folders from which the includes resolve, the most used first."""
        if "include folders" not in self.from_imports:
            self.from_imports["include folders"] = self._find_include_folders()
        return self.from_imports["include folders"]

    def _find_include_folders(self) -> list[str]:
        folders: Counter[str] = Counter()
        graph, headers = self.graph, [header for header in self.headers if LANGUAGES[header.language].has_macros]
        for header in headers[:: len(headers) // MAX_FILES_SAMPLED + 1]:
            edges = graph.edges.imports(header.path)
            if not len(edges):
                continue
            with suppress(StaleSourceError):
                source, own_folder = self.source(header.path), os.path.dirname(self.workspace.absolute(header.path))
                for target, line in zip(edges[:, TARGET].tolist(), lines_of(edges).tolist(), strict=True):
                    if (written := _INCLUDED.search(source.lines(line, line)[0])) and (file := graph.symbol(target)):
                        folder, found, rest = self.workspace.absolute(file.path).rpartition("/" + written[1])
                        if found and not rest and (folder != own_folder or "<" in written[0]):
                            folders[folder] += 1
        return [folder for folder, _ in folders.most_common()]

    @cached_property
    def _all_headers(self) -> list[Header]:
        return self.graph.symbols.headers()

    def _using(self, paths: Iterable[str], *, imports_only: bool) -> set[str]:
        ids = [np.empty(0, np.int64)]
        for path in paths:
            if located := self.graph.symbols.file(path):
                rows = located[0].rows_of_file(located[1])
                ids.append(located[0].ids[rows.start : min(rows.start + 1, rows.stop) if imports_only else rows.stop])
        edges = self.graph.edges.at_any(TARGET, distinct(self.graph.aliases.canonicals(np.concatenate(ids))))
        return set(map(self.graph.edges.path, distinct(files_of(edges)).tolist()))


def unparsed_text(header: Header) -> str:
    ranges = [f"{first}-{last}" if last > first else str(first) for first, last in header.unparsed]
    more = f" and {len(ranges) - MAX_RANGES_NAMED} more" if len(ranges) > MAX_RANGES_NAMED else ""
    return f"not parsed at line {', '.join(ranges[:MAX_RANGES_NAMED])}{more}"
