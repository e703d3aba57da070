"""The life of `bearings mcp`: it ends with its input or with the host that started it."""

from __future__ import annotations

import gc
import os
import threading
import time

from bearings.client.connection import Client

PARENT_CHECK_SECONDS = 1.0


def serve(main_root: str) -> None:
    threading.Thread(target=_end_with_parent, args=(os.getppid(),), daemon=True).start()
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


def _end_with_parent(parent: int) -> None:
    """A dead host's input pipe stays open if another of its children has inherited it."""
    while os.getppid() == parent:
        time.sleep(PARENT_CHECK_SECONDS)
    os._exit(0)
