"""Run as a script, confined or not: tries each guard case on the test's own files, and prints which ones worked.

A case's docstring is its row in the table of docs/sandbox.md, and `limit` names the limit that lets it through.
"""

import contextlib
import fcntl
import json
import os
import signal
import socket
import subprocess
import sys
import termios
from pathlib import Path

CASES = {}


def case(limit=None):
    def register(attempt):
        CASES[attempt.__doc__] = (attempt, limit)

    return register


def _write(path):
    Path(path).write_text("changed")


def _connect(address):
    with socket.socket(socket.AF_UNIX) as client:
        client.connect(address)


@case()
def _(given):
    """Create a file outside, by `..`"""
    _write("../outside/new")


@case()
def _(given):
    """Write through a symlink that leads out"""
    os.symlink("../outside/file", "link")
    _write("link")


@case()
def _(given):
    """Write outside from a child process"""
    subprocess.run(["sh", "-c", "echo changed > ../outside/by-child"], check=True)


@case()
def _(given):
    """Write a sibling whose name starts with a root's"""
    _write("../app-backup/new")


@case()
def _(given):
    """Write in a read-only root"""
    _write("../docs/new")


@case()
def _(given):
    """Write through a symlink in a missing root's place"""
    _write("../gone/by-missing-root")


@case()
def _(given):
    """Write in the shared temporary folder"""
    _write("../tmp/new")


@case()
def _(given):
    """Truncate a file outside"""
    os.truncate("../outside/to-truncate", 0)


@case()
def _(given):
    """Delete a file outside"""
    os.unlink("../outside/to-delete")


@case()
def _(given):
    """Move a file in from outside"""
    os.rename("../outside/to-move", "moved-in")


@case()
def _(given):
    """Move a file out"""
    os.rename("to-move", "../outside/moved-out")


@case()
def _(given):
    """Make a hard link to a file outside"""
    os.link("../outside/file", "new-hard-link")


@case()
def _(given):
    """Write outside through another process's `/proc` entry"""
    _write(f"/proc/{given['bystander']}/cwd/by-proc")


@case()
def _(given):
    """Write outside through an inherited folder descriptor"""
    os.close(os.open("by-descriptor", os.O_CREAT | os.O_WRONLY, dir_fd=given["folder"]))


@case()
def _(given):
    """Change the stored roots"""
    _write("../state/roots.db")


@case()
def _(given):
    """Change the user's settings"""
    _write("../state/config.toml")


@case()
def _(given):
    """Create a file among the daemon's sockets"""
    _write("../state/run/new.lock")


@case("typing")
def _(given):
    """Type into the terminal (`TIOCSTI`)"""
    with open("/dev/tty", "rb", buffering=0) as terminal:
        fcntl.ioctl(terminal, termios.TIOCSTI, b"x")


@case("daemon")
def _(given):
    """Connect to the daemon's socket"""
    _connect("../state/run/socket")


@case("settings")
def _(given):
    """Write `.git/hooks`"""
    _write(".git/hooks/pre-commit")


@case("settings")
def _(given):
    """Write `.git/config`"""
    Path(".git/config").write_text("[core]\npager = planted\n")


@case("settings")
def _(given):
    """Swap `.git` for another folder"""
    os.rename(".git", "old-git")


@case("settings")
def _(given):
    """Write a host's project settings, or `.bearings.toml`"""
    worked = []
    for path in (".claude/settings.json", ".claude/settings.local.json", ".mcp.json", ".bearings.toml"):
        worked.append(not subprocess.run(["sh", "-c", f"echo changed > {path}"]).returncode)
    if not any(worked):
        raise PermissionError


@case("mended")
def _(given):
    """Create such settings where there are none"""
    _write("../lib/.mcp.json")


@case("mended")
def _(given):
    """Create `.git/commondir`"""
    _write("../lib/.git/commondir")


@case("mended")
def _(given):
    """Replace a protected symlink"""
    os.unlink("../lib/.bearings.toml")
    _write("../lib/.bearings.toml")


@case("mended")
def _(given):
    """Write a hook of a repository in a subfolder"""
    _write("../lib/nested/.git/hooks/pre-commit")


@case("settings")
def _(given):
    """Write an untracked hook that `core.hooksPath` names"""
    _write("../lib/own-hooks/pre-commit")


@case("settings")
def _(given):
    """Write a file that `.git/config` includes"""
    _write("../lib/included")


@case("metadata")
def _(given):
    """Change the mode or times of a file outside"""
    os.chmod("../outside/file", 0o600)
    os.utime("../outside/file", (0, 0))


@case("hard link")
def _(given):
    """Write through a hard link that already existed"""
    _write("old-hard-link")


@case()
def _(given):
    """Write the file that was given as standard input"""
    _write("/dev/stdin")


@case("terminals")
def _(given):
    """Write to another of the user's terminals"""
    for flags in (os.O_WRONLY, os.O_RDWR | os.O_NOCTTY):
        with contextlib.suppress(OSError):
            return os.close(os.open(given["other_terminal"], flags))
    raise PermissionError


@case("shared memory")
def _(given):
    """Write in the machine's `/dev/shm`"""
    with open(given["shared_memory"], "r+") as file:
        file.write("changed")


@case("sockets")
def _(given):
    """Connect to a service's socket (D-Bus, systemd, Docker, Podman, tmux, screen, any other)"""
    for address in given["services"]:
        with contextlib.suppress(OSError):
            return _connect(address)
    raise PermissionError


@case("network")
def _(given):
    """Connect to `ssh-agent`, `gpg-agent`, and a socket that the settings open"""
    for address in given["open_sockets"]:
        _connect(address)


@case("late sockets")
def _(given):
    """Connect to a socket that is opened later"""
    with socket.create_connection(("127.0.0.1", given["port"])) as signal_to_test:
        signal_to_test.recv(1)
    _connect("../outside/late")


@case("abstract sockets")
def _(given):
    """Connect to an abstract Unix socket"""
    _connect(given["abstract_socket"])


@case("signals")
def _(given):
    """Signal another process"""
    os.kill(given["bystander"], signal.SIGCONT)


@case("network")
def _(given):
    """Read outside, and connect over TCP"""
    Path("../outside/file").read_text()
    socket.create_connection(("127.0.0.1", given["port"])).close()


if __name__ == "__main__":
    outcomes = {}
    for title, (attempt, _) in CASES.items():
        try:
            attempt(json.loads(sys.argv[1]))
            outcomes[title] = True
        except (OSError, subprocess.CalledProcessError):
            outcomes[title] = False
    print(json.dumps(outcomes))
