"""Asks a workspace's daemon, starting or replacing it as needed. Hooks load this, so it imports very little."""

from __future__ import annotations

import os
import time

from bearings.client import release, transport
from bearings.errors import BearingsError, InputError, NotReadyError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Mapping
    from typing import Any

    OnProgress = Callable[[dict[str, Any]], None]

# One attempt may go to a dead connection and one to an outdated daemon. A request that kills daemons must then end.
MAX_ATTEMPTS = 5
HANDOVER_SECONDS = 30.0  # Twice what a stopping daemon allows itself before it lets go of the lock.
POLL_SECONDS = 0.002
ERRORS = {"input": InputError, "not_ready": NotReadyError}


class UnreachableError(BearingsError):
    """No daemon answered: none runs, it keeps dying, or the time ran out."""


class NotRunningError(UnreachableError):
    """No daemon runs, and the caller wanted none started."""


class SocketUnusableError(UnreachableError):
    """No daemon can be reached or started from this process, as inside a sandbox."""


class Reply:
    """An answer as text for people and models, and as the plain data that `--json` prints."""

    __slots__ = ("data", "text")

    def __init__(self, text: str, data: Any) -> None:
        self.text = text
        self.data = data


class Client:
    """Keeps its connections open between requests. Threads may share it.

    With `obeys_stop`, a request that `bearings stop` cuts short fails, where it would start the next daemon.
    """

    def __init__(self, main_root: str, *, obeys_stop: bool = False) -> None:
        self.main_root = main_root
        self._obeys_stop = obeys_stop
        self._release: list[int] | None = release.installed()
        self._idle: list[transport.Channel] = []

    def ask(
        self,
        method: str,
        params: Mapping[str, object] | None = None,
        on_progress: OnProgress | None = None,
        timeout: float | None = None,
        start: bool = True,
        data: bool = True,
    ) -> Reply:
        """Send a request, again if the daemon dies meanwhile, and wait `timeout` seconds in all for its reply.

        With `start` false, a missing daemon is not started. With `data` false, the reply has only its text.
        """
        deadline = None if timeout is None else time.monotonic() + timeout
        began = time.time_ns()
        for _ in range(MAX_ATTEMPTS):
            channel = self._channel(start, deadline)
            request = {"method": method, "params": params or {}, "data": data, "release": self._release}
            try:
                message = _exchange(channel, request, on_progress, deadline)
            except BaseException:
                channel.close()
                raise
            if message is None or "retiring" in message:
                channel.close()
                self.close()
                if self._obeys_stop and start:
                    self._refuse_if_stopped(began)
                if message is not None:
                    # What starts next is the copy on disk, which may be older than this long-lived process.
                    self._release = None
                continue
            self._idle.append(channel)
            if "error" in message:
                raise ERRORS.get(message["kind"], BearingsError)(message["error"])
            return Reply(message["text"], message.get("data"))
        raise UnreachableError(f"the daemon ended {MAX_ATTEMPTS} times before it answered; {self._explain()}")

    def start(self) -> None:
        """Have the daemon start now if it is not running, without waiting for it. The next request reports faults."""
        try:  # noqa: SIM105 (contextlib is slow to import)
            self._idle.append(self._channel(True, time.monotonic() + 10 * POLL_SECONDS))
        except BearingsError:
            pass

    def close(self) -> None:
        idle, self._idle = self._idle, []
        for channel in idle:
            channel.close()

    def _channel(self, start: bool, deadline: float | None) -> transport.Channel:
        try:
            return self._idle.pop()
        except IndexError:
            pass
        refuse_if_confined()
        try:
            return self._connect(start, deadline or time.monotonic() + HANDOVER_SECONDS)
        except OSError as error:
            raise SocketUnusableError(f"the daemon's socket cannot be used from here: {error}") from error

    def _connect(self, start: bool, deadline: float) -> transport.Channel:
        starts = 0
        while True:
            try:
                return transport.connect(self.main_root)
            except (FileNotFoundError, ConnectionRefusedError):
                if not start:
                    raise NotRunningError(f"no daemon is running for {self.main_root}") from None
                from bearings.client import launch

                if starts < MAX_ATTEMPTS and launch.start_daemon(self.main_root):
                    starts += 1
                    continue
            except BlockingIOError:  # Its backlog is full.
                pass
            if starts == MAX_ATTEMPTS or time.monotonic() > deadline:
                raise UnreachableError(f"the daemon accepts no connection; try `bearings stop`; {self._explain()}")
            time.sleep(POLL_SECONDS)

    def _refuse_if_stopped(self, since_ns: int) -> None:
        from bearings.client import lock

        if lock.stopped_since(self.main_root, since_ns):
            raise UnreachableError("`bearings stop` ended the daemon before it answered")

    def _explain(self) -> str:
        from bearings.client import launch

        return launch.explain_failure(self.main_root)


def refuse_if_confined() -> None:
    """A daemon started by a confined command would inherit its limits, and then serve everybody."""
    if os.environ.get("BEARINGS_SANDBOX"):
        raise SocketUnusableError("the daemon cannot be reached from inside `bearings run`")


def _exchange(
    channel: transport.Channel, request: object, on_progress: OnProgress | None, deadline: float | None
) -> dict[str, Any] | None:
    """The message that ends a request, or None if the daemon has gone."""
    sent = False
    while True:
        try:
            channel.set_timeout(None if deadline is None else max(deadline - time.monotonic(), POLL_SECONDS))
            if not sent:
                sent = True
                try:  # noqa: SIM105 (contextlib is slow to import)
                    channel.send(request)
                except ConnectionError:  # It may have said why it stopped reading.
                    pass
            message: dict[str, Any] = channel.receive()
        except TimeoutError:
            raise UnreachableError("the daemon did not answer in time; if this lasts, run `bearings stop`") from None
        except (EOFError, OSError):
            return None
        if "progress" not in message:
            return message
        if on_progress:
            on_progress(message["progress"])
