"""What each backend does not stop. The guard tests hold these lists against what really gets through."""

from __future__ import annotations

import sys

from bearings.sandbox import seccomp

_LIMITS = {
    "network": "reading any file, and using the network, local servers included",
    "hard link": "writing through a hard link that already joins a file in a root to one outside",
    "handed file": "writing to a file that the caller hands over, even as standard input",
    "new settings": "creating git or agent settings that a root does not have yet, or a repository in a subfolder",
    "settings": "changing .git, its hooks and config, and the agents' settings inside a writable root",
    "metadata": "changing the mode, owner, times and extended attributes of files outside the roots",
    "shared memory": "writing in /dev/shm and to the user's other terminals",
    "sockets": "asking a service behind a Unix socket (Docker, D-Bus, tmux) to act for it",
    "abstract sockets": "connecting to abstract Unix sockets, such as X11's",
    "daemon": "connecting to Bearings' daemon, which has no request that writes or runs anything for its caller",
    "signals": "signalling the user's other processes",
    "outliving": "leaving a process behind, which stays confined",
    "typing": "typing into the terminal with TIOCSTI, where the kernel allows that",
    "untested": "anything that a mistake in the profile lets through: it has not yet been run on a Mac",
}


def limits_of(backend: str) -> dict[str, str]:
    """The limits of a backend on this machine: a short name, and what a confined command can still do."""
    names = ["network", "hard link"]
    if backend == "bubblewrap":
        names += ["handed file", "new settings", "sockets", "abstract sockets"]
    elif backend == "seatbelt":
        names += ["handed file", "sockets", "outliving", "untested"]
    else:
        from bearings.sandbox import landlock, rulesets

        version = landlock.abi()
        names += ["settings", "new settings", "metadata", "shared memory", "outliving"]
        names += ["sockets", "daemon"] if version < rulesets.SOCKETS_ABI else []
        names += ["abstract sockets", "signals"] if version < rulesets.SCOPES_ABI else []
    if sys.platform == "darwin" or seccomp.terminal_filter() is None:
        names.append("typing")
    return {name: _LIMITS[name] for name in names}
