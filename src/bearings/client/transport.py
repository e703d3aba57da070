"""The connection between a workspace's daemon and its clients, which carries one JSON object a line."""

from __future__ import annotations

import json
import os

from bearings.platform import transport
from bearings.workspace import state

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


class LineTooLongError(Exception):
    """The peer sent more than the reader allows. The stream cannot be read further."""


class Channel:
    """One end of a connection."""

    def __init__(self, stream: transport.Stream) -> None:
        self._stream = stream
        self._unread = bytearray()

    def send(self, message: object) -> None:
        """It travels as ASCII, so that a file name that is not UTF-8 arrives unchanged."""
        self._stream.write(json.dumps(message, separators=(",", ":")).encode() + b"\n")

    def receive(self, max_bytes: int | None = None) -> Any:
        """The next message. Raises EOFError if the peer has gone, and ValueError for a line that is not JSON."""
        searched = 0
        while (end := self._unread.find(b"\n", searched)) < 0:
            searched = len(self._unread)
            if max_bytes is not None and searched > max_bytes:
                raise LineTooLongError
            if not (piece := self._stream.read()):
                raise EOFError
            self._unread += piece
        if max_bytes is not None and end > max_bytes:
            raise LineTooLongError
        line = self._unread[:end]
        del self._unread[: end + 1]
        return json.loads(line.decode())

    def set_timeout(self, seconds: float | None) -> None:
        self._stream.set_timeout(seconds)

    def close(self) -> None:
        self._stream.close()


def socket_path(main_root: str) -> str:
    return os.path.join(state.home(), "run", state.workspace_key(main_root) + ".sock")


def connect(main_root: str) -> Channel:
    """Connect at once, or raise OSError."""
    return Channel(transport.connect(socket_path(main_root)))


def listen(main_root: str) -> transport.Listener:
    """Take the workspace's address. The caller must hold the workspace's lock."""
    return transport.listen(socket_path(main_root))
