"""What a hook with nothing to say costs, against `python -c pass` of the same clean virtual environment.

python benchmarks/hook_overhead.py [--runs N]

Each hook is run as the command that `bearings install` writes, in a workspace with a shared directory and a warm
daemon. Both it and the bare interpreter are started through `sh -c`, as the hosts do it.
"""

import argparse
import json
import shlex
import statistics
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

import measure

BAR = 4.0
SHELL = {"tool_name": "Bash", "tool_input": {"command": "ls"}}
EVENTS = {
    "prompt": {"hook_event_name": "UserPromptSubmit", "prompt": "go"},
    "before a shell command": {"hook_event_name": "PreToolUse", **SHELL},
    "after a shell command": {"hook_event_name": "PostToolUse", **SHELL},
    "before a write": {"hook_event_name": "PreToolUse", "tool_name": "Write", "tool_input": {"file_path": "a.txt"}},
    "after a read": {"hook_event_name": "PostToolUse", "tool_name": "Read", "tool_input": {"file_path": "a.py"}},
}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=100)
    runs = parser.parse_args().runs
    with measure.clean_venv() as programs, measure.scratch_home() as state, tempfile.TemporaryDirectory() as folder:
        home, app, library = (Path(folder, name) for name in ("home", "app", "library"))
        for each in (home, app, library):
            each.mkdir()
        (app / "a.py").write_text("def main(): ...\n")
        environment = {"HOME": str(home), "PATH": "/usr/bin:/bin", "BEARINGS_HOME": str(state)}

        def run(command: str, event: dict[str, object] | None = None) -> str:
            text = json.dumps({"session_id": "one", "cwd": str(app), **(event or {})})
            options = {"env": environment, "cwd": app, "input": text, "text": True, "check": True}
            return subprocess.run(command, shell=True, stdout=subprocess.PIPE, **options).stdout

        for words in (("dirs", "add", str(library)), ("install", "--host", "claude", "--yes"), ("index",)):
            run(shlex.join([str(programs / "bearings"), *words]))
        hook = json.loads((home / ".claude/settings.json").read_text())["hooks"]["PostToolUse"][0]["hooks"][0][
            "command"
        ]
        bare = shlex.join([str(programs / "python"), "-c", "pass"])
        run(hook, EVENTS["after a shell command"])  # It tells the roots, once.

        confined = f"CLAUDE_ENV_FILE={shlex.quote(str(home / 'one.sh'))} {hook} --confine"
        run(confined, {"hook_event_name": "SessionStart"})
        cases = [(name, hook, event) for name, event in EVENTS.items()]
        cases += [(f"{name}, confined", confined, EVENTS[name]) for name in EVENTS if name.startswith("before")]

        rows = []
        for name, command, event in cases:
            if (reply := run(command, event)) != "{}\n":
                raise SystemExit(f"the hook had something to say {name}: {reply}")
            # Alternated, so that a change in the machine's load hits both alike.
            pairs = [[measure.seconds(partial(run, each, event)) for each in (command, bare)] for _ in range(runs)]
            cost, floor = map(statistics.median, zip(*pairs, strict=True))
            result = f"{cost / floor:.2f} × ({cost * 1000:.1f} ms / {floor * 1000:.1f} ms)"
            rows.append((f"Hook, {name}", result, f"≤ {BAR:g} ×", cost / floor <= BAR))
    return measure.report(rows)


if __name__ == "__main__":
    sys.exit(main())
