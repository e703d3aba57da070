"""When two paths, or two looks at one path, mean the same thing."""

from __future__ import annotations

import os
import sys

_MAX_LINKS = 40  # Where Linux gives up too.

Stamp = tuple[int, int, int, int]
"""Differs once a file was written or replaced. Its first part is when, in nanoseconds; the last but one is the size."""


def stamp_of(status: os.stat_result) -> Stamp:
    return status.st_ctime_ns, status.st_mtime_ns, status.st_size, status.st_ino


def identity_of(status: os.stat_result) -> tuple[int, int]:
    """Equal for every name of one file or folder."""
    return status.st_dev, status.st_ino


def folded(real_path: str) -> str:
    """Equal for paths that may be one. Most Mac volumes ignore letter case, and `realpath` keeps the case it got."""
    return real_path.casefold() if sys.platform == "darwin" else real_path


def resolution_steps(path: str) -> list[str]:
    """Every real place that resolving a path visits. Whoever can write one of them chooses where the path leads."""
    steps = []
    here, remaining, links = os.sep, path.split(os.sep)[::-1], 0
    while remaining and links <= _MAX_LINKS:
        step = os.path.normpath(os.path.join(here, remaining.pop()))
        steps.append(step)
        if os.path.islink(step):
            target = os.readlink(step)
            here = os.sep if os.path.isabs(target) else here
            remaining += target.split(os.sep)[::-1]
            links += 1
        else:
            here = step
    return steps
