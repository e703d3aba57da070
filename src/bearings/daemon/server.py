"""Serves the socket. Each connection has a thread, so a slow or broken request affects only its own client.

A request is `{"method", "params", "data", "release"}`. Any number of `{"progress"}` lines follow, and then one of
`{"text", "data"}`, `{"error", "kind"}` and `{"retiring"}`, after which the client asks the next daemon.
"""

from __future__ import annotations

import contextlib
import threading
import time

from bearings.client import launch, release
from bearings.client.connection import ERRORS
from bearings.client.transport import Channel, LineTooLongError
from bearings.daemon import log, methods
from bearings.daemon.service import Service, as_plain_data
from bearings.errors import BearingsError, InputError
from bearings.platform import signals
from bearings.platform.transport import Listener

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

MAX_REQUEST_BYTES = 32_000_000  # A hook sends the text of the files before an edit; no other request nears 1 kB.
MAX_CONNECTIONS = 512  # Each costs a thread. An agent's conversation uses one or two.


class Server:
    def __init__(self, service: Service) -> None:
        self.outdated = False
        self._service = service
        self._release = release.installed()
        self._retiring = False
        self._places = threading.Semaphore(MAX_CONNECTIONS)
        self._working: set[Channel] = set()
        self._last_request = time.monotonic()

    def accept(self, listener: Listener) -> None:
        try:
            channel = Channel(listener.accept())
        except OSError as error:
            log.write(f"cannot accept a connection: {error}")
            time.sleep(0.1)  # Out of descriptors, the listener stays readable and this loop would spin.
            return
        if self._places.acquire(blocking=False):
            threading.Thread(target=self._serve, args=(channel,), name="client", daemon=True).start()
            return
        with contextlib.suppress(OSError):
            channel.send(_refusal(BearingsError(f"the daemon already has {MAX_CONNECTIONS} connections")))
        channel.close()

    def idle_seconds(self) -> float:
        """An open connection does not count as use: hosts keep theirs for days."""
        return 0.0 if self._working else time.monotonic() - self._last_request

    def retire(self) -> None:
        """Send every request from now on to the next daemon."""
        self._retiring = True

    def _serve(self, channel: Channel) -> None:
        try:
            while True:
                try:
                    request = channel.receive(MAX_REQUEST_BYTES)
                except LineTooLongError:
                    channel.send(_refusal(InputError(f"a request may have at most {MAX_REQUEST_BYTES:,} bytes")))
                    return
                except (ValueError, RecursionError) as error:
                    channel.send(_refusal(InputError(f"a request must be one line of JSON: {error}")))
                    continue
                self._working.add(channel)
                try:
                    self._reply(channel, request)
                finally:
                    self._last_request = time.monotonic()
                    self._working.discard(channel)
        except (EOFError, OSError, ClientGoneError):
            pass
        finally:
            channel.close()
            self._places.release()

    def _reply(self, channel: Channel, request: Any) -> None:
        def progress(report: dict[str, Any]) -> None:
            try:
                channel.send({"progress": report})
            except OSError:
                raise ClientGoneError from None

        try:
            _check(request)
            if not self._retiring and self._is_outdated(request.get("release")):
                self.outdated = self._retiring = True
                signals.request_own_stop()
            reply: dict[str, object] = {"retiring": True}
            if not self._retiring:
                text, record = methods.answer(self._service, request["method"], request.get("params", {}), progress)
                reply = {"text": text, "data": as_plain_data(record) if request.get("data", True) else None}
        except ClientGoneError:
            raise
        except BearingsError as error:
            reply = _refusal(error)
        except BaseException as error:
            log.write_failure(f"{request['method']:.100} failed")
            where = launch.log_path(self._service.main_root)
            reply = _refusal(BearingsError(f"internal error: {error!r:.500}; see {where}"))
        # A reply made while the index and the language servers are closing could be partial.
        channel.send({"retiring": True} if self._retiring else reply)

    def _is_outdated(self, client_release: list[int] | None) -> bool:
        """An older client is served, or two installed copies would replace each other's daemons for ever."""
        return release.installed() != self._release or (client_release or []) > self._release


class ClientGoneError(Exception):
    """Ends the work for a client that has hung up."""


def _check(request: Any) -> None:
    if not isinstance(request, dict) or not isinstance(request.get("method"), str):
        raise InputError('a request must be an object with a "method"')
    if not isinstance(request.get("params", {}), dict):
        raise InputError('a request\'s "params" must be an object')
    numbers = request.get("release") or []
    if not isinstance(numbers, list) or not all(isinstance(number, int) for number in numbers):
        raise InputError('a request\'s "release" must be a list of whole numbers')


def _refusal(error: BearingsError) -> dict[str, object]:
    kind = next((name for name, error_type in ERRORS.items() if isinstance(error, error_type)), "failed")
    return {"error": str(error), "kind": kind}
