"""What an extractor says about one file: its symbols, the entries that others may look up, and its sites."""

from bearings.facts.entries import Definition, Entry
from bearings.facts.hashing import symbol_id
from bearings.facts.shared import Shared
from bearings.facts.sites import Sites


class Facts:
    """Collects a file's facts. The file itself is a symbol, `file_id`, and the source of its top-level sites."""

    def __init__(self, seed: int, path: str, line_count: int) -> None:
        self.path = path
        self.definitions: list[Definition] = []
        self.entries: list[tuple[str, Entry]] = []
        self.shared = Shared()
        self.sites = Sites(self.shared)
        self.unparsed: list[tuple[int, int]] = []
        """Ranges of lines that did not parse, and so may hide symbols or calls."""
        self.seed = seed
        folder, slash, name = path.rpartition("/")
        self.file_id = symbol_id(seed, f"file {path}")
        self.definitions.append(
            Definition(self.file_id, "file", folder + slash, name, 1, max(line_count, 1), "", "", 0, b"")
        )

    def define(
        self,
        identity: str,
        kind: str,
        qualifier: str,
        name: str,
        line: int,
        end_line: int,
        signature: str = "",
        doc: str = "",
        flags: int = 0,
        body: bytes = b"",
    ) -> int:
        """Add a symbol and give its id.

        Places with the same `identity` are one symbol, in whatever file; so it holds the path of what is local to a
        file, and never a line. `qualifier` ends with its separator (`db::Table::`). The words of `body` are searched.
        """
        id_ = symbol_id(self.seed, identity)
        self.definitions.append(Definition(id_, kind, qualifier, name, line, end_line, signature, doc, flags, body))
        return id_

    def publish(self, key: str, entry: Entry) -> None:
        """Let any file of this language find `entry` under `key`."""
        self.entries.append((key, entry))
