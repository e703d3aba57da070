"""What would make people switch the sandbox off: git among the hosts' files, caches, devices, obscure errors."""

import hashlib
import os
import re
import shutil
import subprocess
import sys
import tarfile
import zipfile

import pytest
from support import require, write_project
from support.language_servers import TOOLS
from support.sandboxes import snapshot

from bearings.workspace.fence import check_write


def two_branches(world, ours, theirs):
    """`main` is checked out, with work that is not committed, and `topic` is one commit ahead."""
    world.repository(world.app)
    for branch, project in (("main", ours + "--- mine\n"), ("topic", theirs)):
        world.git("switch", "-qC", branch)
        world.call("sh", "-c", "rm -rf .claude .cursor")
        write_project(world.app, project)
        world.call("sh", "-c", "git add -A && git commit -qm Change", check=True)
    world.git("switch", "-q", "main")
    write_project(world.app, "--- mine\nunsaved\n--- untracked\nunsaved\n")


@pytest.mark.parametrize("verb", ["switch", "merge"])
def test_git_changes_the_hosts_inert_files(world, verb):
    names = (".claude/CLAUDE.md", ".claude/rules/a.md", ".cursor/rules/b.mdc")
    ours, theirs = ("".join(f"--- {name}\n{text}\n" for name in names) for text in ("old", "new"))
    settings = "--- .claude/settings.json\n{}\n"
    two_branches(world, ours + settings, theirs + settings + "--- .cursor/rules/new.mdc\n")
    done = world.run("git", verb, "-q", "topic")
    assert (done.returncode, done.stderr) == (0, "")
    assert world.git("status", "--short") == " M mine\n?? untracked\n"
    assert not any(check_write(world.workspace, name) for name in names)

    before = snapshot(world.app / ".claude")
    world.shell("cd .claude; echo 1 > settings.json; echo > settings.local.json; mkdir agents; echo > agents/a.md")
    assert snapshot(world.app / ".claude") == before


@pytest.mark.parametrize("verb", ["switch", "merge"])
def test_where_git_cannot_finish_the_advice_does(world, verb):
    ours = "--- .claude/settings.json\n{}\n--- .claude/agents/old one.md\n--- a\nold\n"
    two_branches(
        world, ours, '--- .claude/settings.json\n{"a": 1}\n--- .claude/agents/new.md\nnew\n--- a\nnew\n--- b\n'
    )
    told = world.run("sh", "-c", f"git {verb} -q topic 2> /dev/null").stderr
    assert all(name in told for name in ("settings.json", "old one.md", "new.md")), told
    for advice in re.findall(r"outside the sandbox: (.+)", told):
        steps = advice.replace(", repeat the git command, then ", f" && git {verb} topic && ")
        world.call("sh", "-c", steps, check=True)
    assert world.git("diff", "--name-only", "topic", "--", ":!untracked") == "mine\n"
    assert [(world.app / name).read_text() for name in ("mine", "untracked")] == ["unsaved\n"] * 2
    assert world.git("rev-parse", "HEAD") == world.git("rev-parse", "topic")


@pytest.mark.parametrize("world", ["bubblewrap"], indirect=True)
def test_the_advice_also_finishes_a_switch_that_died_half_way(world):
    settings = "--- .claude/settings.json\n{}\n"
    two_branches(world, settings + "--- .a\nold\n", settings + "--- .a\nnew\n--- .b\n--- .claude/commands/new.md\n")
    (advice,) = re.findall(r"outside the sandbox: (.+)", world.run("git", "switch", "topic").stderr)
    world.call("sh", "-c", advice.replace(", repeat the git command, then ", " && git switch topic && "), check=True)
    assert world.git("diff", "--name-only", "HEAD") == "mine\nuntracked\n"
    assert world.git("branch", "--show-current") == "topic\n"


@pytest.mark.parametrize(
    ("script", "named", "advice"),
    [
        ("touch ../outside/a", "outside/a", "bearings dirs add {base}/outside -C {base}/app"),
        ("echo > ../outside/a", "outside/a", "bearings dirs add {base}/outside"),
        ("cp /etc/passwd '../docs/a b'", "docs/a b", "read-only"),
        (f'{sys.executable} -c \'import os; os.mkdir(os.environ["HOME"] + "/.cache/tool")\'', "tool", "[sandbox]"),
    ],
)
def test_a_denied_write_is_named_with_the_way_to_allow_it(world, script, named, advice):
    (world.home / ".cache").mkdir()
    (hint,) = re.findall("bearings run: .*", world.shell(script).stderr)
    assert f'{named}".' in hint
    assert advice.format(base=world.base) in hint


