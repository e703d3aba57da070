"""The process of `bearings ui`: it listens on loopback, hands out addresses, and serves until it is interrupted."""

from __future__ import annotations

import errno
import os
import socket
import sys
import threading
import time
from collections.abc import Callable

import uvicorn

from bearings.client.connection import Client
from bearings.errors import BearingsError, InputError
from bearings.platform import signals
from bearings.web.access import CODE_SECONDS, Access
from bearings.web.api import Api, FollowRoots
from bearings.web.app import create_app
from bearings.web.browser import open_in_browser
from bearings.workspace.store import load_workspace

LOOPBACK = "127.0.0.1"
SHUTDOWN_SECONDS = 5  # For a save that is under way.


def serve(main_root: str, port: int, *, open_browser: bool, follow_roots: FollowRoots) -> None:
    """Port 0 takes a free one. Standard output gets nothing but addresses, one a line."""
    if os.environ.get("BEARINGS_SANDBOX"):
        raise BearingsError("the page can change the roots, so it cannot be served from inside `bearings run`")
    listener = _listen(port)
    host = f"{LOOPBACK}:{listener.getsockname()[1]}".removesuffix(":80")  # Browsers leave the default port out.
    access = Access(_warn)
    app = create_app(Api(main_root, follow_roots), access, host)

    def print_address() -> None:
        print(f"http://{host}/#code={access.new_code()}", flush=True)

    def show_page() -> None:
        address = f"http://{host}/#code={access.new_code(for_command_line=True)}"
        try:
            if not open_in_browser(address, load_workspace(main_root)):
                _warn("no browser could be opened. Open the address yourself, or set BROWSER")
        except BearingsError as error:
            _warn(f"no browser could be opened: {error}")

    print_address()
    if os.isatty(0):
        advice = "Press Enter for another, and Ctrl-C to stop."
        print(f"The address works once, within {CODE_SECONDS // 60} minutes. {advice}", file=sys.stderr)
    signals.allow_background_reads()  # For `bearings ui &`.
    jobs: list[Callable[[], None]] = [Client(main_root).start, *[show_page] * open_browser]
    if sys.stdin:
        jobs.append(lambda: _on_each_line(print_address))
    for job in jobs:
        threading.Thread(target=job, daemon=True).start()
    config = uvicorn.Config(
        app,
        ws="none",
        lifespan="off",
        log_level="error",
        access_log=False,
        proxy_headers=False,
        server_header=False,
        timeout_graceful_shutdown=SHUTDOWN_SECONDS,
    )
    uvicorn.Server(config).run([listener])


def _listen(port: int) -> socket.socket:
    try:
        listener = socket.create_server((LOOPBACK, port))
    except OSError as error:
        reason = os.strerror(error.errno or 0)
        raise InputError(f"cannot listen on port {port}: {reason}. Leave --port out to take a free one") from error
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)  # Else a reply's body waits 40 ms for its headers.
    return listener


def _on_each_line(action: Callable[[], None]) -> None:
    while True:
        try:
            typed = os.read(0, 4096)
        except OSError as error:
            if error.errno != errno.EIO:
                return
            time.sleep(1)  # In the background, until `fg`.
            continue
        if not typed:
            return
        if b"\n" in typed:
            action()


def _warn(message: str) -> None:
    print(f"bearings: {message}", file=sys.stderr, flush=True)
