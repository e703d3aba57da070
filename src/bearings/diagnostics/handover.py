"""What a conversation is still owed, kept on disk for the next daemon. The file exists only while something is."""

import contextlib
import os
import time

import msgspec
from msgspec import Struct

from bearings.diagnostics import source
from bearings.diagnostics.source import NoText, Text
from bearings.platform.files import write_whole
from bearings.workspace import secrets, state

KEPT_SECONDS = 24 * 3600  # It holds source text, which must not linger after a conversation was abandoned.
MAX_CHARACTERS = 2_000_000  # It is written around every edit. Without its text, a file's errors "may predate".


class Owed(Struct):
    edits: dict[str, str | bool] = {}
    """The texts before the edits that were not told yet. True if a text is not known, False if there was no file."""
    command_since_ns: int | None = None
    """Set while a shell command runs."""
    background_since_ns: int | None = None
    background_until: float = 0.0

    def texts(self) -> dict[str, Text]:
        marks = {True: NoText.UNKNOWN, False: NoText.ABSENT}
        return {path: text if isinstance(text, str) else marks[text] for path, text in self.edits.items()}


class Handover:
    def __init__(self, main_root: str, conversation: str) -> None:
        self._path = os.path.join(state.home(), "deltas", state.workspace_key(f"{main_root}\0{conversation}"))
        self._saved = Owed()

    def load(self) -> Owed:
        with contextlib.suppress(OSError, msgspec.DecodeError), open(self._path, "rb") as file:
            self._saved = msgspec.msgpack.decode(file.read(), type=Owed)
        return self._saved

    def save(self, owed: Owed) -> None:
        if owed == self._saved:
            return
        self._saved = owed
        with contextlib.suppress(OSError, UnicodeError):  # A full disk must not cost the delta itself.
            if owed == Owed():
                os.unlink(self._path)
            else:
                state.folder("deltas")
                write_whole(self._path, msgspec.msgpack.encode(owed))


def packed(edits: dict[str, Text]) -> dict[str, str | bool]:
    room = MAX_CHARACTERS
    texts: dict[str, str | bool] = {}
    for path, text in edits.items():
        if isinstance(text, str) and len(text) <= room and not secrets.is_secret(path):
            room -= len(text)
            texts[path] = text
        else:
            texts[path] = text is not NoText.ABSENT
    return texts


def changed_while_away(files: list[str], deleted: list[str], since_ns: int) -> list[str]:
    """Going by the files' times. A deletion shows in the nearest folder that is left."""
    changed = [path for path in files if source.may_have_changed_since(path, since_ns)]
    for path in deleted:
        folder = os.path.dirname(path)
        while not os.path.exists(folder):
            folder = os.path.dirname(folder)
        if source.may_have_changed_since(folder, since_ns):
            changed.append(path)
    return changed


def forget_old_ones() -> None:
    with contextlib.suppress(OSError), os.scandir(os.path.join(state.home(), "deltas")) as entries:
        for entry in entries:
            if entry.stat().st_mtime < time.time() - KEPT_SECONDS:
                os.unlink(entry.path)
