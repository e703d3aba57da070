"""Confines Claude Code's shell commands without rewriting them, so that all its permission rules keep their meaning.

A SessionStart hook may give Claude Code a prelude, which it puts at the head of each command line. Ours hands that
whole line to this module, which starts the shell on it again inside `bearings run`.
"""

import shlex
import sys

from bearings.hosts.shell import PYTHON, run_prefix, with_home
from bearings.platform.shell import become, open_as_descriptor

_INSIDE = "bearings_confined"  # Not exported, so a shell that the command starts does not inherit it.
_SAVES_DIRECTORY = " && pwd -P >| "
_DESCRIPTOR = 9


def prelude(main_root: str, scratchpad: str) -> str:
    launch = with_home(["exec", *PYTHON, "bearings.hosts.claude.launcher", main_root])
    line = '"${BASH_EXECUTION_STRING-$ZSH_EXECUTION_STRING}"'
    return f'\nif [ -z "${{{_INSIDE}-}}" ]; then {launch} "$0" {line} {shlex.quote(scratchpad)}; exit 125; fi\n'


def main(main_root: str, shell: str, line: str, scratchpad: str = "") -> None:
    # The line ends by saving its directory for the next command, in a file that cannot be opened in the sandbox.
    command, found, rest = line.rpartition(_SAVES_DIRECTORY)
    if found and (path := _only_word(rest)).endswith("-cwd"):
        open_as_descriptor(path, _DESCRIPTOR)
        line = f"{command} && pwd -P >&{_DESCRIPTOR}"
    become(sys.executable, [*run_prefix(main_root, scratchpad), shell, "-c", f"{_INSIDE}=1; {line}"])


def _only_word(text: str) -> str:
    try:
        (word,) = shlex.split(text)
    except ValueError:
        return ""
    return word


if __name__ == "__main__":
    main(*sys.argv[1:])
