"""Which standing notes each connection has been told, so that a model reads one once and not in every reply."""

from __future__ import annotations

import threading

MAX_CONNECTIONS = 200  # The least recent is forgotten, and is told again.


class Told:
    """Threads may share it."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._notes: dict[str, set[str]] = {}

    def without_repeats(self, connection: str, text: str, standing: list[str]) -> str:
        """`standing` are among the text's notes. They count as told from now on."""
        with self._lock:
            known = self._notes.pop(connection, set())
            self._notes[connection] = known | set(standing)
            if len(self._notes) > MAX_CONNECTIONS:
                del self._notes[next(iter(self._notes))]
        repeated = {f"Note: {note}" for note in standing if note in known}
        return "\n".join(line for line in text.split("\n") if line not in repeated) if repeated else text
