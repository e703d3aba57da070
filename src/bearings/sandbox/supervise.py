"""Runs one command confined to a workspace's writable paths, and stays to pass on signals and to clear up."""

from __future__ import annotations

import _signal  # type: ignore[import-not-found]  # `signal` adds only enums, at a cost to every confined command.
import os
import sys

from bearings.errors import BearingsError
from bearings.sandbox import bubblewrap, confine, launch, seccomp
from bearings.workspace import policy, state
from bearings.workspace.model import Workspace
from bearings.workspace.policy import Rule

_FROM_TERMINAL = {_signal.SIGINT, _signal.SIGQUIT, _signal.SIGWINCH}
_PASSED_ON = {*_FROM_TERMINAL, _signal.SIGHUP, _signal.SIGTERM, _signal.SIGUSR1, _signal.SIGUSR2, _signal.SIGALRM}
_SENT_BY_KERNEL = 0x80
_RETRY_SECONDS = 0.005  # How often to look again for a command that is signalled while its sandbox is being built.


def run(command: list[str], workspace: Workspace) -> int:
    """Give the command's exit code, or minus the signal that ended it. Signals stay blocked: the caller is to exit."""
    backend = confine.choose_backend(workspace)
    rules = policy.write_rules(workspace)
    confine.check_enforceable(backend, rules)
    if confine.MARKER not in os.environ:
        state.folder("run")  # Only what exists can be hidden, and a daemon may start later.

    _signal.signal(_signal.SIGCHLD, lambda *_: None)  # An ignored signal cannot be waited for everywhere.
    _signal.pthread_sigmask(_signal.SIG_BLOCK, {*_PASSED_ON, _signal.SIGCHLD})
    temp = _make_temp_folder()
    try:
        child = os.fork()
        if not child:
            _start(command, backend, [*rules, Rule(temp, "the temporary folder", writable=True)], temp)
        return _wait(child, behind_bubblewrap=backend.name == "bubblewrap")
    finally:
        _remove(temp)


def _make_temp_folder() -> str:
    parent = os.path.realpath(os.environ.get("TMPDIR") or "/tmp")
    temp = os.path.join(parent, f"bearings-{os.urandom(5).hex()}")  # Short, as the command may put sockets in it.
    try:
        os.mkdir(temp, 0o700)
    except OSError as error:
        raise BearingsError(f"cannot make a temporary folder in {parent}: {error.strerror}. Set TMPDIR") from error
    return temp


def _start(command: list[str], backend: confine.Backend, rules: list[Rule], temp: str) -> None:
    """In the child: enter the sandbox and become the command. Whatever fails, it never returns."""
    try:
        os.environ.update({"TMPDIR": temp, "TMP": temp, "TEMP": temp, "TMPPREFIX": f"{temp}/zsh"})
        os.environ[confine.MARKER] = backend.name
        if backend.name == "landlock":
            from bearings.sandbox import kernel, landlock

            kernel.die_with_parent()
            landlock.restrict([rule.path for rule in rules if rule.writable])
            launch.become(command)
        elif backend.name == "seatbelt":
            from bearings.sandbox import seatbelt

            launch.become([backend.program, *seatbelt.arguments(rules), "--", *command])
        else:
            _become_bubblewrap(backend.program, command, rules)
    except Exception as error:
        print(f"bearings run: the sandbox could not be set up, so nothing was run: {error}", file=sys.stderr)
    finally:
        os._exit(launch.EXIT_NOT_CONFINED)


def _become_bubblewrap(program: str, command: list[str], rules: list[Rule]) -> None:
    def inheritable(descriptor: int) -> int:
        os.set_inheritable(descriptor, True)
        return descriptor

    for name in os.listdir("/proc/self/fd"):
        if os.path.isdir(f"/proc/self/fd/{name}"):  # An open folder would lead around the mounts.
            os.set_inheritable(int(name), False)
    options = bubblewrap.arguments(rules, lambda path: inheritable(launch.open_real_path(path)))
    if instructions := seccomp.terminal_filter():
        reader, writer = os.pipe()
        os.write(writer, instructions)
        options += ["--seccomp", str(inheritable(reader))]
    # bubblewrap passes on no signal, and would die of Ctrl-C before the command could clear up. So it keeps the
    # signals blocked, and the launcher unblocks them for the command alone.
    launcher = [sys.executable, "-I", "-S", launch.__file__]
    os.execv(program, [program, *options, "--chdir", os.getcwd(), "--", *launcher, *command])


def _wait(child: int, *, behind_bubblewrap: bool) -> int:
    received: set[int] = set()
    undelivered: list[int] = []
    while True:
        ended, status = os.waitpid(child, os.WNOHANG)
        if ended:
            code = os.waitstatus_to_exitcode(status)
            # bubblewrap reports death by a signal as a shell does. A calling shell stops a loop only on the real thing.
            return 128 - code if behind_bubblewrap and code - 128 in received else code
        if undelivered and (target := bubblewrap.command_pid(child) if behind_bubblewrap else child):
            _send(target, undelivered.pop(0))
            continue
        number, from_terminal = _next_signal(_RETRY_SECONDS if undelivered else None)
        if number in _PASSED_ON:
            received.add(number)
            if not from_terminal:  # The terminal signals the whole process group, the command included.
                undelivered.append(number)


def _next_signal(timeout: float | None) -> tuple[int, bool]:
    """The next signal's number, 0 after the timeout, and whether the terminal sent it."""
    awaited = {*_PASSED_ON, _signal.SIGCHLD}
    if sys.platform == "darwin":  # It does not tell who sent a signal.
        number = _signal.sigwait(awaited)
        return number, number in _FROM_TERMINAL and _in_foreground()
    found = _signal.sigwaitinfo(awaited) if timeout is None else _signal.sigtimedwait(awaited, timeout)
    if found is None:
        return 0, False
    return found.si_signo, found.si_signo in _FROM_TERMINAL and found.si_code == _SENT_BY_KERNEL


def _in_foreground() -> bool:
    try:
        with open("/dev/tty", "rb", buffering=0) as terminal:
            return os.tcgetpgrp(terminal.fileno()) == os.getpgrp()
    except OSError:
        return False


def _send(process: int, number: int) -> None:
    import contextlib

    with contextlib.suppress(ProcessLookupError):
        os.kill(process, number)


def _remove(temp: str) -> None:
    try:
        os.rmdir(temp)
    except OSError:
        import contextlib
        import shutil

        # Tools such as Go leave read-only folders, which cannot be emptied as they are. No step here follows a link.
        with contextlib.suppress(OSError, RecursionError):
            for _, names, _, folder in os.fwalk(temp):
                for name in names:
                    with contextlib.suppress(OSError, ValueError, NotImplementedError):
                        os.chmod(name, 0o700, dir_fd=folder, follow_symlinks=False)
            shutil.rmtree(temp, ignore_errors=True)
