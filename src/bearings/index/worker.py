"""A process that runs jobs for the pool, and may crash or hang at the cost of one file."""

from __future__ import annotations

import fcntl
import gc
import io
import os
import resource
import signal
import socket
import struct
import sys
import traceback
from contextlib import suppress

import msgspec
from msgspec import Struct

from bearings.graph.columns import Columns, mapped
from bearings.graph.table import Files, LayeredTable
from bearings.index.jobs import Extract, Jobs, Link, Macros, Survey

MAX_MEMORY = 3 << 30
COLLECT_AFTER = 200_000  # New objects. Collecting only between jobs never traces a file's live syntax nodes.
HEADER = struct.Struct("<Q?")
"""Of a message: its size, and whether it is a failure's description."""


class PrepareExtraction(Struct, array_like=True, tag=10):
    macros: Macros
    save: bool


class PrepareLinking(Struct, array_like=True, tag=11):
    """Comes with the descriptor of the base's file."""

    dead: frozenset[int]
    overlay: bytes
    roots: list[str]


Message = Survey | Extract | Link | PrepareExtraction | PrepareLinking


def main() -> None:
    channel, lifeline, cpu_seconds = socket.socket(fileno=int(sys.argv[1])), int(sys.argv[2]), float(sys.argv[3])
    # The kernel ends this process, even inside the parser: by SIGIO when the pool's end of the lifeline closes,
    # and by SIGPROF when a job has used up its time.
    fcntl.fcntl(lifeline, fcntl.F_SETOWN, os.getpid())
    fcntl.fcntl(lifeline, fcntl.F_SETFL, os.O_ASYNC)
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    for limit, value in ((resource.RLIMIT_DATA, MAX_MEMORY), (resource.RLIMIT_CORE, 0)):
        with suppress(ValueError, OSError):
            resource.setrlimit(limit, (value, value))
    gc.disable()
    with suppress(EOFError, ConnectionError):
        _serve(channel, cpu_seconds)
    os._exit(0)


def _serve(channel: socket.socket, cpu_seconds: float) -> None:
    jobs = Jobs()
    decode = msgspec.msgpack.Decoder(Message).decode
    while True:
        header, descriptors, _, _ = socket.recv_fds(channel, HEADER.size, 1)
        header += receive(channel, HEADER.size - len(header))
        message = decode(receive(channel, HEADER.unpack(header)[0]))
        if isinstance(message, PrepareExtraction):
            jobs.prepare_linking(None, ())
            jobs.prepare_extraction(message.macros, message.save)
        elif isinstance(message, PrepareLinking):
            base = Files(mapped(io.FileIO(descriptors[0])))
            jobs.prepare_linking(LayeredTable(base, message.dead, Files(Columns(message.overlay))), message.roots)
        else:
            signal.setitimer(signal.ITIMER_PROF, cpu_seconds)
            try:
                result, failed = jobs.run(message), False
            except Exception as error:
                traceback.print_exc()
                result, failed = type(error).__name__.encode(), True
            signal.setitimer(signal.ITIMER_PROF, 0)
            channel.sendall(HEADER.pack(len(result), failed) + result)
        if isinstance(message, Extract) and gc.get_count()[0] > COLLECT_AFTER:  # What a linker makes, it keeps.
            gc.collect(0)


def receive(channel: socket.socket, size: int) -> bytearray:
    buffer = bytearray(size)
    rest = memoryview(buffer)
    while rest:
        count = channel.recv_into(rest)
        if not count:
            raise EOFError
        rest = rest[count:]
    return buffer


if __name__ == "__main__":
    main()
