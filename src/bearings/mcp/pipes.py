"""Standard input and output for the SDK's transport.

The SDK's own streams cost three thread switches a call, take a message of any size, and ignore one that is not JSON.
"""

from __future__ import annotations

import json
import os
import re
import sys
from collections.abc import AsyncIterator

import anyio
from mcp.types import INVALID_REQUEST, PARSE_ERROR

from bearings.platform.pipes import AsyncWriter, read_async

MAX_MESSAGE_BYTES = 1_000_000  # A thousand times a long tool call.

# Hosts write a request's id first or last, where it can be read although the rest of the message is unusable.
_ID = rb'"id": ?([1-9]\d{0,15}|0|"[\w.:-]{1,64}")'
_ID_AT_AN_END = re.compile(rb'^\{(?:"jsonrpc": ?"2\.0", ?)?' + _ID + rb",|" + _ID + rb"\}\s*$")
_END_BYTES = 128


class Pipes:
    """Takes standard output for itself: a stray `print` goes to standard error, where it cannot spoil a message."""

    def __init__(self) -> None:
        self._output = AsyncWriter(os.dup(sys.stdout.fileno()))
        self._writing = anyio.Lock(fast_acquire=True)
        os.dup2(sys.stderr.fileno(), sys.stdout.fileno())

    async def __aiter__(self) -> AsyncIterator[str]:
        """Each message that is fit for the SDK. The others are refused here."""
        async for line in _input_lines():
            if len(line) > MAX_MESSAGE_BYTES:
                await self._refuse(line, INVALID_REQUEST, f"a message may have at most {MAX_MESSAGE_BYTES:,} bytes")
            elif text := line.decode("utf-8-sig", "replace").strip():
                try:
                    json.loads(text)
                except (ValueError, RecursionError) as error:
                    await self._refuse(line, PARSE_ERROR, f"a message must be one line of JSON: {error}")
                else:
                    yield text

    async def write(self, text: str) -> None:
        async with self._writing:
            try:
                await self._output.write(text.encode())
            except ConnectionError:  # The host has gone.
                os._exit(0)

    async def flush(self) -> None:
        """Nothing is buffered."""

    async def _refuse(self, line: bytearray, code: int, message: str) -> None:
        found = _ID_AT_AN_END.search(line[:_END_BYTES] + b"\0" + line[-_END_BYTES:])
        request_id = found and json.loads((found[1] or found[2]).decode())
        refusal = {"jsonrpc": "2.0", "id": request_id, "error": {"code": code, "message": message}}
        await self.write(json.dumps(refusal) + "\n")


async def _input_lines() -> AsyncIterator[bytearray]:
    """A line that is too long loses its middle, but stays too long."""
    line = bytearray()
    while received := await read_async(0):
        *ends, rest = received.split(b"\n")
        for end in ends:
            yield line + end
            line.clear()
        line += rest
        del line[MAX_MESSAGE_BYTES:-_END_BYTES]
