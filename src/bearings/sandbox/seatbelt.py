"""macOS: a Seatbelt profile for `sandbox-exec`. It has not yet been run on a Mac.

Paths reach the profile as parameters, so no character in one can change its meaning.
"""

from __future__ import annotations

import os

from bearings.workspace import state
from bearings.workspace.fence import folders_on_the_way
from bearings.workspace.policy import Rule

TYPE_CHECKING = False
if TYPE_CHECKING:
    from bearings.sandbox.view import View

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
(deny job-creation)
; Other processes' command lines and variables.
(deny process-info*)
(allow process-info* (target same-sandbox))"""
_OUTWARD_SERVICES = ("dnssd", "mDNSResponder", "nsurlsessiond", "SecurityServer", "securityd", "pasteboard")


def why_unusable() -> str | None:
    return None if os.access(PROGRAM, os.X_OK) else f"{PROGRAM} is missing"


def arguments(rules: list[Rule]) -> list[str]:
    """The options for `sandbox-exec`. A profile's last matching line decides, so inner rules come after outer ones."""
    profile = _Profile()
    lines, parameter = profile.lines, profile.parameter
    for rule in sorted(rules, key=lambda rule: rule.path):
        lines.append(f"({'allow' if rule.writable else 'deny'} file-write* (subpath {parameter(rule.path)}))")
    pinned = {rule.path for rule in rules if rule.writable} | folders_on_the_way(rules, [rule.path for rule in rules])
    lines += [f"(deny file-write-unlink (literal {parameter(folder)}))" for folder in sorted(pinned)]
    sockets = parameter(os.path.join(state.home(), "run"))
    lines.append(f"(deny file-read* file-write* (subpath {sockets}))")
    lines.append(f"(deny network-outbound (remote unix-socket (subpath {sockets})))")
    return profile.options()


def isolated(program: str, argv: list[str], cwd: str, view: View) -> list[str]:
    profile = _Profile()
    profile.lines.append("(deny network*)")
    # These would look a name up, fetch an address or hand out a password on the caller's behalf.
    services = " ".join(f'(global-name-prefix "com.apple.{name}")' for name in _OUTWARD_SERVICES)
    profile.lines.append(f"(deny mach-lookup {services})")
    for path, visible in sorted(view.visible.items()):
        # Not the metadata, which resolving a path through a hidden folder needs.
        profile.lines.append(f"({'allow' if visible else 'deny'} file-read-data (subpath {profile.parameter(path)}))")
    for folder in map(profile.parameter, view.writable):
        profile.lines.append(f"(allow file-write* (subpath {folder}))")
        profile.lines.append(f"(allow network* (local unix-socket (subpath {folder})))")
        profile.lines.append(f"(allow network* (remote unix-socket (subpath {folder})))")
    return [program, *profile.options(), "--", *argv]


class _Profile:
    def __init__(self) -> None:
        self.lines = [_PREAMBLE]
        self._paths: list[str] = []

    def parameter(self, path: str) -> str:
        self._paths.append(path)
        return f'(param "PATH_{len(self._paths) - 1}")'

    def options(self) -> list[str]:
        return ["-p", "\n".join(self.lines), *(f"-DPATH_{index}={path}" for index, path in enumerate(self._paths))]
