"""Linux's fallback, which needs no namespaces. It can grant folders but cannot carve exceptions out of them."""

from __future__ import annotations

import os
import stat
import sys

from bearings.sandbox import kernel, launch, seccomp
from bearings.workspace import state
from bearings.workspace.model import is_within

MIN_ABI = 3  # Linux 6.2. Before it, any file could be truncated, the stored roots among them.
SCOPES_ABI = 6  # Linux 6.12: signals and abstract sockets.
SOCKETS_ABI = 9  # Linux 7.1: sockets that have a path.

_CREATE_RULESET, _ADD_RULE, _RESTRICT_SELF = 444, 445, 446
_ASK_VERSION = _PATH_BENEATH = 1
_FILE_WRITES = 1 << 1 | 1 << 14  # Write and truncate.
_MAKE_DEVICE = 1 << 6 | 1 << 11
_FOLDER_WRITES = 0b11111_11111 << 4  # Remove, make and move entries of every kind.
_RESOLVE_SOCKET = 1 << 16
_SCOPE_ABSTRACT_SOCKETS_AND_SIGNALS = 0b11
_DEVICES = ("/dev/null", "/dev/zero", "/dev/full", "/dev/random", "/dev/urandom", "/dev/tty", "/dev/ptmx", "/dev/pts")
_SHARED_MEMORY = "/dev/shm"  # POSIX semaphores, and so `multiprocessing`, live here.
_WRAPPER = """\
import sys
sys.path.append(sys.argv[1])
from bearings.sandbox import landlock, launch
separator = sys.argv.index("--")
landlock.restrict(sys.argv[2:separator])
launch.become(sys.argv[separator + 1 :])"""


def abi() -> int:
    """The kernel's Landlock version; 0 if it has none."""
    try:
        return kernel.syscall(_CREATE_RULESET, None, 0, _ASK_VERSION)
    except OSError:
        return 0


def why_unusable() -> str | None:
    version = abi()
    if version < MIN_ABI:
        return f"it needs version {MIN_ABI} (Linux 6.2), and this kernel offers {version or 'none'}"
    return None


def wrapped(folders: list[str], command: list[str]) -> list[str]:
    """A command line that restricts itself and then becomes the command. It imports nothing from the current folder."""
    module_path = os.path.dirname(os.path.dirname(os.path.dirname(os.path.abspath(__file__))))
    return [sys.executable, "-I", "-S", "-c", _WRAPPER, module_path, *folders, "--", *command]


def restrict(folders: list[str]) -> None:
    """From now on, this process and its children write only in these folders, given by their real paths."""
    version = abi()
    handled = _FILE_WRITES | _FOLDER_WRITES | (_RESOLVE_SOCKET if version >= SOCKETS_ABI else 0)
    scopes = _SCOPE_ABSTRACT_SOCKETS_AND_SIGNALS if version >= SCOPES_ABI else 0
    attributes = b"".join(field.to_bytes(8, sys.byteorder) for field in (handled, 0, scopes))
    ruleset = kernel.syscall(_CREATE_RULESET, attributes, len(attributes), 0)

    def grant(descriptor: int, rights: int) -> None:
        rule = rights.to_bytes(8, sys.byteorder) + descriptor.to_bytes(4, sys.byteorder)
        try:
            kernel.syscall(_ADD_RULE, ruleset, _PATH_BENEATH, rule, 0)
        finally:
            os.close(descriptor)

    for folder in folders:
        grant(launch.open_real_path(folder), handled & ~_MAKE_DEVICE)
    if os.path.isdir(_SHARED_MEMORY) and not is_within(state.home(), os.path.realpath(_SHARED_MEMORY)):
        grant(os.open(_SHARED_MEMORY, os.O_PATH), _FILE_WRITES | (_FOLDER_WRITES & ~_MAKE_DEVICE))
    for path in filter(os.path.exists, (*_DEVICES, *_redirected_outputs())):
        grant(os.open(path, os.O_PATH), _FILE_WRITES)

    kernel.forbid_new_privileges()
    kernel.drop_capabilities()
    if program := seccomp.terminal_filter():
        kernel.load_filter(program)
    kernel.syscall(_RESTRICT_SELF, ruleset, 0)
    os.close(ruleset)


def _redirected_outputs() -> list[str]:
    """Files that the caller made the command's output. Scripts open them again, as /dev/stdout and /dev/stderr."""
    links = filter(os.path.exists, ("/proc/self/fd/1", "/proc/self/fd/2"))
    # The link's own mode tells whether the descriptor was opened for writing.
    files = [link for link in links if os.path.isfile(link) and os.lstat(link).st_mode & stat.S_IWUSR]
    return [link for link in files if not os.readlink(link).startswith("/memfd:")]  # No rule applies to these.
