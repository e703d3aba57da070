"""Standard input and output for the SDK's transport.

The SDK's own streams cost three thread switches a call, take a message of any size, and ignore one that is not JSON.
"""

from __future__ import annotations

import contextlib
import os
import re
import sys
from collections.abc import AsyncIterator

import anyio
from mcp.types import INVALID_REQUEST, PARSE_ERROR

from bearings.client import quick_json

MAX_MESSAGE_BYTES = 1_000_000  # A thousand times a long tool call.
READ_BYTES = 1 << 16

# Hosts write a request's id first or last, where it can be read although the rest of the message is unusable.
_ID = rb'"id": ?([1-9]\d{0,15}|0|"[\w.:-]{1,64}")'
_ID_AT_AN_END = re.compile(rb'^\{(?:"jsonrpc": ?"2\.0", ?)?' + _ID + rb",|" + _ID + rb"\}\s*$")
_END_BYTES = 128


class Pipes:
    """Takes standard output for itself: a stray `print` goes to standard error, where it cannot spoil a message."""

    def __init__(self) -> None:
        self._output = os.dup(sys.stdout.fileno())
        self._writing = anyio.Lock(fast_acquire=True)
        os.dup2(sys.stderr.fileno(), sys.stdout.fileno())
        if not os.isatty(self._output):  # A terminal is shared with the user's shell.
            os.set_blocking(self._output, False)

    async def __aiter__(self) -> AsyncIterator[str]:
        """Each message that is fit for the SDK. The others are refused here."""
        async for line in _input_lines():
            if len(line) > MAX_MESSAGE_BYTES:
                await self._refuse(line, INVALID_REQUEST, f"a message may have at most {MAX_MESSAGE_BYTES:,} bytes")
            elif text := line.decode("utf-8-sig", "replace").strip():
                try:
                    quick_json.loads(text)
                except (ValueError, RecursionError) as error:
                    await self._refuse(line, PARSE_ERROR, f"a message must be one line of JSON: {error}")
                else:
                    yield text

    async def write(self, text: str) -> None:
        unsent = memoryview(text.encode())
        async with self._writing:
            while unsent:
                try:
                    unsent = unsent[os.write(self._output, unsent) :]
                except BlockingIOError:
                    await anyio.wait_writable(self._output)
                except ConnectionError:  # The host has gone.
                    os._exit(0)

    async def flush(self) -> None:
        """Nothing is buffered."""

    async def _refuse(self, line: bytearray, code: int, message: str) -> None:
        found = _ID_AT_AN_END.search(line[:_END_BYTES] + b"\0" + line[-_END_BYTES:])
        request_id = found and quick_json.loads((found[1] or found[2]).decode())
        refusal = {"jsonrpc": "2.0", "id": request_id, "error": {"code": code, "message": message}}
        await self.write(quick_json.dumps(refusal) + "\n")


async def _input_lines() -> AsyncIterator[bytearray]:
    """A line that is too long loses its middle, but stays too long."""
    line = bytearray()
    while True:
        with contextlib.suppress(PermissionError):  # A plain file cannot be waited for, and need not be.
            await anyio.wait_readable(0)
        if not (received := os.read(0, READ_BYTES)):
            return
        *ends, rest = received.split(b"\n")
        for end in ends:
            yield line + end
            line.clear()
        line += rest
        del line[MAX_MESSAGE_BYTES:-_END_BYTES]
