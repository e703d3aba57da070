"""A daemon's life: it takes over the lock and the socket, serves, and ends when told to or no longer needed."""

from __future__ import annotations

import contextlib
import faulthandler
import gc
import os
import resource
import select
import signal
import socket
import time

from bearings import __version__
from bearings.client import launch, lock, transport
from bearings.daemon import log, settings
from bearings.daemon.server import Server
from bearings.daemon.service import Service

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import NoReturn

CHECK_SECONDS = 1.0  # A client whose daemon has lost its socket waits this long for the next one.
SHUTDOWN_SECONDS = 15  # Enough to save the largest graph; then the process ends whatever it is doing.
OPEN_FILES = 4096  # macOS starts programs with 256, which connections and language servers' pipes would exhaust.


def run(main_root: str) -> NoReturn:
    with contextlib.suppress(OSError):  # The disk is full.
        lock.sign(launch.LOCK_DESCRIPTOR)
    _forget_client()
    log.write(f"Bearings {__version__} starts for {main_root} as process {os.getpid()}")
    listener = socket.socket(fileno=launch.LISTENER_DESCRIPTOR)
    address = transport.socket_path(main_root)
    bound = _identity(address)

    def has_socket() -> bool:
        return bound is not None and _identity(address) == bound

    service = Service(main_root)
    server = Server(service)
    signalled = _pipe_for_signals()
    try:
        _start_indexing(service)
        reason = _serve(service, server, listener, signalled, has_socket)
        log.write(f"stops because {reason}")
    except BaseException:
        log.write_failure("the daemon failed")
    finally:
        signal.alarm(SHUTDOWN_SECONDS)
        server.retire()
        if has_socket():
            with contextlib.suppress(OSError):
                os.unlink(address)
        listener.close()
        try:
            service.close()
        except Exception:
            log.write_failure("closing failed")
        os._exit(0)  # Requests still under way lose their connections, and their clients ask the next daemon.


def _serve(
    service: Service, server: Server, listener: socket.socket, signalled: int, has_socket: Callable[[], bool]
) -> str:
    """Accept clients and keep house, until there is a reason to stop."""
    next_check = time.monotonic() + CHECK_SECONDS
    while True:
        readable, _, _ = select.select([listener.fileno(), signalled], [], [], CHECK_SECONDS)
        if signalled in readable:
            return "a later release is installed" if server.outdated else "it was told to"
        if readable:
            server.accept(listener)
        if time.monotonic() < next_check:
            continue
        next_check = time.monotonic() + CHECK_SECONDS
        log.rotate(launch.log_path(service.main_root))
        if not has_socket():
            return "its socket was removed"
        if not service.busy and server.idle_seconds() > settings.idle_seconds():
            return "it is idle"


def _pipe_for_signals() -> int:
    """A descriptor that becomes readable when the daemon is told to stop."""
    reader, writer = os.pipe()
    os.set_blocking(writer, False)
    signal.set_wakeup_fd(writer)
    for number in (signal.SIGTERM, signal.SIGINT, signal.SIGHUP):
        signal.signal(number, lambda *_: None)
    return reader


def _forget_client() -> None:
    """Drop what a process inherits from the one that started it."""
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    # A host waits for every copy of its pipes to close.
    for descriptor in map(int, os.listdir("/dev/fd") if os.path.isdir("/dev/fd") else range(OPEN_FILES)):
        if descriptor > launch.LISTENER_DESCRIPTOR:
            with contextlib.suppress(OSError):
                os.close(descriptor)
    os.set_inheritable(launch.LOCK_DESCRIPTOR, False)
    os.set_inheritable(launch.LISTENER_DESCRIPTOR, False)
    os.umask(0o077)
    signal.pthread_sigmask(signal.SIG_SETMASK, ())
    for number in (signal.SIGCHLD, signal.SIGALRM, signal.SIGQUIT, signal.SIGIO, signal.SIGPROF):
        signal.signal(number, signal.SIG_DFL)
    if 0 <= soft < OPEN_FILES:
        resource.setrlimit(resource.RLIMIT_NOFILE, (OPEN_FILES if hard < 0 else min(OPEN_FILES, hard), hard))
    faulthandler.enable()


def _start_indexing(service: Service) -> None:
    gc.disable()  # Modules live for ever, so no collection need ever walk them.
    try:
        service.index.status()
    except Exception:  # Each request will try again, and tell its client.
        log.write_failure("the index cannot start")
    gc.freeze()
    gc.enable()


def _identity(path: str) -> tuple[int, int] | None:
    try:
        found = os.stat(path)
    except OSError:
        return None
    return found.st_ino, found.st_mtime_ns
