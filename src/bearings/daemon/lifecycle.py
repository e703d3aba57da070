"""A daemon's life: it takes over the lock and the socket, serves, and ends when told to or no longer needed."""

from __future__ import annotations

import contextlib
import faulthandler
import gc
import os
import time

from bearings import __version__
from bearings.client import launch, lock, transport
from bearings.daemon import log, settings
from bearings.daemon.server import Server
from bearings.daemon.service import Service
from bearings.platform import signals, spawn
from bearings.platform.transport import Listener

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import NoReturn

CHECK_SECONDS = 1.0  # A client whose daemon has lost its socket waits this long for the next one.
SHUTDOWN_SECONDS = 15  # Enough to save the largest graph; then the process ends whatever it is doing.


def run(main_root: str) -> NoReturn:
    held, listener = spawn.take_over(transport.socket_path(main_root))
    with contextlib.suppress(OSError):  # The disk is full.
        lock.sign(held)
    faulthandler.enable()
    log.write(f"Bearings {__version__} starts for {main_root} as process {os.getpid()}")
    service = Service(main_root)
    server = Server(service)
    stop = signals.StopRequests()
    try:
        _start_indexing(service)
        reason = _serve(service, server, listener, stop)
        log.write(f"stops because {reason}")
    except BaseException:
        log.write_failure("the daemon failed")
    finally:
        signals.end_after(SHUTDOWN_SECONDS)
        server.retire()
        listener.withdraw()
        try:
            service.close()
        except Exception:
            log.write_failure("closing failed")
        os._exit(0)  # Requests still under way lose their connections, and their clients ask the next daemon.


def _serve(service: Service, server: Server, listener: Listener, stop: signals.StopRequests) -> str:
    """Accept clients and keep house, until there is a reason to stop."""
    next_check = time.monotonic() + CHECK_SECONDS
    while True:
        has_client = stop.wait_for_client(listener, CHECK_SECONDS)
        if stop.received:
            return "a later release is installed" if server.outdated else "it was told to"
        if has_client:
            server.accept(listener)
        if time.monotonic() < next_check:
            continue
        next_check = time.monotonic() + CHECK_SECONDS
        log.rotate(launch.log_path(service.main_root))
        if not listener.is_reachable():
            return "its socket was removed"
        if not service.busy and server.idle_seconds() > settings.idle_seconds():
            return "it is idle"


def _start_indexing(service: Service) -> None:
    gc.disable()  # Modules live for ever, so no collection need ever walk them.
    try:
        service.index.status()
    except Exception:  # Each request will try again, and tell its client.
        log.write_failure("the index cannot start")
    gc.freeze()
    gc.enable()
