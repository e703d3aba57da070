"""Folders of credentials and settings, which are shared only after a second, explicit confirmation."""

from __future__ import annotations

import os

from bearings.errors import InputError
from bearings.workspace.paths import may_be_within, quoted, user_home

HOST_FOLDERS = (".claude", ".codex", ".cursor", ".dsh", ".gemini")
_HOST_VARIABLES = ("CLAUDE_CONFIG_DIR", "CODEX_HOME", "CURSOR_CONFIG_DIR", "DSH_HOME", "GEMINI_CLI_HOME")

# What a place holds: the folders, relative to the home directory unless absolute, and the variables that move them.
_PLACES = {
    "credentials": (
        (
            *(".ssh", ".gnupg", ".aws", ".azure", ".kube", ".docker", ".password-store", ".pki", ".terraform.d"),
            *(".mozilla", ".local/share/keyrings", "Library/Keychains"),
        ),
        ("GNUPGHOME", "DOCKER_CONFIG"),
    ),
    "an agent host's settings": (HOST_FOLDERS, _HOST_VARIABLES),
    "settings": (
        (".bearings", ".config", ".vscode", "Library/Application Support", "Library/Preferences", "/etc"),
        ("XDG_CONFIG_HOME",),
    ),
    "programs that run outside any sandbox": (
        ("bin", ".local/bin", ".cargo/bin", "Library/LaunchAgents", "/bin", "/sbin", "/usr/bin", "/usr/local/bin"),
        (),
    ),
    "the running system": (("/boot", "/proc", "/sys", "/dev/pts", "/var/spool"), ()),
}


class ConfirmationNeededError(InputError):
    """The folder is sensitive. Ask the user a second time, then repeat the call with `confirmed=True`."""


def warning(real_path: str) -> str | None:
    """Why sharing this folder needs a second confirmation, as a sentence; None for an ordinary folder."""
    home = user_home()
    for content, (folders, variables) in _PLACES.items():
        for folder in filter(None, (*folders, *map(os.environ.get, variables))):
            place = os.path.realpath(os.path.join(home, folder))
            if place != home and may_be_within(real_path, place):
                return f"{quoted(real_path)} is a place for {content}."
            if may_be_within(place, real_path):
                return f"{quoted(real_path)} contains {quoted(place)}, a place for {content}."
    if os.path.basename(real_path) in (*HOST_FOLDERS, ".ssh", ".gnupg") or ".git" in real_path.split(os.sep):
        return f"{quoted(real_path)} is a place for settings that can start programs."
    return None
