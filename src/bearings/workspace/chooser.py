"""The system's own dialog for choosing a folder."""

from __future__ import annotations

import os
import subprocess
import sys

from bearings.errors import InputError
from bearings.workspace.model import Workspace
from bearings.workspace.programs import find_program

_TITLE = "Share a folder with Bearings"
_MAC_DIALOGS = (("osascript", "-e", f'POSIX path of (choose folder with prompt "{_TITLE}")'),)
_DESKTOP_DIALOGS = (
    ("zenity", "--file-selection", "--directory", "--title", _TITLE),
    ("kdialog", "--title", _TITLE, "--getexistingdirectory", "."),
    ("yad", "--file", "--directory", "--title", _TITLE),
)
_CANCELLED = (1, 252)  # All of them exit with 1 on Cancel; yad gives 252 when its window is closed.


def choose_folder(workspace: Workspace | None = None) -> str | None:
    """Wait for the user's choice. None if they cancel; InputError if this machine has no dialog."""
    command = chooser_command(workspace)
    if command is None:
        raise InputError("no folder chooser here (it needs a desktop with zenity, kdialog or yad); give the path")
    done = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, cwd=os.path.expanduser("~"))
    complaint = os.fsdecode(done.stderr).strip()
    if done.returncode not in (0, *_CANCELLED) or (done.returncode and "open display" in complaint):
        raise InputError(f"the folder chooser {command[0]} failed ({complaint or done.returncode}); give the path")
    return None if done.returncode else os.fsdecode(done.stdout).removesuffix("\n") or None


def chooser_command(workspace: Workspace | None = None) -> list[str] | None:
    on_desktop = os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY")
    dialogs = _MAC_DIALOGS if sys.platform == "darwin" else _DESKTOP_DIALOGS if on_desktop else ()
    for name, *arguments in dialogs:
        if program := find_program(name, workspace):
            return [program, *arguments]
    return None
