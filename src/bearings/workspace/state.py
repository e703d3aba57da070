"""Where Bearings keeps its own files. Imports only `os`, because hooks load it on every tool call."""

import os


def home() -> str:
    """The state directory, by its real path. It may not exist yet."""
    return os.path.realpath(os.path.expanduser(os.environ.get("BEARINGS_HOME") or "~/.bearings"))


def folder(*names: str) -> str:
    """Create a folder in the state directory, with every level owner-only, and give its path."""
    path = home()
    os.makedirs(path, mode=0o700, exist_ok=True)
    for name in names:
        path = os.path.join(path, name)
        os.makedirs(path, mode=0o700, exist_ok=True)
    return path


def workspace_key(main_root: str) -> str:
    """A short, stable file name for what belongs to one workspace."""
    # FNV-1a, since importing hashlib would cost a hook a tenth of its time.
    digest = 0xCBF29CE484222325
    for byte in os.fsencode(main_root):
        digest = (digest ^ byte) * 0x100000001B3 % 2**64
    return f"{digest:016x}"
