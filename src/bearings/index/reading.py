"""Reads a source file. The indexer and the answers both read through here, so they count the same lines."""

import codecs
import os
import stat

from xxhash import xxh3_64_intdigest

from bearings.platform.files import open_unfollowed

MEGABYTE = 1 << 20
HARD_LIMIT = 48 * MEGABYTE
RECENT_NS = 2_100_000_000  # The coarsest file clocks tick every two seconds.


class UnreadableError(Exception):
    """The message is the reason, as users see it."""


def read_text(path: str, limit: int = HARD_LIMIT) -> bytes:
    """A regular file as UTF-8, with no byte order mark and only `\\n` for line ends. Never follows a link or blocks."""
    try:
        with open_unfollowed(path) as file:
            status = os.fstat(file.fileno())
            if not stat.S_ISREG(status.st_mode):
                raise UnreadableError("not a regular file")
            if status.st_size > limit:
                raise UnreadableError(too_large(limit))
            text = file.readall()
    except OSError as error:
        raise UnreadableError(f"unreadable: {error.strerror}") from error
    if text.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        text = text.decode("utf-16", "replace").encode()
    text = text.removeprefix(codecs.BOM_UTF8)
    return text.replace(b"\r\n", b"\n").replace(b"\r", b"\n") if b"\r" in text else text


def too_large(limit: int) -> str:
    return f"larger than {limit // MEGABYTE} MB (index.max_file_mb)"


def digest_of(text: bytes) -> int:
    return xxh3_64_intdigest(text) or 1


def file_digest(path: str) -> int:
    """Zero if the file cannot be read."""
    try:
        return digest_of(read_text(path))
    except UnreadableError:
        return 0
