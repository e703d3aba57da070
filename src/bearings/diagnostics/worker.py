"""The threads that own servers: each does one job at a time, and only so many keep a server running at once."""

import heapq
import itertools
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future
from typing import Any, TypeVar

MAX_RUNNING = 8  # A server takes from 100 MB to several GB, and a monorepo has hundreds of projects.

EDIT, QUESTION, BACKGROUND = range(3)  # Priorities: an agent waits on each delta.

T = TypeVar("T")


class Crew:
    """What the workers of one workspace share."""

    def __init__(self) -> None:
        self.changed = threading.Condition()
        self.seated: list[Worker] = []
        self.waiting_for_seat = 0
        self.closed = False


class Worker:
    """Its thread lives from the first job until the server has been stopped, as a sandboxed server dies with it."""

    def __init__(self, crew: Crew, stop_server: Callable[[], None]) -> None:
        self.idle_seconds = 0.0
        self._crew = crew
        self._stop_server = stop_server
        self._jobs: list[tuple[int, int, Future[Any], Callable[[], Any]]] = []
        self._numbers = itertools.count()
        self._thread: threading.Thread | None = None
        self._idle_since: float | None = None

    @property
    def busy(self) -> bool:
        return self._thread is not None and self._idle_since is None

    def submit(self, priority: int, job: Callable[[], T]) -> Future[T]:
        future: Future[T] = Future()
        with self._crew.changed:
            heapq.heappush(self._jobs, (priority, next(self._numbers), future, job))
            self._idle_since = None
            if self._thread is None:
                self._thread = threading.Thread(target=self._work, name="language-server", daemon=True)
                self._thread.start()
            self._crew.changed.notify_all()
        return future

    def take_seat(self) -> None:
        """Called by a job before it starts a server. The longest idle server makes room, if need be."""
        crew = self._crew
        with crew.changed:
            if self not in crew.seated:
                crew.waiting_for_seat += 1
                crew.changed.notify_all()
                crew.changed.wait_for(lambda: len(crew.seated) < MAX_RUNNING or crew.closed)
                crew.waiting_for_seat -= 1
                crew.seated.append(self)

    def join(self, seconds: float) -> None:
        if thread := self._thread:
            thread.join(seconds)

    def _work(self) -> None:
        while taken := self._next_job():
            future, job = taken
            if future.set_running_or_notify_cancel():
                try:
                    future.set_result(self._run(job))
                except Exception as error:
                    future.set_exception(error)

    def _run(self, job: Callable[[], T]) -> T:
        try:
            return job()
        finally:  # Before the result is out, or whoever gets it could still be told that the server is at work.
            with self._crew.changed:
                if not self._jobs:
                    self._idle_since = time.monotonic()

    def _next_job(self) -> tuple[Future[Any], Callable[[], Any]] | None:
        crew = self._crew
        with crew.changed:
            if not self._jobs:
                self._idle_since = began = time.monotonic()
                crew.changed.notify_all()
                while not (self._jobs or crew.closed or self._must_make_room()):
                    if (left := began + self.idle_seconds - time.monotonic()) <= 0:
                        break
                    crew.changed.wait(left)
            if self._jobs:
                return heapq.heappop(self._jobs)[2:]
            self._stop_server()
            if self in crew.seated:
                crew.seated.remove(self)
            self._thread = None
            crew.changed.notify_all()
            return None

    def _must_make_room(self) -> bool:
        crew = self._crew
        if len(crew.seated) + crew.waiting_for_seat <= MAX_RUNNING:
            return False
        idle = [worker for worker in crew.seated if worker._idle_since is not None]
        return self is min(idle, key=lambda worker: worker._idle_since or 0, default=None)
