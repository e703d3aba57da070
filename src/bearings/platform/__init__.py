"""Everything that depends on the operating system, one module a job. Callers see no signal, descriptor flag or socket.

Hooks load `files`, `lock`, `paths` and `transport`, so those import little.
"""

import sys


def why_unsupported() -> str:
    """Empty if Bearings can run on this system."""
    if sys.platform == "win32":
        return "native Windows is not supported yet. Install and run Bearings inside WSL2."
    return ""