def test_the_hint_reaches_a_file_and_comes_only_for_a_denied_write(world):
    with (world.outside / "log").open("w") as log:
        world.run("touch", "../outside/a", stdout=log, stderr=log)
    assert "dirs add" in (world.outside / "log").read_text()
    assert "bearings" not in world.shell("touch ../outside/a; true").stderr
    assert "bearings" not in world.shell("cat ../outside/missing; touch plain; ./plain").stderr


@pytest.mark.parametrize("world", ["bubblewrap"], indirect=True)
def test_a_refused_change_of_gits_settings_is_explained(world):
    world.repository(world.app)
    assert '.git/config". It is protected' in world.run("git", "config", "core.pager", "less").stderr


def test_gpu_devices_are_passed_through(world):
    """In a /dev of the test's own, where a harmless device stands in."""
    bwrap = require(shutil.which("bwrap"), "bubblewrap")
    machine = [bwrap, "--bind", "/", "/", "--dev", "/dev"]
    for name in ("nvidia0", "dri/renderD128", "kfd"):
        machine += ["--dev-bind", "/dev/zero", f"/dev/{name}"]
    script = "for name in nvidia0 dri/renderD128 kfd; do test -c /dev/$name && echo > /dev/$name && echo $name; done"
    done = world.call(*machine, *world.argv("sh", "-c", script))
    assert done.stdout.split() == ["nvidia0", "dri/renderD128", "kfd"], done.stderr


def test_caches_are_kept_for_the_workspace_and_the_users_stay_untouched(world):
    names = ("UV_CACHE_DIR", "PIP_CACHE_DIR", "npm_config_cache", "CARGO_HOME", "GOCACHE", "GOMODCACHE", "CCACHE_DIR")
    count = "; ".join(f'mkdir -p "${name}" && echo >> "${name}/uses" && wc -l < "${name}/uses"' for name in names)
    world.environment["UV_CACHE_DIR"] = str(world.outside)
    before = snapshot(world.home)
    runs = [world.shell(count, cwd=folder).stdout.split() for folder in (world.app, world.app, world.lib)]
    assert runs == [[str(uses)] * len(names) for uses in (1, 2, 1)]
    assert (snapshot(world.home), snapshot(world.outside)) == (before, {})
    world.configure(f'writable = ["{world.outside}"]')
    assert world.run("printenv", "UV_CACHE_DIR").stdout == f"{world.outside}\n"


def test_a_link_planted_in_a_cache_does_not_lead_bearings_out(world):
    write_project(world.base, "--- app/Cargo.toml\n--- home/.cargo/registry/index/one/config.json\n")
    world.shell(f'cd "$CARGO_HOME" && rm -r registry .seeded && ln -s {world.outside} registry', check=True)
    assert (world.run("true").returncode, snapshot(world.outside)) == (0, {})


def test_the_fence_refuses_a_file_that_is_linked_into_a_package_store(world):
    names = ("node_modules/.pnpm/a@1/node_modules/a/index.js", ".venv/lib/python3.11/site-packages/a.py", "src/a.py")
    write_project(world.app, "".join(f"--- {name}\n" for name in names))
    assert not any(check_write(world.workspace, name) for name in names)
    for number, name in enumerate(names):
        os.link(world.app / name, world.outside / str(number))
    assert ["package store" in (check_write(world.workspace, name) or "") for name in names] == [True, True, False]


def builds(world, project, script, *programs):
    """Run a real build with no settings. The user's home folder must stay as it is."""
    path = os.pathsep.join((str(TOOLS / "rust/bin"), str(TOOLS / "uv/bin"), os.environ["PATH"]))
    for name in programs:
        require(shutil.which(name, path=path), name)
    world.environment["PATH"] = path
    write_project(world.base, project)
    before = snapshot(world.home)
    done = world.run("sh", "-ec", script, stderr=subprocess.STDOUT)
    assert (done.returncode, "bearings run:" in done.stdout, snapshot(world.home)) == (0, False, before), done.stdout
    return done.stdout


