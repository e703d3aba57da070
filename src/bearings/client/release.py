"""Tells one installed copy of Bearings from another, so that an upgrade replaces running daemons."""

import os

import bearings


def installed() -> list[int]:
    """This copy's version numbers, then the time of its installation. A later release compares as greater."""
    parts = bearings.__version__.split(".")[:3]
    numbers = [int(part.removesuffix(part.lstrip("0123456789"))) for part in parts]  # "0rc1" counts as 0.
    try:
        return [*numbers, os.stat(bearings.__file__).st_mtime_ns]
    except OSError:  # It has been uninstalled while running.
        return [*numbers, 0]
