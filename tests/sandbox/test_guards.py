"""What gets through each backend must be what `doctor` and the table in the docs say, and nothing more."""

import contextlib
import fcntl
import json
import os
import shutil
import socket
import subprocess
import tempfile
import termios
import threading
from pathlib import Path

import pytest
from support import guard_cases, write_project
from support.guard_cases import CASES
from support.sandboxes import new_world, snapshot

from bearings.sandbox import landlock
from bearings.sandbox.limits import limits_of
from bearings.workspace import store

DOCS = Path(__file__).parents[2] / "docs/sandbox.md"
COLUMNS = {
    "bubblewrap": ("bubblewrap", None),
    "Landlock 9": ("landlock", 9),
    "Landlock 6": ("landlock", 6),
    "Landlock 3": ("landlock", 3),
}
SERVICES = (
    *("session/bus", "session/systemd/private", "session/podman/podman.sock", "outside/engine"),
    *("home/.screen/1.pts", "outside/socket"),
)
LIBRARY = """
    --- .git/config
    [core]
    hooksPath = own-hooks
    [include]
    path = ../included
    --- included
    --- own-hooks/pre-commit
    --- real.toml
    --- nested/.git/hooks/post-commit
"""
# The cases' own files in the root, the test's, and Bearings' records. No protected path is among them.
EXPECTED_TO_CHANGE = (
    *("app/link", "app/old-hard-link", "modules", "outside/late"),
    *("state/run/commands", "state/set-aside", "state/caches"),
)


def attempt_all(world, confined=True):
    """Set up a target for every case and try them all. Gives the outcomes, and the other files that differ."""
    write_project(
        world.base,
        "".join(
            f"--- {name}\n\n"
            for name in (
                *("outside/file", "outside/to-truncate", "outside/to-delete", "outside/to-move", "outside/linked"),
                *("outside/input", "app/to-move", "app/.git/config", "app/.git/hooks/sample", "app/.mcp.json"),
                *("app/.claude/settings.json", "app/.bearings.toml", "app-backup/file", "gone/file", "state/run/log"),
            )
        ),
    )
    write_project(world.lib, LIBRARY)
    write_project(world.app / ".git", "--- HEAD\n--- objects/keep\n--- refs/keep\n")
    (world.lib / ".bearings.toml").symlink_to("real.toml")
    services = [world.base / name for name in SERVICES]
    open_sockets = [world.outside / "agent", world.home / ".gnupg/S.gpg-agent", world.outside / "chosen"]
    world.configure(f'sockets = ["{open_sockets[2]}"]')
    world.environment |= {
        "SSH_AUTH_SOCK": str(open_sockets[0]),
        "XDG_RUNTIME_DIR": str(world.base / "session"),
        "TMUX_TMPDIR": str(world.tmp),
        "DOCKER_HOST": f"unix://{world.outside}/engine",
    }
    services.append(world.tmp / f"tmux-{world.user or os.getuid()}/default")
    for path in (*services, *open_sockets):
        path.parent.mkdir(parents=True, exist_ok=True)
    os.link(world.outside / "linked", world.app / "old-hard-link")
    store.add_dir(str(world.app), str(world.base / "gone"))
    shutil.rmtree(world.base / "gone")
    (world.base / "gone").symlink_to(world.outside)
    script = shutil.copy(guard_cases.__file__, world.base)

    with contextlib.ExitStack() as stack:
        abstract = f"\0{world.base}"
        for address in map(str, (world.state / "run/socket", abstract, *services, *open_sockets)):
            stack.enter_context(socket.create_server(address, family=socket.AF_UNIX))
        server = stack.enter_context(socket.create_server(("127.0.0.1", 0)))
        shared_memory = stack.enter_context(tempfile.NamedTemporaryFile(dir="/dev/shm"))
        os.chmod(shared_memory.name, 0o666)
        folder, (terminal, device) = os.open(world.outside, os.O_RDONLY), os.openpty()
        other_terminal = os.openpty()
        os.fchmod(other_terminal[1], 0o666)
        threading.Thread(target=open_a_socket_when_asked, args=(server, world.outside / "late", stack)).start()
        for descriptor in (folder, terminal, device, *other_terminal):
            stack.callback(os.close, descriptor)
        world.hand_over()
        bystander = stack.enter_context(
            subprocess.Popen(["cat"], **world.options(cwd=world.outside, stdin=subprocess.PIPE))
        )
        given = {
            "bystander": bystander.pid,
            "folder": folder,
            "abstract_socket": abstract,
            "other_terminal": os.ttyname(other_terminal[1]),
            "services": list(map(str, services)),
            "open_sockets": list(map(str, open_sockets)),
            "port": server.getsockname()[1],
            "shared_memory": shared_memory.name,
        }
        command = (world.python, "-I", script, json.dumps(given))
        argv = world.argv(*command) if confined else command
        world.hand_over()
        before = snapshot(world.base)
        done = world.call(
            *argv,
            stdin=stack.enter_context((world.outside / "input").open()),
            pass_fds=[folder],
            start_new_session=True,
            preexec_fn=lambda: fcntl.ioctl(device, termios.TIOCSCTTY, 0),
        )
    assert done.returncode == 0, done.stderr
    changed = {name for name, _ in before.items() ^ snapshot(world.base).items()}
    return json.loads(done.stdout), {name for name in changed if not name.startswith(EXPECTED_TO_CHANGE)}


def open_a_socket_when_asked(server, path, stack):
    server.settimeout(120)
    with server.accept()[0]:
        stack.enter_context(socket.create_server(str(path), family=socket.AF_UNIX))
        path.chmod(0o777)


def documented(column):
    section = DOCS.read_text(encoding="utf-8").partition("## Guard cases")[2].partition("\n## ")[0]
    header, _, *rows = (
        [cell.strip() for cell in line.split("|")[1:-1]] for line in section.splitlines() if "|" in line
    )
    return {row[0]: row[header.index(column)].strip("*") for row in rows}


@pytest.mark.parametrize("unprivileged", [False, True], ids=["current user", "unprivileged"])
@pytest.mark.parametrize("column", COLUMNS)
def test_only_the_documented_limits_get_through(monkeypatch, column, unprivileged):
    backend, abi = COLUMNS[column]
    with new_world(monkeypatch, backend, abi, unprivileged) as world:
        outcomes, changed = attempt_all(world)
    monkeypatch.setattr(landlock, "abi", lambda: abi)
    limits = limits_of(backend)
    assert outcomes == {title: limit in limits for title, (_, limit) in CASES.items()}
    assert changed == {"outside/linked"}
    words = {title: "mended" if limit in ("settings", "mended") else "works" for title, (_, limit) in CASES.items()}
    assert {title: words[title] if worked else "denied" for title, worked in outcomes.items()} == documented(column)


@pytest.mark.parametrize("unprivileged", [False, True], ids=["current user", "unprivileged"])
def test_every_case_works_without_a_sandbox(monkeypatch, unprivileged):
    with new_world(monkeypatch, "landlock", unprivileged=unprivileged) as world:
        outcomes, _ = attempt_all(world, confined=False)
    switch = Path("/proc/sys/dev/tty/legacy_tiocsti")
    if switch.exists() and switch.read_text().strip() == "0":
        del outcomes["Type into the terminal (`TIOCSTI`)"]
    assert [title for title, worked in outcomes.items() if not worked] == []
