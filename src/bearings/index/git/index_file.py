"""The paths in git's index, as gitformat-index(5) lays it out: versions 2 to 4, whole, split or sparse."""

from __future__ import annotations

import struct
from collections.abc import Callable

_HEADER = struct.Struct(">4sII")
_EXTENSION = struct.Struct(">4sI")
_STAT_BYTES = 40
_HAS_MORE_FLAGS = 0x40


def tracked_paths(content: bytes, hash_bytes: int, read_beside: Callable[[str], bytes]) -> list[bytes]:
    """Sorted. `read_beside` gives another file of the index's folder. Raises ValueError if either is damaged."""
    try:
        paths, end = _entries(content, hash_bytes)
        link = _extension(content, end, hash_bytes, b"link")
        if not any(link[:hash_bytes]):
            return paths
        shared, _ = _entries(read_beside(f"sharedindex.{link[:hash_bytes].hex()}"), hash_bytes)
        deleted = _set_bits(link[hash_bytes:], len(shared))
    except (IndexError, struct.error) as error:
        raise ValueError("it is cut short") from error
    kept = [path for number, path in enumerate(shared) if number not in deleted]
    return sorted(kept + [path for path in paths if path])  # An entry with no path replaces a shared one.


def _entries(content: bytes, hash_bytes: int) -> tuple[list[bytes], int]:
    signature, version, count = _HEADER.unpack_from(content)
    if signature != b"DIRC" or version not in (2, 3, 4):
        raise ValueError("its format is unknown")
    paths = []
    path, at, to_flags = b"", _HEADER.size, _STAT_BYTES + hash_bytes
    for _ in range(count):
        start = at + to_flags + (4 if content[at + to_flags] & _HAS_MORE_FLAGS else 2)
        if version == 4:  # A path is the last one, less so many bytes, and then its own ending.
            dropped, start = _offset_number(content, start)
            end = content.index(0, start, start + 4096)
            path, at = path[: min(len(path) - dropped, 4096)] + content[start:end], end + 1
        else:
            end = content.index(0, start)
            path, at = content[start:end], at + (end - at + 8) // 8 * 8
        paths.append(path)
    return paths, at


def _offset_number(content: bytes, start: int) -> tuple[int, int]:
    number = -1
    for at in range(start, start + 4):
        number = (number + 1) << 7 | content[at] & 0x7F
        if content[at] < 0x80:
            return number, at + 1
    raise ValueError("it is damaged")


def _extension(content: bytes, at: int, hash_bytes: int, wanted: bytes) -> bytes:
    while at + _EXTENSION.size <= len(content) - hash_bytes:
        name, size = _EXTENSION.unpack_from(content, at)
        at += _EXTENSION.size + size
        if name == wanted:
            return content[at - size : at]
    return b""


def _set_bits(bitmap: bytes, limit: int) -> set[int]:
    """Of an EWAH bitmap, where each marker word gives a run of equal words and a count of literal ones after it."""
    if not bitmap:
        return set()
    (count,) = struct.unpack_from(">I", bitmap, 4)
    words = struct.unpack_from(f">{count}Q", bitmap, 8)
    found: set[int] = set()
    position = at = 0
    while at < count and position < limit:
        marker = words[at]
        run, literals = 64 * (marker >> 1 & 0xFFFFFFFF), marker >> 33
        if marker & 1:
            found.update(range(position, min(position + run, limit)))
        position += run
        for word in words[at + 1 : at + 1 + literals]:
            found.update(position + bit for bit in range(64) if word >> bit & 1)
            position += 64
        at += 1 + literals
    return found
