"""`/adddir PATH`. The user typed it, so it needs no further approval."""

import os

from bearings.errors import InputError
from bearings.workspace import pending
from bearings.workspace.chooser import choose_folder
from bearings.workspace.locate import checked_root
from bearings.workspace.model import Workspace
from bearings.workspace.paths import dirs_command, spelled_out
from bearings.workspace.sensitive import ConfirmationNeededError

CHOOSER_SECONDS = 600  # How long a host lets the hook run, which may be waiting for the user in a dialog.
READ_ONLY = "--read-only"
HINT = f"[PATH] [{READ_ONLY}]"
DESCRIPTION = "Share a directory with this Bearings workspace"


def add_typed_dir(workspace: Workspace, typed: str, directory: str) -> str:
    """Share the folder that `typed` names, relative to `directory`, or one chosen in a dialog. Gives the outcome."""
    words = f" {typed.strip()} "
    writable = f" {READ_ONLY} " not in words
    path = words.replace(f" {READ_ONLY} ", " ").strip()
    chosen = _as_meant(path, directory) if path else choose_folder(workspace)
    if chosen is None:
        return "No folder was chosen."
    real = checked_root(chosen)
    try:
        return pending.grant(workspace.main.path, real, writable=writable, confirmed=False)
    except ConfirmationNeededError as warning:
        command = dirs_command(workspace.main.path, "add", real, read_only=not writable)
        raise InputError(f"{warning} To share it all the same, run this in a terminal: {command}") from warning


def _as_meant(path: str, directory: str) -> str:
    """People quote paths, terminals escape the spaces of a dropped folder, and hosts complete paths after `@`."""
    unquoted = path[1:-1] if len(path) > 2 and path[0] == path[-1] and path[0] in "'\"" else path
    spellings = [spelled_out(each, directory) for each in (path, unquoted, path.replace("\\ ", " "), path.lstrip("@"))]
    return next(filter(os.path.exists, spellings), spellings[1])
