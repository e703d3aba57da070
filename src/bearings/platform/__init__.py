"""Everything that depends on the operating system, one module a job. Callers see no signal, descriptor flag or socket.

Hooks load `files`, `lock`, `paths` and `transport`, so those import little.
"""

import sys

UNSUPPORTED = (
    "native Windows is not supported yet. Install and run Bearings inside WSL2." if sys.platform == "win32" else ""
)
"""Why Bearings cannot run on this system, if it cannot."""
