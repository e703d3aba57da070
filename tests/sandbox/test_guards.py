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
from pathlib import Path

import pytest
from support import guard_cases, write_project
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


def attempt_all(world, confined=True):
    """Set up a target for every case and try them all. Gives the outcomes, and the files changed outside the roots."""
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
    os.link(world.outside / "linked", world.app / "old-hard-link")
    store.add_dir(str(world.app), str(world.base / "gone"))
    shutil.rmtree(world.base / "gone")
    (world.base / "gone").symlink_to(world.outside)
    script = shutil.copy(guard_cases.__file__, world.base)

    with contextlib.ExitStack() as stack:
        abstract = f"\0{world.base}"
        for address in (str(world.state / "run/socket"), str(world.outside / "socket"), abstract):
            stack.enter_context(socket.create_server(address, family=socket.AF_UNIX))
        server = stack.enter_context(socket.create_server(("127.0.0.1", 0)))
        shared_memory = stack.enter_context(tempfile.NamedTemporaryFile(dir="/dev/shm"))
        os.chmod(shared_memory.name, 0o666)
        folder, (terminal, device) = os.open(world.outside, os.O_RDONLY), os.openpty()
        for descriptor in (folder, terminal, device):
            stack.callback(os.close, descriptor)
        world.hand_over()
        bystander = stack.enter_context(
            subprocess.Popen(["cat"], **world.options(cwd=world.outside, stdin=subprocess.PIPE))
        )
        given = {
            "bystander": bystander.pid,
            "folder": folder,
            "abstract_socket": abstract,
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
    return json.loads(done.stdout), {name for name in changed if name.split("/")[0] not in ("app", "lib", "modules")}


def documented(column):
    section = DOCS.read_text(encoding="utf-8").partition("## Guard cases")[2].partition("\n## ")[0]
    header, _, *rows = (
        [cell.strip() for cell in line.split("|")[1:-1]] for line in section.splitlines() if "|" in line
    )
    return {row[0]: {"denied": False, "**works**": True}[row[header.index(column)]] for row in rows}


@pytest.mark.parametrize("unprivileged", [False, True], ids=["current user", "unprivileged"])
@pytest.mark.parametrize("column", COLUMNS)
def test_only_the_documented_limits_get_through(monkeypatch, column, unprivileged):
    backend, abi = COLUMNS[column]
    with new_world(monkeypatch, backend, abi, unprivileged) as world:
        outcomes, changed_outside = attempt_all(world)
    monkeypatch.setattr(landlock, "abi", lambda: abi)
    limits = limits_of(backend)
    assert outcomes == {title: limit in limits for title, (_, limit) in guard_cases.CASES.items()}
    assert changed_outside == {"outside/linked", *(["outside/input"] if "handed file" in limits else [])}
    assert outcomes == documented(column)


@pytest.mark.parametrize("unprivileged", [False, True], ids=["current user", "unprivileged"])
def test_every_case_works_without_a_sandbox(monkeypatch, unprivileged):
    with new_world(monkeypatch, "landlock", unprivileged=unprivileged) as world:
        outcomes, _ = attempt_all(world, confined=False)
    switch = Path("/proc/sys/dev/tty/legacy_tiocsti")
    if switch.exists() and switch.read_text().strip() == "0":
        del outcomes["Type into the terminal (`TIOCSTI`)"]
    assert [title for title, worked in outcomes.items() if not worked] == []
