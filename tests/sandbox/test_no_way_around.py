"""A confined command cannot widen its roots, or leave something that Bearings later runs unconfined."""

import os
import shutil
import sys

import pytest
from support import write_project
from support.sandboxes import BEARINGS, new_world, require_backend, snapshot

from bearings.sandbox import launch
from bearings.sandbox.confine import describe
from bearings.workspace import pending, store
from bearings.workspace.fence import check_write

auto = pytest.mark.parametrize("world", ["auto"], indirect=True)


def program(path, script):
    path.parent.mkdir(exist_ok=True)
    path.write_text(f"#!/bin/sh\n{script}\n")
    path.chmod(0o755)


def test_bearings_itself_cannot_change_the_roots_from_inside(world):
    pending.request(str(world.app), str(world.outside))
    before = snapshot(world.state)
    done = world.run("sh", "-c", '"$0" dirs add ../outside; "$0" dirs approve ../outside; "$0" dirs list', BEARINGS)
    assert done.stderr.count("a confined command cannot change the roots") == 2
    assert f"{world.lib} (writable)" in done.stdout
    assert {name: held for name, held in snapshot(world.state).items() if name in before} == before


def test_root_keeps_only_the_capabilities_for_files(world):
    status = dict(line.split(":\t") for line in world.run("grep", ":\t", "/proc/self/status").stdout.splitlines())
    assert int(status["CapPrm"], 16) & ~0b1011 == 0
    assert status["NoNewPrivs"] == "1"


@auto
def test_planted_programs_and_modules_are_never_run(world):
    require_backend("bubblewrap")
    world.repository(world.app)
    (other := world.base / "other").mkdir()
    store.remember_workspace(str(other))
    (world.home / "cache").mkdir()
    world.configure('writable = ["~/cache"]')
    planted = [world.app, world.app / "bin", world.lib, other, world.home / "cache"]
    for folder in planted:
        for name in ("bwrap", "git", "sh", "python3"):
            program(folder / name, f"echo > {world.outside}/{name}")
    for module in ("bearings", "sitecustomize", "usercustomize", "errno", "ctypes", "tomllib"):
        (world.app / f"{module}.py").write_text(f"open('{world.outside}/{module}', 'w')")
    (world.base / "link-to-root").symlink_to(world.app / "bin")
    world.environment["PATH"] = os.pathsep.join(
        ["", ".", str(world.base / "link-to-root"), *map(str, planted), os.environ["PATH"]]
    )
    assert world.run("printenv", "BEARINGS_SANDBOX").stdout == "bubblewrap\n"
    assert snapshot(world.outside) == {}


@auto
def test_a_bubblewrap_that_cannot_start_gives_way_to_landlock(world, monkeypatch):
    require_backend("landlock")
    for _ in range(2):  # So that it is remembered as working.
        world.run("true")
    program(world.base / "bin/bwrap", "echo 'bwrap: setting up uid map: Permission denied' >&2; exit 1")
    world.environment["PATH"] = f"{world.base}/bin:{os.environ['PATH']}"
    done = world.shell("echo $BEARINGS_SANDBOX; touch ../outside/file 2> /dev/null")
    assert (done.stdout, done.stderr, snapshot(world.outside)) == ("landlock\n", "", {})

    monkeypatch.setenv("PATH", world.environment["PATH"])
    description = describe(world.workspace)
    assert description.backend == "landlock"
    assert description.problems == ["bubblewrap is unusable: bwrap: setting up uid map: Permission denied"]
    assert any(".git" in limit for limit in description.limits)


@pytest.mark.parametrize("abi", [0, 2])
def test_with_no_backend_nothing_runs(monkeypatch, abi):
    with new_world(monkeypatch, "auto", abi) as world:
        world.environment["PATH"] = str(world.outside)
        done = world.run("/bin/sh", "-c", "echo ran")
    assert (done.returncode, done.stdout) == (125, "")
    assert "there is no bwrap" in done.stderr
    assert "needs version 3" in done.stderr


FORGED_POINTERS = {
    "another worktree's folder": "--- app/.git\ngitdir: ../outside/.git/worktrees/real\n",
    "the repository itself": "--- app/.git\ngitdir: ../outside/.git\n",
    "a folder of its own that links back": """
        --- app/.git
        gitdir: fake/worktrees/one
        --- app/fake/HEAD
        --- app/fake/worktrees/one/HEAD
        --- app/fake/worktrees/one/gitdir
        ../../../.git
        --- app/fake/worktrees/one/commondir
        ../../../../outside/.git
        """,
}


@pytest.mark.parametrize("forgery", FORGED_POINTERS)
def test_a_git_pointer_that_does_not_link_back_grants_nothing(world, forgery):
    world.repository(world.outside)
    world.git("worktree", "add", "-q", world.base / "real", cwd=world.outside)
    write_project(world.base, FORGED_POINTERS[forgery])
    (world.app / "fake").mkdir(exist_ok=True)
    (world.app / "fake/objects").symlink_to(world.outside / ".git/objects")
    targets = [world.outside / ".git" / name for name in ("new", "objects/new", "worktrees/real/new")]
    assert world.run("touch", *targets).stderr.count("touch: ") == len(targets)
    assert all(check_write(world.workspace, str(path)) for path in targets)


def test_settings_that_are_linked_into_a_root_stay_read_only(world):
    shutil.move(world.state / "config.toml", world.lib / "dotfile")
    (world.state / "config.toml").symlink_to(world.lib / "dotfile")
    before = snapshot(world.lib)
    done = world.shell("echo >> ../lib/dotfile || rm ../lib/dotfile")
    assert done.returncode == (125 if world.backend == "landlock" else 1)
    assert snapshot(world.lib) == before
    assert "Bearings' own" in check_write(world.workspace, "../lib/dotfile")


def test_an_installation_inside_a_root_stays_read_only(world):
    world.call(sys.executable, "-m", "venv", "--without-pip", "tools/venv", check=True)
    world.python, world.abi = str(world.app / "tools/venv/bin/python"), 3
    shutil.copytree(world.argv()[5], world.app / "tools/modules")
    argv = world.argv("sh", "-c", "touch tools/venv/lib/a tools/modules/b tools/c; mv tools moved")
    argv[5] = str(world.app / "tools/modules")
    argv.remove("-S")  # Which would hide the environment.
    done = world.call(*argv)
    if world.backend == "landlock":
        assert (done.returncode, "Landlock cannot keep it read-only" in done.stderr) == (125, True)
    else:
        assert [path.name for path in (world.app / "tools").rglob("[abc]")] == ["c"]


def test_a_link_in_a_pinned_roots_place_grants_nothing(world):
    main = world.lib / "group/main"
    main.mkdir(parents=True)
    store.add_dir(str(main), str(world.lib))
    run = (BEARINGS, "run", "--workspace", main, "sh", "-c")
    swap = world.call(*run, f"mv group old && mkdir group && ln -s {world.outside} group/main", cwd=world.lib)
    assert (swap.returncode == 0) == (world.backend == "landlock")
    assert world.call(*run, f"touch {world.outside}/file").returncode != 0
    assert snapshot(world.outside) == {}


def test_a_link_swapped_in_after_the_check_is_not_granted(world):
    (world.app / "swapped").symlink_to(world.outside)
    with pytest.raises(OSError, match="symbolic link has taken its place"):
        launch.open_real_path(str(world.app / "swapped"))
