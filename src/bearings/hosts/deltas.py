"""A hook's requests about edits. Each goes to the daemon of the checkout that the agent is working in."""

from __future__ import annotations

import os
import time

from bearings.client.connection import Client, NotRunningError
from bearings.errors import BearingsError
from bearings.hosts.conversation import Conversation

BEGIN_WAIT_MS = 1_500  # For the graph. A larger workspace's coverage is told later.
BEGIN_SECONDS = 5.0  # With the daemon's start.
ANNOUNCE_SECONDS = 10.0  # Enough to start a daemon on a busy machine, and well inside the hosts' limit for a hook.
LATE_SECONDS = 3.0  # A running daemon answers in a millisecond, and a frozen one must not hold up every read.
DELTA_SECONDS = 25.0  # The daemon bounds its own wait below this; the hosts end a hook after 30.
STOP_WAIT_MS = 45_000
STOP_SECONDS = 55.0  # The hosts end the stop hook after 60.
MAX_DELTA_CHARACTERS = 6500  # With the roots reminder, this stays under the 10,000 where hosts start to cut.
MAX_CHECKOUTS = 3  # Followed for one speaker.

Files = dict[str, list[str]]
"""For each checkout, the files in it that a call writes. A shell command names none."""


class Deltas:
    def __init__(self, conversation: Conversation, options: dict[str, object]) -> None:
        self._conversation = conversation
        self._options = options
        self._main_root = conversation.workspace.main.path

    def begin(self, checkout: str, *, warm: bool = True, patient: bool = True) -> str:
        """Have the graph built and the servers started while the user types. Gives the share that is covered."""
        params: dict[str, object] = {"warm": warm, "wait_ms": BEGIN_WAIT_MS if patient else 0}
        try:
            text = self._ask(checkout, "begin", params, BEGIN_SECONDS if patient else LATE_SECONDS, start=patient)
        except BearingsError:
            self._conversation.note_own("coverage due", True)
            return ""
        self._conversation.note_own("coverage due", None)
        return text

    def late_coverage(self, checkout: str) -> str:
        return self.begin(checkout, patient=False) if self._conversation.noted_own("coverage due") else ""

    def edited_checkouts(self) -> list[str]:
        return [checkout for checkout in self._conversation.noted_own("checkouts") or () if os.path.isdir(checkout)]

    def announce(self, files: Files) -> None:
        """Let the daemons take their baselines. If one cannot, the delta will say what that means."""
        self._follow(files)
        for checkout, own in files.items():
            try:
                self._ask(checkout, "before_edit", {"files": own}, ANNOUNCE_SECONDS / len(files))
            except BearingsError:
                continue

    def after_edit(self, files: Files, original: str | None, *, batched: bool, lingers: bool) -> str:
        """What the latest edits broke or fixed. Those of a batch are told when it ends."""
        self._follow(files)
        if batched:
            self._conversation.note_own("batched", True)
        requests = {}
        for checkout, own in files.items():
            params: dict[str, object] = {"occasion": "batched edit" if batched else "edit", "lingers": lingers}
            if own and original is not None:
                params["original"] = {own[0]: original}
            requests[checkout] = params | {"files": own}
        return self._tell(requests, DELTA_SECONDS)

    def after_batch(self) -> str:
        if not self._conversation.noted_own("batched"):
            return self.late("batch end")
        self._conversation.note_own("batched", None)
        return self._tell({checkout: {"occasion": "batch end"} for checkout in self.edited_checkouts()}, DELTA_SECONDS)

    def late(self, occasion: str) -> str:
        """Results that have come since the last edit's wait ran out. It waits for none."""
        params: dict[str, object] = {"occasion": occasion, "wait_ms": 0}
        return self._tell(dict.fromkeys(self.edited_checkouts(), params), LATE_SECONDS, is_late=True)

    def before_stop(self) -> str:
        """All that is still owed. It waits for the checks under way."""
        checkouts = self.edited_checkouts()
        params: dict[str, object] = {"occasion": "stop", "wait_ms": STOP_WAIT_MS // max(len(checkouts), 1)}
        return self._tell(dict.fromkeys(checkouts, params), STOP_SECONDS)

    def _follow(self, files: Files) -> None:
        known = self._conversation.noted_own("checkouts") or []
        if not files.keys() <= set(known):
            self._conversation.note_own("checkouts", list(dict.fromkeys([*files, *known]))[:MAX_CHECKOUTS])

    def _tell(self, requests: dict[str, dict[str, object]], timeout: float, *, is_late: bool = False) -> str:
        """Silence would read as clean, so a failure is told, once. A reply that came too late is asked for again."""
        texts, failure = [], None
        missed = self._conversation.noted_own("missed") or {}
        still_missed = dict(missed)
        for checkout, params in requests.items():
            token = str(time.time_ns())
            request = self._options | params | {"token": token, "missed": missed.get(checkout, [])}
            try:
                text = self._ask(checkout, "delta", request, timeout / len(requests), start=not is_late)
            except NotRunningError:
                continue
            except BearingsError as error:
                text, failure = "", str(error)
                still_missed[checkout] = [*missed.get(checkout, [])[-8:], token]
            else:
                still_missed.pop(checkout, None)
            if text:
                texts.append(text if checkout == self._main_root else f"In the worktree {checkout}:\n{text}")
        self._conversation.note_own("missed", still_missed or None)
        if requests and not is_late and self._conversation.is_news("failure", failure) and failure:
            texts.append(f"Bearings could not check your edits, so no news does not mean no errors: {failure}")
        return _shortened("\n".join(texts))

    def _ask(self, checkout: str, method: str, params: dict[str, object], timeout: float, *, start: bool = True) -> str:
        request = {"conversation": self._conversation.name, **params}
        return Client(checkout).ask(method, request, timeout=timeout, start=start, data=False).text


def _shortened(text: str) -> str:
    """Cut rows from the middle, since the last lines say what was not checked."""
    if len(text) <= MAX_DELTA_CHARACTERS:
        return text
    head = text[: MAX_DELTA_CHARACTERS * 3 // 4].rpartition("\n")[0]
    tail = text[-MAX_DELTA_CHARACTERS // 4 :].partition("\n")[2]
    cut = text[len(head) : len(text) - len(tail)].strip("\n").count("\n") + 1
    return f"{head}\n[{cut} more lines were cut here; call lsp_workspace_errors for them]\n{tail}"
