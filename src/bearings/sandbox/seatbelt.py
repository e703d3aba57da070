"""macOS: a Seatbelt profile for `sandbox-exec`. It has not yet been run on a Mac.

Paths reach the profile as parameters, so no character in one can change its meaning.
"""

from __future__ import annotations

import errno
import os

from bearings.sandbox import launch, services
from bearings.workspace import policy, state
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
  (literal "/dev/dtracehelper") (regex #"^/dev/fd/[0-9]+$"))
; Terminals that were made inside the sandbox, and not the user's other ones.
(allow file-write* (require-all (regex #"^/dev/ttys[0-9]+$") (extension "com.apple.sandbox.pty")))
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


class Launch(launch.Launch):
    refusals = (errno.EPERM,)

    def held(self) -> dict[str, bool]:
        return {rule.path: False for rule in self.rules if not rule.writable and not rule.mended}

    def enter(self, command: list[str]) -> None:
        launch.become([self.program, *arguments(self.rules), "--", *command])


def arguments(rules: list[Rule]) -> list[str]:
    """The options for `sandbox-exec`."""
    profile = Profile()
    lines, parameter = profile.lines, profile.parameter
    for terminal in {os.ttyname(descriptor) for descriptor in (0, 1, 2) if os.isatty(descriptor)}:
        lines.append(f"(allow file-write* (literal {parameter(terminal)}))")
    profile.follow(rules)

    sockets = services.Sockets()
    lines.append("(deny network-outbound (remote unix-socket))")
    for place in (*(rule.path for rule in rules if rule.writable), *sockets.open_places):
        lines.append(f"(allow network-outbound (remote unix-socket (subpath {parameter(place)})))")
    names = "|".join(name.replace(".", "[.]") for name in services.OPEN_NAMES)
    lines.append(f'(allow network-outbound (remote unix-socket (path-regex #"/({names})[^/]*$")))')
    own = os.path.join(state.home(), "run")
    for place in (own, *sockets.of_known_services(), *sockets.folders_of_terminals()):
        lines.append(f"(deny network-outbound (remote unix-socket (subpath {parameter(place)})))")
    lines.append(f"(deny file-read* file-write* (subpath {parameter(own)}))")
    return profile.options()


def isolated(program: str, argv: list[str], cwd: str, view: View) -> list[str]:
    profile = Profile()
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


class Profile:
    """Its last matching line decides."""

    def __init__(self, preamble: str = _PREAMBLE) -> None:
        self.lines = [preamble]
        self._paths: list[str] = []

    def follow(self, rules: list[Rule]) -> None:
        enforced = sorted((rule for rule in rules if not rule.mended), key=lambda rule: rule.path)
        for rule in enforced:
            verdict = "allow" if rule.writable else "deny"
            self.lines.append(f"({verdict} file-write* (subpath {self.parameter(rule.path)}))")
        pinned = {rule.path for rule in enforced if rule.writable and rule.what != policy.INERT}
        for folder in sorted(pinned | folders_on_the_way(rules, [rule.path for rule in enforced])):
            self.lines.append(f"(deny file-write-unlink (literal {self.parameter(folder)}))")

    def parameter(self, path: str) -> str:
        self._paths.append(path)
        return f'(param "PATH_{len(self._paths) - 1}")'

    def options(self) -> list[str]:
        return ["-p", "\n".join(self.lines), *(f"-DPATH_{index}={path}" for index, path in enumerate(self._paths))]
