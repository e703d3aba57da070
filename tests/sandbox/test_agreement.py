"""The fence and the sandbox give the same verdict on random paths through random trees of links."""

import json
import os
import random
import shutil

import pytest
from support.sandboxes import BEARINGS

from bearings.workspace import store
from bearings.workspace.fence import check_write, deciding_rule
from bearings.workspace.policy import write_rules

NAMES = ("a", "b", "ab", "A", "é x", ".git", "hooks", ".claude", "worktrees")
WRITER = """
import errno, json, os, sys
def attempt(path):
    try:
        os.makedirs(os.path.dirname(os.path.realpath(path)), exist_ok=True)
        open(path, "a").close()
        return True
    except OSError as error:
        assert error.errno in (errno.EROFS, errno.EACCES), error
        return False
print(json.dumps([attempt(path) for path in json.load(sys.stdin)]))
"""


def grow(world, chance):
    """Random folders, more roots of each kind among them, and links from anywhere to anywhere."""
    folders = [world.app, world.lib, world.docs, world.outside]
    for _ in range(60):
        folders.append(chance.choice(folders) / chance.choice(NAMES))
        folders[-1].mkdir(exist_ok=True)
    for name in ("lib2", "docs/open", "outside/gone", "outside/closed"):
        folders.append(world.base / name)
        folders[-1].mkdir()
        store.add_dir(str(world.app), str(folders[-1]), writable=name != "outside/closed")
    shutil.rmtree(world.outside / "gone")
    (world.outside / "gone").symlink_to(world.home)
    for number in range(40):
        link = chance.choice(folders[:-2]) / f"link{number}"
        target = chance.choice(folders) / chance.choice(("", "", "", f"dangling{number}"))
        link.symlink_to(chance.choice((target, os.path.relpath(target, link.parent))))


def wander(world, chance):
    path = chance.choice((".", "../lib", "../lib2", "../docs", str(world.outside), str(world.app)))
    for _ in range(chance.randrange(7)):
        here = (world.app / path).resolve()
        steps = [name for name in sorted(os.listdir(here)) if here != world.base or name not in ("state", "tmp")]
        path += "/" + chance.choice([*steps, ".", *([".."] if here != world.base else [])])
        if not (world.app / path).is_dir():
            return path
    return path + chance.choice(("/file", "//file", "/new/deeper/file", "/.mcp.json", "/.cursor/hooks.json"))


@pytest.mark.parametrize("seed", range(4))
def test_the_fence_and_the_sandbox_agree(world, seed):
    chance = random.Random(seed)
    grow(world, chance)
    paths = [wander(world, chance) for _ in range(200)]
    workspace = world.workspace
    rules = write_rules(workspace)
    fence = {path: check_write(workspace, path) is None for path in paths}

    def documented_weakness(path):
        rule = deciding_rule(rules, os.path.realpath(world.app / path))
        return bool(rule) and not rule.writable and (world.backend == "landlock" or not os.path.exists(rule.path))

    expected = {path: allowed or documented_weakness(path) for path, allowed in fence.items()}
    done = world.run(world.python, "-I", "-c", WRITER, input=json.dumps(paths))
    assert done.returncode == 0, done.stderr
    assert dict(zip(paths, json.loads(done.stdout), strict=True)) == expected
    assert 0.2 < sum(fence.values()) / len(fence) < 0.8


def test_the_list_that_both_use_can_be_printed(world):
    listed = json.loads(world.call(BEARINGS, "dirs", "list", "--json").stdout)["rules"]
    writable = [rule["path"] for rule in listed if rule["writable"]]
    folders = [str(path) for path in sorted(world.base.iterdir()) if path.is_dir()]
    done = world.run("sh", "-c", 'for folder; do touch "$folder/file" && echo "$folder"; done', "sh", *folders)
    assert done.stdout.split() == writable == [str(world.app), str(world.lib)]
    assert [folder for folder in folders if not check_write(world.workspace, f"{folder}/file")] == writable
