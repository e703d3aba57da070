"""The `[daemon]` settings. A mistake in them is reported by `status`, and does not keep the daemon from working."""

from __future__ import annotations

from bearings.errors import InputError
from bearings.workspace import settings

DEFAULT_IDLE_SECONDS = 1800  # It outlasts a coffee break, and a restart from the saved graph is quick.
KEYS = {"idle_seconds": settings.number(DEFAULT_IDLE_SECONDS, 1)}


def idle_seconds() -> int:
    try:
        return int(settings.read_section("daemon", KEYS)["idle_seconds"])
    except InputError:
        return DEFAULT_IDLE_SECONDS


def problems() -> list[str]:
    try:
        settings.read_section("daemon", KEYS)
    except InputError as error:
        return [str(error)]
    return []
