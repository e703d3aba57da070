"""Linux's fallback, which needs no namespaces."""

from __future__ import annotations

import os
import stat

from bearings.sandbox import rulesets
from bearings.sandbox.rulesets import FILE_WRITES

TYPE_CHECKING = False
if TYPE_CHECKING:
    from bearings.sandbox.view import View

MIN_ABI = 3  # Linux 6.2. Before it, any file could be truncated, the stored roots among them.


def abi() -> int:
    return rulesets.kernels_version()


def why_unusable() -> str | None:
    version = abi()
    if version < MIN_ABI:
        return f"it needs version {MIN_ABI} (Linux 6.2), and this kernel offers {version or 'none'}"
    return None


def isolated(program: str, argv: list[str], cwd: str, view: View) -> list[str]:
    from bearings.sandbox import isolate

    view.visible["/dev/pts"] = False  # What the user types.
    return isolate.wrapped(argv, view, abi(), keeps_internet=False, restricts_reading=True)


def restrict(folders: list[str]) -> None:
    ruleset = rulesets.writing_only_in(abi(), folders)
    ruleset.grant_if_there("/dev/pts", FILE_WRITES)
    for path in _redirected_outputs():
        ruleset.grant(os.open(path, os.O_PATH), FILE_WRITES)
    rulesets.enter(ruleset)


def _redirected_outputs() -> list[str]:
    """Files that the caller made the command's output. Scripts open them again, as /dev/stdout and /dev/stderr."""
    links = filter(os.path.exists, ("/proc/self/fd/1", "/proc/self/fd/2"))
    # The link's own mode tells whether the descriptor was opened for writing.
    files = [link for link in links if os.path.isfile(link) and os.lstat(link).st_mode & stat.S_IWUSR]
    return [link for link in files if not os.readlink(link).startswith("/memfd:")]  # No rule applies to these.
