"""The last step inside a sandbox: becoming the command. It also runs as a script, so it imports nothing of Bearings."""

from __future__ import annotations

import _signal  # type: ignore[import-not-found]  # `signal` adds only enums, at a cost to every confined command.
import errno
import os
import sys

EXIT_NOT_CONFINED, EXIT_CANNOT_RUN, EXIT_NOT_FOUND = 125, 126, 127  # As in `env`, `timeout` and `docker run`.


def become(command: list[str]) -> None:
    """Replace this process with the command, which gets the signal handling that a shell would give it."""
    for number in (_signal.SIGPIPE, _signal.SIGXFSZ):  # Python ignores these.
        _signal.signal(number, _signal.SIG_DFL)
    if _signal.getsignal(_signal.SIGINT) is _signal.default_int_handler:
        _signal.signal(_signal.SIGINT, _signal.SIG_DFL)
    _signal.pthread_sigmask(_signal.SIG_SETMASK, ())
    try:
        try:
            os.execvp(command[0], command)
        except OSError as error:
            if error.errno != errno.ENOEXEC:
                raise
            os.execv("/bin/sh", ["sh", "-c", 'exec "$@"', "sh", *command])  # A script without a #! line.
    except (FileNotFoundError, ValueError):
        problem, code = "command not found", EXIT_NOT_FOUND
    except OSError as error:
        problem, code = str(error.strerror), EXIT_CANNOT_RUN
    os.write(2, os.fsencode(f"bearings run: {command[0]}: {problem}\n"))
    os._exit(code)


def open_real_path(path: str) -> int:
    """A Linux descriptor for what is at a real path. Fails if a link has been put in the way since it was checked."""
    descriptor = os.open(path, os.O_PATH)
    if os.readlink(f"/proc/self/fd/{descriptor}") != path:
        os.close(descriptor)
        raise OSError(errno.ELOOP, "a symbolic link has taken its place", path)
    return descriptor


if __name__ == "__main__":
    become(sys.argv[1:])
