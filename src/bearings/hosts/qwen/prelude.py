"""Confines Qwen Code's shell commands, which no hook can rewrite.

Its settings give bash a file to read first, as BASH_ENV. Ours starts the command line again inside `bearings run`.
"""

import os
import subprocess

from bearings.errors import InputError
from bearings.hosts.shell import PYTHON, SYNTAX_SECONDS, with_home
from bearings.workspace.locate import find_main_root
from bearings.workspace.model import Workspace
from bearings.workspace.programs import find_program

FILE_NAME = "bearings-confine.sh"
_PROBE = "BEARINGS_PRELUDE_PROBE"
_ANSWER = "confined"


def text(signature: str) -> str:
    """Of all that Qwen Code starts through bash, only the model's and the user's commands have QWEN_CODE."""
    run = with_home(["exec", *PYTHON, "bearings", "run", "--"])
    return f"""\
# {signature}
if [ -n "${{{_PROBE}-}}" ]; then echo {_ANSWER}; exit; fi
if [ -n "${{QWEN_CODE-}}" ] && [ -n "${{BASH_EXECUTION_STRING-}}" ]; then
    unset BASH_ENV
    {run} "$BASH" -c "$BASH_EXECUTION_STRING"
    exit 125
fi
"""


def check_applies(workspace: Workspace, directory: str) -> None:
    """Raise unless a command that starts in `directory` will be confined, and to this workspace."""
    if find_main_root(directory) != workspace.main.path:
        raise InputError("it would start in another workspace. Leave out `directory`, and use `cd` in the command")
    shell = find_program("bash", workspace)
    # Whether bash reads the file also depends on its depth, and the hook is one shell further down than the command.
    depth = int(os.environ.get("SHLVL") or 1) - 1
    environment = os.environ | {_PROBE: "1", "SHLVL": str(depth)}
    if shell and os.environ.get("BASH_ENV", "").endswith(FILE_NAME):
        probe = subprocess.run(
            [shell, "-c", ":"], env=environment, stdin=subprocess.DEVNULL, capture_output=True, timeout=SYNTAX_SECONDS
        )
        if probe.stdout.split() == [_ANSWER.encode()]:
            return
    raise InputError(f"bash does not read {FILE_NAME}. For the user: restart Qwen Code, with no BASH_ENV of your own")
