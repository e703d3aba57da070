"""macOS: a Seatbelt profile for `sandbox-exec`. It has not yet been run on a Mac.

Paths reach the profile as parameters, so no character in one can change its meaning.
"""

from __future__ import annotations

import os

from bearings.workspace import state
from bearings.workspace.fence import folders_on_the_way
from bearings.workspace.policy import Rule

PROGRAM = "/usr/bin/sandbox-exec"  # Never looked up on PATH.

_PREAMBLE = """\
(version 1)
(allow default)
(deny file-write*)
(allow file-write* (literal "/dev/null") (literal "/dev/zero") (literal "/dev/tty") (literal "/dev/ptmx")
  (literal "/dev/dtracehelper") (regex #"^/dev/ttys[0-9]+$") (regex #"^/dev/fd/[0-9]+$"))
; The system's bash puts here-documents there, whatever TMPDIR says.
(allow file-write* (regex #"^/private/(var/)?tmp/sh-thd-[0-9]+$"))
(deny signal)
(allow signal (target same-sandbox))
(deny lsopen)
(deny appleevent-send)
(deny job-creation)"""


def why_unusable() -> str | None:
    return None if os.access(PROGRAM, os.X_OK) else f"{PROGRAM} is missing"


def arguments(rules: list[Rule]) -> list[str]:
    """The options for `sandbox-exec`. A profile's last matching line decides, so inner rules come after outer ones."""
    paths: list[str] = []

    def parameter(path: str) -> str:
        paths.append(path)
        return f'(param "PATH_{len(paths) - 1}")'

    lines = [_PREAMBLE]
    for rule in sorted(rules, key=lambda rule: rule.path):
        lines.append(f"({'allow' if rule.writable else 'deny'} file-write* (subpath {parameter(rule.path)}))")
    pinned = {rule.path for rule in rules if rule.writable} | folders_on_the_way(rules, [rule.path for rule in rules])
    lines += [f"(deny file-write-unlink (literal {parameter(folder)}))" for folder in sorted(pinned)]
    sockets = parameter(os.path.join(state.home(), "run"))
    lines.append(f"(deny file-read* file-write* (subpath {sockets}))")
    lines.append(f"(deny network-outbound (remote unix-socket (subpath {sockets})))")
    return ["-p", "\n".join(lines), *(f"-DPATH_{index}={path}" for index, path in enumerate(paths))]
