"""Linux's first choice: a mount namespace in which the disk is read-only but for the writable paths."""

from __future__ import annotations

import os

from bearings.workspace import state
from bearings.workspace.fence import folders_on_the_way
from bearings.workspace.policy import Rule

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from bearings.sandbox.view import View

# Root keeps only what lets it handle other users' files, none of which overrides a read-only mount.
_ROOT_CAPABILITIES = ("CAP_CHOWN", "CAP_DAC_OVERRIDE", "CAP_FOWNER")

_loopbacks: dict[str, bool] = {}


def why_unusable(program: str, *options: str) -> str | None:
    """Run it, since AppArmor, a container or an outer sandbox can each forbid what an installed bubblewrap needs."""
    reader, writer = os.pipe()
    folder = os.open("/usr", os.O_PATH)
    try:
        # It must also know how to mount a descriptor, which the oldest releases do not.
        argv = [program, *_isolation(), *options, "--ro-bind-fd", "3", "/usr"]
        argv += ["--chdir", "/", "--", "/bin/sh", "-c", ":"]
        streams = [(os.POSIX_SPAWN_DUP2, *pair) for pair in ((writer, 1), (writer, 2), (folder, 3))]
        process = os.posix_spawn(program, argv, {}, file_actions=streams)
    except OSError as error:
        os.close(reader)
        return f"{program}: {error.strerror}"
    finally:
        os.close(writer)
        os.close(folder)
    with open(reader, "rb") as output:
        complaint = os.fsdecode(output.read()).strip()
    code = os.waitstatus_to_exitcode(os.waitpid(process, 0)[1])
    return (complaint or f"{program} exited with {code}") if code else None


def arguments(rules: list[Rule], open_path: Callable[[str], int] | None = None) -> list[str]:
    """The options that enforce the rules. With `open_path`, grants are of descriptors, which no link can redirect."""
    options = _isolation()
    if os.path.isdir(sockets := os.path.join(state.home(), "run")):
        options += ["--tmpfs", sockets]
    for path, writable in sorted(_mounts(rules).items()):
        if writable and open_path:
            options += ["--bind-fd", str(open_path(path)), path]
        else:
            options += ["--bind" if writable else "--ro-bind", path, path]
    if os.path.isdir(sockets):
        options += ["--remount-ro", sockets]
    return options


def isolated(program: str, argv: list[str], cwd: str, view: View) -> list[str]:
    from bearings.sandbox import isolate, landlock

    has_loopback = _has_private_loopback(program)
    options = [*_isolation(), *(["--unshare-net"] if has_loopback else [])]
    emptied = []
    for path, visible in sorted((view.visible | dict.fromkeys(view.writable, True)).items()):
        if visible:
            options += ["--bind" if path in view.writable else "--ro-bind-try", path, path]
        elif os.path.isdir(path):
            options += ["--tmpfs", path]
            emptied.append(path)
        else:
            options += ["--ro-bind", os.devnull, path]
    for link, target in view.links.items():
        options += ["--symlink", target, link]
    for path in emptied:
        options += ["--remount-ro", path]
    command = isolate.wrapped(argv, view, landlock.abi(), keeps_internet=has_loopback, restricts_reading=False)
    return [program, *options, "--new-session", "--chdir", cwd, "--", *command]


def _has_private_loopback(program: str) -> bool:
    """Some containers allow every namespace but the network's."""
    if program not in _loopbacks:
        _loopbacks[program] = why_unusable(program, "--unshare-net") is None
    return _loopbacks[program]


def command_pid(bubblewrap: int) -> int | None:
    """The command that a running bubblewrap has started: process 2 of its namespace. None until that exists."""
    statuses = {int(name): _status(name) for name in os.listdir("/proc") if name.isdigit()}
    parents = {process: int(status["PPid"]) for process, status in statuses.items() if status}
    grandchildren = (process for process, parent in parents.items() if parents.get(parent) == bubblewrap)
    return next((process for process in grandchildren if statuses[process]["NSpid"].split()[-1] == "2"), None)


def _status(process: str) -> dict[str, str]:
    try:
        with open(f"/proc/{process}/status", encoding="latin-1", newline="\n") as file:
            return dict(line.split(":", 1) for line in file)
    except OSError:
        return {}


def _isolation() -> list[str]:
    # Without a PID namespace, other processes' links in /proc would lead around the mounts.
    options = ["--ro-bind", "/", "/", "--dev", "/dev", "--proc", "/proc", "--unshare-pid", "--unshare-ipc"]
    options += ["--die-with-parent"]
    if os.getuid() == 0:
        options += ["--cap-drop", "ALL"]
        for capability in _ROOT_CAPABILITIES:
            options += ["--cap-add", capability]
    return options


def _mounts(rules: list[Rule]) -> dict[str, bool]:
    # Mounting over a path that does not exist would leave a placeholder on the disk.
    mounts = {rule.path: rule.writable for rule in rules if os.path.exists(rule.path)}
    # A mount point cannot be renamed, so no folder on the way to a root or a protected path can be swapped for another.
    for folder in sorted(folders_on_the_way(rules, list(mounts)) - mounts.keys()):
        mounts[folder] = mounts[os.path.dirname(folder)]
    return mounts
