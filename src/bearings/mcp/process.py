"""The life of `bearings mcp`: it ends with its input or with the host that started it."""

from __future__ import annotations

import gc
import os

from bearings.client.connection import Client
from bearings.mcp.start import Start
from bearings.platform import processes


def serve(start: Start) -> None:
    processes.end_with_parent()  # A dead host's input pipe stays open if another of its children has inherited it.
    if start.is_project:
        client = Client(start.main_root)
        client.start()  # It indexes while the SDK loads.
        client.close()

    gc.disable()  # The SDK's import makes many objects and no garbage.
    from bearings.mcp.server import BearingsServer

    server = BearingsServer(start)
    gc.freeze()
    gc.enable()
    server.run()
    os._exit(0)  # A thread may still be waiting for the daemon.
