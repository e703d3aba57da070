"""Gets an answer from the daemon or, where its socket cannot be used, from an index in this process."""

from __future__ import annotations

import threading

from bearings.client.connection import Client, Reply, SocketUnusableError
from bearings.daemon import methods
from bearings.daemon.service import Service, as_plain_data
from bearings.workspace.locate import checked_root

TYPE_CHECKING = False
if TYPE_CHECKING:
    from bearings.daemon.service import Params, Progress

# Language servers are too slow to start for one question, and would need a sandbox inside the sandbox.
IN_PROCESS_METHODS = ("index", "explore", "read", "trace", "changes", "search", "export")


class Gateway:
    """Threads may share it.

    A `short_lived` one serves a command. It does not undo `bearings stop`, and without a daemon it ignores `wait`,
    since giving up would lose the work.
    """

    def __init__(self, main_root: str, *, short_lived: bool = False) -> None:
        self._client = Client(main_root, obeys_stop=short_lived)
        self._short_lived = short_lived
        self._service: Service | None = None
        self._lock = threading.Lock()

    def ask(
        self,
        method: str,
        params: Params,
        on_progress: Progress | None = None,
        timeout: float | None = None,
        data: bool = True,
    ) -> Reply:
        try:
            return self._client.ask(method, params, on_progress, timeout, data=data)
        except SocketUnusableError:
            if method not in IN_PROCESS_METHODS:
                raise
        with self._lock:
            self._service = self._service or Service(checked_root(self._client.main_root), in_daemon=False)
        params = params | {"wait": None} if self._short_lived else params
        text, record = methods.answer(self._service, method, params, on_progress or (lambda _: None))
        return Reply(text, as_plain_data(record) if data else None)

    def close(self) -> None:
        self._client.close()
        if self._service:
            self._service.close()
