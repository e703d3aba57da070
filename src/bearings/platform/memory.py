"""This process's memory, as the system sees it."""

import ctypes
import mmap
from contextlib import suppress


def release_heap() -> None:
    """By itself, glibc keeps most of what was freed."""
    if trim := getattr(ctypes.CDLL(None), "malloc_trim", None):
        trim(0)


def mapped_bytes() -> int:
    """How much of mapped files is resident; zero where that is not known."""
    with suppress(OSError), open("/proc/self/statm") as sizes:
        return int(sizes.read().split()[2]) * mmap.PAGESIZE
    return 0


def hand_back(mapping: mmap.mmap) -> None:
    """Leave a mapped file's pages to the system's cache. Reading them maps them again."""
    mapping.madvise(mmap.MADV_DONTNEED)
