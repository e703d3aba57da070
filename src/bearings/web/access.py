"""Single-use codes, and the tokens that they are exchanged for. Both exist only in this process's memory."""

from __future__ import annotations

import hashlib
import secrets
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass

from bearings.errors import BearingsError

CODE_SECONDS = 120  # Enough to copy an address out of a terminal, or for a browser to start on a busy machine.
# Other processes can read a browser's command line. Confined ones are turned away. If another spends the code first,
# the browser's own attempt gives it away, so changes wait for as long as a browser may take to arrive.
PROBATION_SECONDS = 10


class AccessError(BearingsError):
    """A code or token is missing, wrong or no longer valid."""


@dataclass
class _Code:
    expires: float
    changes_from: float
    token: bytes | None = None
    """The digest of the token that it was spent on."""


class Access:
    """Threads may share it. Secrets are looked up by their digests, so the time that takes tells nothing about them."""

    def __init__(self, warn: Callable[[str], None], clock: Callable[[], float] = time.time) -> None:
        self._warn = warn
        self._clock = clock  # The wall clock, since the monotonic one stands still while a laptop sleeps.
        self._lock = threading.Lock()
        self._codes: dict[bytes, _Code] = {}
        self._tokens: dict[bytes, _Code] = {}

    def new_code(self, *, for_command_line: bool = False) -> str:
        code, now = secrets.token_urlsafe(24), self._clock()
        with self._lock:
            self._codes = {digest: other for digest, other in self._codes.items() if other.expires > now}
            self._codes[_digest(code)] = _Code(now + CODE_SECONDS, now + PROBATION_SECONDS if for_command_line else 0)
        return code

    def exchange(self, code: str, held_token: str, may_be_confined: Callable[[bool], bool] | None = None) -> str:
        """Give a token. A code that comes twice may have been stolen, so that ends the token it gave the first time.

        `may_be_confined` judges the caller, and is told whether Bearings has put the code on a command line.
        """
        with self._lock:
            found = self._codes.get(_digest(code))
            if found is None or found.expires <= self._clock():
                raise AccessError("This address has expired, or belongs to another run of `bearings ui`.")
            # The code stays as it is, so that a confined command cannot even lock the user out.
            if may_be_confined and may_be_confined(found.changes_from > 0):
                self._warn("a sign-in was refused, since it may have come from a command inside `bearings run`")
                raise AccessError(
                    "This connection may come from a command inside `bearings run`. Open the address that "
                    "`bearings ui` prints, if need be once those commands have ended."
                )
            if found.token is None:
                token = secrets.token_urlsafe(32)
                found.token = _digest(token)
                self._tokens[found.token] = found
                return token
            if found.token == _digest(held_token) and found.token in self._tokens:
                return held_token
            if self._tokens.pop(found.token, None):
                self._warn("an address was used twice, so its first user is locked out. Check `bearings dirs list`")
            raise AccessError("This address has been used already, and works only once.")

    def check(self, token: str) -> float:
        """Raise unless the token is valid. Gives the seconds that remain until it may change anything."""
        found = self._tokens.get(_digest(token))
        if found is None:
            raise AccessError("This call needs a token. Open the address that `bearings ui` prints.")
        return min(max(found.changes_from - self._clock(), 0), PROBATION_SECONDS)


def _digest(secret: str) -> bytes:
    return hashlib.sha256(secret.encode(errors="replace")).digest()
