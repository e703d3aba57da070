"""The files that a patch writes, in the format of Codex's `apply_patch`, which other hosts offer too."""

from __future__ import annotations

import re

PATCH_HEADERS = ("*** Add File:", "*** Update File:", "*** Delete File:", "*** Move to:")
# Each path is resolved and judged, and a hook that the host has to end for taking too long lets the patch through.
MAX_PATCH_FILES = 500
MAX_PATCH_CHARACTERS = 50_000  # Of all its paths together.


def patch_paths(patch: str) -> list[str] | None:
    """Every path that Codex may take a header to name; None if there are too many to judge."""
    paths: dict[str, None] = {}
    characters = 0
    for line in patch.split("\n"):
        # Codex trims a line before it looks for a header, so an indented one may count too.
        if line.lstrip().startswith(PATCH_HEADERS):
            written = line.partition(":")[2].removeprefix(" ").removesuffix("\r")
            # A space at either end may be part of the name, and one at the start makes an absolute path relative.
            paths.update(dict.fromkeys(filter(None, (written.strip(), written.rstrip(), written))))
            characters += len(written)
            if len(paths) > MAX_PATCH_FILES or characters > MAX_PATCH_CHARACTERS:
                return None
    return list(paths)


def patch_letters(text: str) -> list[str]:
    """Each patch in a text, reduced to what is the same however a script quotes it."""
    patches = [part.partition("*** End Patch")[0] for part in text.split("*** Begin Patch")[1:]]
    return [re.sub(r"\\+[nrt]|\W", "", patch) for patch in patches]
