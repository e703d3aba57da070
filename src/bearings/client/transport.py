"""The Unix socket between a workspace's daemon and its clients, which carries one JSON object a line."""

from __future__ import annotations

import _socket  # `socket` adds only conveniences, and would cost a hook a fifth of its time.
import os

from bearings.client import quick_json
from bearings.workspace import state

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

MAX_ADDRESS_BYTES = 103  # What a socket address holds on macOS; Linux allows four more.
OPEN_FILES = "/proc/self/fd"
BACKLOG = 128  # macOS's ceiling. Clients wait here while the daemon starts.
READ_BYTES = 1 << 16


class LineTooLongError(Exception):
    """The peer sent more than the reader allows. The stream cannot be read further."""


class Channel:
    """One end of a connection."""

    def __init__(self, connection: _socket.socket) -> None:
        self._connection = connection
        self._unread = bytearray()

    def send(self, message: object) -> None:
        self._connection.sendall(quick_json.dumps(message).encode() + b"\n")

    def receive(self, max_bytes: int | None = None) -> Any:
        """The next message. Raises EOFError if the peer has gone, and ValueError for a line that is not JSON."""
        searched = 0
        while (end := self._unread.find(b"\n", searched)) < 0:
            searched = len(self._unread)
            if max_bytes is not None and searched > max_bytes:
                raise LineTooLongError
            if not (piece := self._connection.recv(READ_BYTES)):
                raise EOFError
            self._unread += piece
        if max_bytes is not None and end > max_bytes:
            raise LineTooLongError
        line = self._unread[:end]
        del self._unread[: end + 1]
        return quick_json.loads(line.decode())

    def set_timeout(self, seconds: float | None) -> None:
        self._connection.settimeout(seconds)

    def close(self) -> None:
        self._connection.close()


def socket_path(main_root: str) -> str:
    return os.path.join(state.home(), "run", state.workspace_key(main_root) + ".sock")


def connect(main_root: str) -> Channel:
    """Connect at once, or raise OSError."""
    connection = _socket.socket(_socket.AF_UNIX)
    try:
        connection.setblocking(False)  # A frozen daemon with a full backlog must not freeze its clients.
        _with_short_address(connection.connect, socket_path(main_root))
        connection.setblocking(True)
    except OSError:
        connection.close()
        raise
    return Channel(connection)


def listen(main_root: str) -> _socket.socket:
    """Take the workspace's address, replacing a stale socket. The caller must hold the workspace's lock."""
    path = socket_path(main_root)
    if os.path.lexists(path):
        os.unlink(path)
    listener = _socket.socket(_socket.AF_UNIX)
    try:
        _with_short_address(listener.bind, path)
        os.chmod(path, 0o600)
        listener.listen(BACKLOG)
    except OSError:
        listener.close()
        raise
    return listener


def _with_short_address(action: Callable[[str], None], path: str) -> None:
    """Bind or connect to `path`, through a short alias of its folder if it is too long for a socket address."""
    folder, name = os.path.split(path)
    if len(os.fsencode(path)) <= MAX_ADDRESS_BYTES:
        action(path)
    elif os.path.isdir(OPEN_FILES):
        descriptor = os.open(folder, os.O_RDONLY | os.O_DIRECTORY)
        try:
            action(f"{OPEN_FILES}/{descriptor}/{name}")
        finally:
            os.close(descriptor)
    else:
        alias = f"/tmp/bearings-{os.urandom(12).hex()}"
        os.symlink(folder, alias)
        try:
            action(f"{alias}/{name}")
        finally:
            os.unlink(alias)
