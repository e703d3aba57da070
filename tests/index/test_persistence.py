import shutil
import subprocess
import sys

import pytest
from support import require

from bearings.index import cache, snapshot

PROJECT = """
    --- a.h
    int shared();
    --- a.cc
    #include "a.h"
    int shared() { return 1; }
    --- b.cc
    #include "a.h"
    int user() { return shared(); }
    --- c.cc
    int alone() { return 0; }
    --- d.py
    def tool(): pass
"""


def test_a_restart_loads_the_graph_and_reparses_only_what_changed(project):
    code = project(PROJECT)
    assert code.work() == (5, 5)
    code.restart()
    assert code.work() == (0, 0)
    code.index.close()
    code.replace("c.cc", "return 0", "return shared()")
    code.remove("d.py")
    code.restart()
    assert code.work() == (1, 1)
    assert code.linked("shared") == ["user", "alone"]
    code.restart()
    assert code.work() == (0, 0)
    code.assert_equals_fresh_build()


def test_a_second_worktree_reuses_the_facts_of_identical_files(project):
    project(PROJECT, name="first").index.current()
    second = project(PROJECT.replace("return 0", "return 9"), name="second")
    assert second.work() == (1, 5)


@pytest.mark.parametrize("pattern", ["graphs/*.symbols", "graphs/*.edges", "*/**/*"])
@pytest.mark.parametrize(
    "damage",
    [
        lambda content: content[: len(content) // 2],
        lambda content: b"",
        lambda content: content[:99] + bytes([content[99] ^ 1]) + content[100:],
    ],
    ids=["truncated", "emptied", "one bit"],
)
def test_a_damaged_cache_is_rebuilt(project, state_home, pattern, damage):
    code = project(PROJECT)
    code.index.current()
    code.index.close()
    damaged = [path for path in (state_home / "cache").glob(pattern) if path.is_file()]
    for path in damaged:
        content = damage(path.read_bytes())
        path.unlink()  # The closed index may still have it mapped.
        path.write_bytes(content)
    code.restart()
    assert damaged and code.work() == (5 if pattern.startswith("*") else 0, 5)
    assert code.linked("shared") == ["user"]


def test_the_cache_of_another_version_is_rebuilt(project, monkeypatch):
    code = project(PROJECT)
    code.index.current()
    monkeypatch.setattr(cache, "fingerprint", lambda: 1)
    code.restart()
    assert code.work() == (5, 5)


def test_symbols_and_edges_of_different_builds_are_not_mixed(project, state_home):
    code = project(PROJECT)
    code.index.current()
    (edges,) = state_home.glob("cache/graphs/*.edges")
    older = edges.read_bytes()
    cache.clear()
    code.replace("b.cc", "shared()", "0")
    code.restart()
    code.index.current()
    edges.unlink()
    edges.write_bytes(older)
    assert snapshot.Snapshots(str(code.root), save=False).load() is None


def test_clearing_the_cache_leaves_a_running_index_whole(project):
    code = project(PROJECT, isolate=True)
    code.index.current()
    usage = cache.usage()
    assert (usage.graphs, cache.clear(), cache.usage().bytes) == (1, usage.bytes, 0)
    code.replace("c.cc", "return 0", "return shared()")
    assert code.linked("shared") == ["user", "alone"]


def test_the_cache_keeps_below_its_limit_by_dropping_the_oldest(project, state_home):
    (state_home / "config.toml").write_text("[cache]\nmax_mb = 1\n")
    old = state_home / "cache/facts/0/old"
    old.parent.mkdir(parents=True)
    old.write_bytes(bytes(2**20))
    code = project(PROJECT)
    code.index.current()
    code.restart()
    assert not old.exists() and cache.usage().bytes < 2**20
    assert code.work() == (0, 0)


def test_an_index_that_may_not_save_writes_nothing(project, state_home):
    assert project(PROJECT, save=False, isolate=True).linked("shared") == ["user"]
    assert not list(state_home.iterdir())


@pytest.mark.skipif(sys.platform != "linux", reason="needs a mount namespace")
def test_a_full_disk_is_reported_and_costs_no_answer(project, state_home):
    code = project(PROJECT)
    require(shutil.which("unshare") and not subprocess.call(["unshare", "-Urm", "true"]), "a mount namespace")
    script = """if True:
        import sys
        from bearings.answers.questions import QUESTIONS
        from bearings.index.live import Index
        index = Index(sys.argv[1])
        print(QUESTIONS["trace"](index.current(), {"symbol": "shared", "relation": "callers"})[0], index.status().notes)
    """
    shell = 'mount -t tmpfs -o size=4k none "$BEARINGS_HOME" && exec "$@"'
    command = ["unshare", "-Urm", "sh", "-c", shell, "sh", sys.executable, "-c", script, code.root]
    printed = subprocess.check_output(command, text=True)
    assert "user b.cc:2" in printed and "No space left on device" in printed
