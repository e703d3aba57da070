"""A seccomp filter that keeps a command from typing into the user's terminal, whose shell would run it unconfined.

The alternative, a new session, would take Ctrl-C, job control and /dev/tty from the command.
"""

from __future__ import annotations

import os
import sys

_LOAD, _JUMP_IF_EQUAL, _RETURN = 0x20, 0x15, 0x06
_ALLOW, _REFUSE = 0x7FFF0000, 0x00050001  # The latter is "fail with EPERM".
_NUMBER, _ARCHITECTURE, _SECOND_ARGUMENT = 0, 4, 24  # Offsets in `seccomp_data`, little-endian.
_TIOCSTI, _TIOCLINUX = 0x5412, 0x541C

# The architecture and number of `ioctl` in each calling convention that a machine's programs can use.
_IOCTL = {
    "x86_64": ((0xC000003E, 16), (0xC000003E, 0x40000000 + 514), (0x40000003, 54)),
    "aarch64": ((0xC00000B7, 29), (0x40000028, 54)),
}


def terminal_filter() -> bytes | None:
    """The filter's instructions; None on a processor whose numbers are not listed."""
    conventions = _IOCTL.get(os.uname().machine)
    if conventions is None:
        return None
    program = []
    for index, (architecture, number) in enumerate(conventions):
        to_request_check = 4 * (len(conventions) - index - 1) + 1
        program += [(_LOAD, 0, 0, _ARCHITECTURE), (_JUMP_IF_EQUAL, 0, 2, architecture)]
        program += [(_LOAD, 0, 0, _NUMBER), (_JUMP_IF_EQUAL, to_request_check, 0, number)]
    program += [(_RETURN, 0, 0, _ALLOW), (_LOAD, 0, 0, _SECOND_ARGUMENT)]
    program += [(_JUMP_IF_EQUAL, 2, 0, _TIOCSTI), (_JUMP_IF_EQUAL, 1, 0, _TIOCLINUX)]
    program += [(_RETURN, 0, 0, _ALLOW), (_RETURN, 0, 0, _REFUSE)]
    return b"".join(
        code.to_bytes(2, sys.byteorder) + bytes((if_true, if_false)) + value.to_bytes(4, sys.byteorder)
        for code, if_true, if_false, value in program
    )
