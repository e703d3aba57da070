import shutil
import sys

import pytest
from support import require, write_project
from support.sandboxes import snapshot

from bearings.workspace import store
from bearings.workspace.fence import check_write

COMMIT = "echo text > file && git add file && git commit -q -m Second"


def succeeds(done):
    assert (done.returncode, done.stderr) == (0, "")
    return done.stdout


def test_compiling_into_a_shared_directory(any_users_world):
    require(shutil.which("cc"), "a C compiler")
    world = any_users_world
    write_project(
        world.base, "--- docs/answer.h\n#define ANSWER 0\n--- app/main.c\nint main(void) { return ANSWER; }\n"
    )
    succeeds(world.shell("cc -include ../docs/answer.h main.c -o ../lib/main && mv ../lib/main . && ./main"))


def test_multiprocessing_ptys_and_temporary_files(any_users_world):
    write_project(
        any_users_world.app,
        """
        --- work.py
        import multiprocessing, os, pty, tempfile
        if __name__ == "__main__":
            master, slave = os.openpty()
            os.write(os.open(os.ttyname(slave), os.O_RDWR | os.O_NOCTTY), b"by name")
            assert os.read(master, 7) == b"by name"
            with multiprocessing.Pool(1) as pool, multiprocessing.Manager() as manager, tempfile.TemporaryFile():
                assert pool.map(abs, manager.list([-1])) == [1]
            child, terminal = pty.fork()
            if not child:
                os.execvp("sh", ["sh", "-c", "printf hello > /dev/tty"])
            print(os.read(terminal, 5).decode())
        """,
    )
    assert succeeds(any_users_world.run(any_users_world.python, "work.py")) == "hello\n"


def test_pytest(world):
    write_project(world.app, "--- test_it.py\ndef test_it(tmp_path):\n    (tmp_path / 'file').touch()\n")
    world.environment["PYTEST_DISABLE_PLUGIN_AUTOLOAD"] = "1"
    assert "1 passed" in succeeds(world.run(sys.executable, "-m", "pytest", "-q"))


def test_git_commit(any_users_world):
    world = any_users_world
    world.repository(world.app)
    succeeds(world.shell(f"git switch -q -c topic && {COMMIT} && git gc -q"))
    assert world.git("log", "-1", "--format=%s") == "Second\n"


@pytest.mark.parametrize("bare", [False, True], ids=["checkout", "bare"])
def test_git_commit_in_a_linked_worktree(any_users_world, bare):
    world = any_users_world
    world.repository(world.outside)
    if bare:
        world.git("clone", "-q", "--bare", world.outside, world.outside / "bare")
    common = world.outside / ("bare" if bare else ".git")
    world.git("branch", "topic", cwd=common)
    world.git("worktree", "add", "-q", world.app, "topic", cwd=common)
    succeeds(world.shell(f"{COMMIT} && git switch -q -c other main && git cherry-pick topic && git gc -q"))
    assert world.git("log", "-1", "--format=%s", "other", cwd=common) == "Second\n"

    before = snapshot(world.outside)
    targets = [world.outside / "file", *(common / name for name in ("hooks/pre-commit", "config", "HEAD"))]
    assert all(check_write(world.workspace, str(path)) for path in targets)
    world.run("tee", *(targets if world.backend == "bubblewrap" else targets[:-1]), input="changed")
    assert snapshot(world.outside) == before


def test_git_commit_in_a_submodule(world):
    world.repository(world.outside)
    world.repository(world.docs)
    world.git("-c", "protocol.file.allow=always", "submodule", "add", "-q", world.docs, "part", cwd=world.outside)
    succeeds(world.shell(COMMIT, cwd=world.outside / "part"))
    hook = world.outside / ".git/modules/part/hooks/pre-commit"
    for root in (world.outside, world.outside / "part"):
        assert "git's hooks" in check_write(store.load_workspace(str(root)), str(hook))
        world.run("touch", hook, cwd=root)
        assert not hook.exists()


def test_git_writes_can_be_turned_off(world):
    world.repository(world.outside)
    world.git("worktree", "add", "-q", world.app, cwd=world.outside)
    world.configure("git_writes = false")
    before = snapshot(world.outside)
    assert world.shell(COMMIT).returncode != 0
    assert succeeds(world.run("git", "status", "--short")) == "?? file\n"
    assert snapshot(world.outside) == before


def test_a_setting_adds_cache_folders(world):
    (world.home / ".cache").mkdir()
    assert world.shell("touch ~/.cache/file").returncode == 1
    world.configure('writable = ["~/.cache/", "~/not-there"]')
    succeeds(world.shell("touch ~/.cache/file"))
    assert check_write(world.workspace, "~/.cache/file") is None


def test_a_sandbox_inside_a_sandbox_is_no_wider(any_users_world):
    world = any_users_world
    outer, world.backend = world.backend, "auto"
    if outer == "landlock":
        world.environment["PATH"] = str(world.docs)  # Where there is no bwrap.
    world.configure()
    inner = world.argv("/bin/sh", "-c", "echo > $TMPDIR/inner && echo ran; echo > ../outside/inner")
    inner.insert(inner.index("--"), f"--workspace={world.outside}")
    assert world.run("/bin/sh", "-c", '"$@"; echo $BEARINGS_SANDBOX', "sh", *inner).stdout.split() == ["ran", outer]
    assert snapshot(world.outside) == {}