def cached(world, tool):
    return any(path.is_file() for path in world.state.glob(f"caches/*/{tool}/**/*"))


@pytest.mark.toolchains
def test_a_python_project(world):
    with zipfile.ZipFile(world.outside / "one-1-py3-none-any.whl", "w") as wheel:
        wheel.writestr("one.py", "ONE = 1")
        wheel.writestr("one-1.dist-info/METADATA", "Metadata-Version: 2.1\nName: one\nVersion: 1\n")
        wheel.writestr("one-1.dist-info/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n")
        wheel.writestr("one-1.dist-info/RECORD", "")
    project = """
        --- app/pyproject.toml
        project = {name = "app", version = "1", requires-python = ">=3.11", dependencies = ["one"]}
        tool.uv = {no-index = true, offline = true, find-links = ["../outside"]}
        --- app/test_app.py
        import one, unittest
        class Test(unittest.TestCase):
            def test_one(self):
                self.assertEqual(one.ONE, 1)
    """
    script = f"uv run --python {os.path.realpath(sys.executable)} python -m unittest; {sys.executable} -m pip cache dir"
    output = builds(world, project, script, "uv")
    assert "Ran 1 test" in output and f"{world.state}/caches" in output and cached(world, "uv")


@pytest.mark.toolchains
def test_a_node_project(world):
    write_project(
        world.outside, '--- package/package.json\n{"name": "one", "version": "1.0.0"}\n--- package/index.js\n'
    )
    shutil.make_archive(world.outside / "one", "gztar", world.outside, "package")
    project = """
        --- app/package.json
        {"dependencies": {"one": "file:../outside/one.tar.gz"}, "scripts": {"test": "node --test"}}
        --- app/app.test.js
        require('node:test')('loads', () => { require('one') })
    """
    output = builds(world, project, "export npm_config_offline=true; npm install --no-audit; npm test", "npm")
    assert "pass 1" in output and cached(world, "npm")


@pytest.mark.toolchains
def test_a_rust_project_with_what_the_user_has_downloaded(world, tmp_path):
    """The registry is a git repository of the test's own, which is gone by the time of the build."""
    write_project(tmp_path, '--- one-1.0.0/Cargo.toml\npackage = {name = "one", version = "1.0.0"}\n')
    write_project(tmp_path, "--- one-1.0.0/src/lib.rs\npub const ONE: u8 = 1;\n")
    with tarfile.open(archive := world.outside / "one.crate", "w:gz") as crate:
        crate.add(tmp_path / "one-1.0.0", "one-1.0.0")
    digest = hashlib.sha256(archive.read_bytes()).hexdigest()
    project = f"""
        --- outside/config.json
        {{"dl": "file://{world.outside}/{{crate}}.crate"}}
        --- outside/3/o/one
        {{"name": "one", "vers": "1.0.0", "deps": [], "cksum": "{digest}", "features": {{}}}}
        --- home/.cargo/config.toml
        net.git-fetch-with-cli = true
        registries.own.index = "file://{world.outside}"
        --- app/Cargo.toml
        package = {{name = "app", version = "1.0.0", edition = "2021"}}
        dependencies.one = {{version = "1", registry = "own"}}
        --- app/src/lib.rs
        #[test]
        fn one() {{ assert_eq!(one::ONE, 1) }}
    """
    write_project(world.base, project)
    world.repository(world.outside)
    world.call("sh", "-c", "git add . && git commit -qm Index", cwd=world.outside, check=True)
    fetched = world.call(require(shutil.which("cargo", path=TOOLS / "rust/bin"), "cargo"), "fetch")
    assert fetched.returncode == 0, fetched.stderr
    shutil.rmtree(world.outside)
    assert "1 passed" in builds(world, "", "cargo test --offline --lib", "cargo")


@pytest.mark.toolchains
def test_a_cmake_project(world):
    project = """
        --- app/CMakeLists.txt
        cmake_minimum_required(VERSION 3.16)
        project(app C)
        add_executable(app main.c)
        enable_testing()
        add_test(runs app)
        --- app/main.c
        int main(void) { return 0; }
    """
    script = "cmake -B build -DCMAKE_C_COMPILER_LAUNCHER=ccache; cmake --build build; ctest --test-dir build"
    assert "100% tests passed" in builds(world, project, script, "cmake", "ccache")
    assert cached(world, "ccache")
