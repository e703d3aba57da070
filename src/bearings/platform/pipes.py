"""Reads and writes pipes without waiting for ever on the process at the other end."""

import contextlib
import os
import selectors
from typing import IO

READ_BYTES = 1 << 16


class TimedWriter:
    def __init__(self, pipe: IO[bytes]) -> None:
        self._pipe = pipe
        os.set_blocking(pipe.fileno(), False)

    def write(self, content: bytes, patience_seconds: float) -> None:
        """Raises TimeoutError if the other end takes nothing for so long, and ValueError once closed."""
        rest = memoryview(content)
        while rest:
            try:
                rest = rest[os.write(self._pipe.fileno(), rest) :]
            except BlockingIOError:
                with selectors.DefaultSelector() as selector:  # `select` refuses descriptors above 1023.
                    selector.register(self._pipe, selectors.EVENT_WRITE)
                    if not selector.select(patience_seconds):
                        raise TimeoutError from None

    def close(self) -> None:
        self._pipe.close()


class AsyncWriter:
    def __init__(self, descriptor: int) -> None:
        self._descriptor = descriptor
        if not os.isatty(descriptor):  # A terminal is shared with the user's shell.
            os.set_blocking(descriptor, False)

    async def write(self, content: bytes) -> None:
        """Raises ConnectionError if the other end has gone."""
        rest = memoryview(content)
        while rest:
            try:
                rest = rest[os.write(self._descriptor, rest) :]
            except BlockingIOError:
                import anyio

                await anyio.wait_writable(self._descriptor)


async def read_async(descriptor: int) -> bytes:
    """What has arrived; nothing at the input's end."""
    import anyio

    with contextlib.suppress(PermissionError):  # A plain file cannot be waited for, and need not be.
        await anyio.wait_readable(descriptor)
    return os.read(descriptor, READ_BYTES)
