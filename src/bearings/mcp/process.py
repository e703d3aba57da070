"""The life of `bearings mcp`: it ends with its input or with the host that started it."""

from __future__ import annotations

import gc
import os

from bearings.client.connection import Client
from bearings.platform import processes


def serve(main_root: str) -> None:
    processes.end_with_parent()  # A dead host's input pipe stays open if another of its children has inherited it.
    client = Client(main_root)
    client.start()  # It indexes while the SDK loads.
    client.close()

    gc.disable()  # The SDK's import makes many objects and no garbage.
    from bearings.mcp.server import BearingsServer

    server = BearingsServer(main_root)
    gc.freeze()
    gc.enable()
    server.run()
    os._exit(0)  # A thread may still be waiting for the daemon.
