"""What a hook remembers between events: the workspace that a conversation started in, and what it was told.

The record is in the state directory, where a confined command cannot point it at another workspace.
"""

from __future__ import annotations

import json
import os
import time

from bearings.errors import BearingsError
from bearings.platform.files import write_whole
from bearings.workspace import state
from bearings.workspace.locate import checked_root, find_main_root
from bearings.workspace.store import load_workspace

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

KEPT_SECONDS = 90 * 24 * 3600  # Longer than the hosts keep a conversation that can be resumed.
ANNOUNCE_SECONDS = 10.0  # Enough to start a daemon on a busy machine, and well inside the hosts' limit for a hook.
LATE_SECONDS = 3.0  # A running daemon answers in a millisecond, and a frozen one must not hold up every read.
DELTA_SECONDS = 25.0  # The daemon bounds its own wait below this; the hosts end a hook after 30.
MAX_DELTA_CHARACTERS = 6500  # With the roots reminder, this stays under the 10,000 where hosts start to cut.


class Conversation:
    """One conversation of one host. A sub-agent, the `speaker`, shares its workspace but is told things apart."""

    def __init__(self, host: str, identity: str, directory: str, speaker: str = "") -> None:
        self._name = f"{host}:{identity}:{speaker}"
        self._speaker = speaker
        self._path = _path(host, identity)
        self._record = _read(self._path)
        if "root" not in self._record:
            self.note("root", checked_root(find_main_root(directory)))
        self.workspace = load_workspace(self._record["root"])

    def noted(self, key: str) -> Any:
        return self._record.get(key)

    def note(self, key: str, value: object) -> None:
        if self._record.get(key) == value:
            return
        self._record = _read(self._path) | {key: value}  # Hooks of parallel tool calls write too.
        state.folder("conversations")
        write_whole(self._path, json.dumps(self._record).encode())

    def is_news(self, topic: str, value: object) -> bool:
        """Whether the speaker was last told something else about a topic. It now counts as told."""
        key = f"told:{topic}:{self._speaker}"
        changed: bool = self.noted(key) != value
        self.note(key, value)
        return changed

    def forget_old_ones(self) -> None:
        for entry in os.scandir(state.folder("conversations")):
            try:
                if entry.path != self._path and entry.stat().st_mtime < time.time() - KEPT_SECONDS:
                    os.unlink(entry.path)
            except FileNotFoundError:
                continue

    def start_daemon(self) -> None:
        """Have the graph built while the user types."""
        from bearings.client.connection import Client

        Client(self.workspace.main.path).start()

    def announce_edit(self, files: list[str]) -> None:
        """Let the daemon take its baseline. If it cannot, the delta will say what that means."""
        try:  # noqa: SIM105 (contextlib is slow to import)
            self._ask("before_edit", {"files": files}, ANNOUNCE_SECONDS)
        except BearingsError:
            pass

    def delta(self, params: dict[str, object]) -> str:
        """What the latest edits broke or fixed. Silence would read as clean, so a failure is told, once."""
        self.note("edited", True)
        try:
            text, failure = self._ask("delta", params, DELTA_SECONDS), None
        except BearingsError as error:
            text, failure = "", str(error)
        if self.is_news("failure", failure) and failure:
            return f"Bearings could not check your edits, so no news does not mean no errors: {failure}"
        return _shortened(text)

    def late_delta(self, params: dict[str, object]) -> str:
        """Results that have come since the last edit's wait ran out. It waits for none."""
        if not self.noted("edited"):
            return ""
        try:
            return _shortened(
                self._ask("delta", params | {"wait_ms": 0, "occasion": "tool"}, LATE_SECONDS, start=False)
            )
        except BearingsError:
            return ""

    def _ask(self, method: str, params: dict[str, object], timeout: float, *, start: bool = True) -> str:
        from bearings.client.connection import Client

        request = {"conversation": self._name, **params}
        return Client(self.workspace.main.path).ask(method, request, timeout=timeout, start=start, data=False).text


def forget(host: str, identity: str) -> None:
    if os.path.exists(path := _path(host, identity)):
        os.unlink(path)


def last_seen(host: str) -> float | None:
    """When a hook of this host last began or changed a record."""
    entries = os.scandir(_folder()) if os.path.isdir(_folder()) else ()
    return max((entry.stat().st_mtime for entry in entries if entry.name.startswith(f"{host}-")), default=None)


def _path(host: str, identity: str) -> str:
    return os.path.join(_folder(), f"{host}-{state.workspace_key(identity)}.json")


def _folder() -> str:
    return os.path.join(state.home(), "conversations")


def _read(path: str) -> dict[str, Any]:
    try:
        with open(path, "rb") as file:
            return dict(json.loads(file.read().decode()))
    except (FileNotFoundError, ValueError):  # A crash of the machine can leave an empty file.
        return {}


def _shortened(text: str) -> str:
    """Cut rows from the middle, since the last lines say what was not checked."""
    if len(text) <= MAX_DELTA_CHARACTERS:
        return text
    head = text[: MAX_DELTA_CHARACTERS * 3 // 4].rpartition("\n")[0]
    tail = text[-MAX_DELTA_CHARACTERS // 4 :].partition("\n")[2]
    cut = text[len(head) : len(text) - len(tail)].strip("\n").count("\n") + 1
    return f"{head}\n[{cut} more lines were cut here; call lsp_workspace_errors for them]\n{tail}"
