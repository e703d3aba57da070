"""The profile is read here by Seatbelt's rule that the last match decides. Only a Mac can show that it loads."""

import re

from bearings.sandbox import seatbelt
from bearings.workspace import store
from bearings.workspace.fence import check_write
from bearings.workspace.model import is_within
from bearings.workspace.policy import write_rules


def test_the_profile_follows_the_same_rules_as_the_fence(tmp_path, state_home):
    app, odd, docs = (tmp_path.resolve() / name for name in ("app", '") (allow file-write*) ("\n', "docs"))
    for folder in (app / ".claude/worktrees", odd, docs):
        folder.mkdir(parents=True)
    store.add_dir(str(app), str(odd))
    store.add_dir(str(app), str(docs), writable=False)
    workspace = store.load_workspace(str(app))

    flag, profile, *definitions = seatbelt.arguments(write_rules(workspace))
    paths = dict(definition.removeprefix("-D").split("=", 1) for definition in definitions)
    assert flag == "-p"
    assert str(tmp_path) not in profile
    assert profile.count("(") == profile.count(")")
    assert profile.startswith("(version 1)\n(allow default)\n(deny file-write*)\n")

    lines = re.findall(r'\((allow|deny) (?:file-read\* )?file-write\* \(subpath \(param "(\w+)"\)', profile)
    names = ("file", ".git/index", ".git/hooks/a", ".claude/settings.json", ".claude/worktrees/a", "../app2/file")
    for target in (str((root / name).resolve()) for root in (app, odd, docs, state_home) for name in names):
        verdicts = ["deny", *(verdict for verdict, name in lines if is_within(target, paths[name]))]
        assert (verdicts[-1] == "allow") == (check_write(workspace, target) is None), target

    pinned = {paths[name] for name in re.findall(r'deny file-write-unlink \(literal \(param "(\w+)"', profile)}
    assert {str(app), str(app / ".git")} <= pinned
    hidden = re.search(r'deny network-outbound .* \(param "(\w+)"', profile)[1]
    assert paths[hidden] == str(state_home / "run")
