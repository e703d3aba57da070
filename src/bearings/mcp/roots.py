"""Which workspace the server is for. Most hosts start it in the project; the others name that among their MCP roots."""

from __future__ import annotations

import os
from typing import Any
from urllib.parse import unquote, urlsplit

import anyio
from mcp import MCPError
from mcp.server.mcpserver import Context
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import InputRequiredResult, ListRootsRequest, ListRootsResult

from bearings.mcp.start import Start
from bearings.workspace.locate import find_main_root
from bearings.workspace.model import is_within
from bearings.workspace.paths import why_not_a_root

ANSWER_SECONDS = 10  # A host answers from memory.
STATELESS_PROTOCOL = "2026-07-28"  # From this version on, a server asks by sending the call back.
NO_PROJECT = (
    "The host started Bearings outside any project, and names no open folder. Open the project's folder, or add its "
    "path after `mcp` in the server's arguments."
)
_QUESTION = "bearings:roots"


class RootFinder:
    def __init__(self, start: Start) -> None:
        self._start = start
        self._listed: list[str] | None = None
        self._asks = not start.is_named

    async def find(self, context: Context[Any, Any] | None) -> str | InputRequiredResult:
        """The main root for a call, or the question that the host must answer first."""
        offered = context.client_capabilities if context else None
        if context and offered and offered.roots is not None and self._asks:
            if (context.protocol_version or "") < STATELESS_PROTOCOL:
                await self._ask_now(context)
            elif self._listed is None and not self._start.is_project:
                answer = (context.input_responses or {}).get(_QUESTION)
                if answer is None:
                    return InputRequiredResult(input_requests={_QUESTION: ListRootsRequest()})
                self._listed = _folders(answer) if isinstance(answer, ListRootsResult) else []
        if self._listed and not self._is_started_in(self._listed):
            return find_main_root(self._listed[0])
        if self._start.lost_its_folder and not self._start.is_project and not self._listed:
            raise ToolError(NO_PROJECT)
        return self._start.main_root

    async def _ask_now(self, context: Context[Any, Any]) -> None:
        """A host that starts the server elsewhere is asked at each call, since it may open another folder."""
        try:
            with anyio.fail_after(ANSWER_SECONDS):
                self._listed = _folders(await context.session.send_request(ListRootsRequest(), ListRootsResult))
        except (MCPError, TimeoutError, ValueError):
            self._asks = not self._start.is_project
        else:
            self._asks = not self._is_started_in(self._listed)

    def _is_started_in(self, folders: list[str]) -> bool:
        root = self._start.main_root
        if self._start.is_project:
            return any(is_within(folder, root) or is_within(root, folder) for folder in folders)
        return root in folders


def _folders(answer: ListRootsResult) -> list[str]:
    """Those of the host's roots that are folders of this machine, and that a workspace may have."""
    folders = []
    for root in answer.roots:
        address = urlsplit(str(root.uri))
        path = unquote(address.path, errors="surrogateescape")
        is_local = address.scheme == "file" and address.netloc in ("", "localhost")
        if is_local and os.path.isdir(path) and not why_not_a_root(os.path.realpath(path)):
            folders.append(os.path.realpath(path))
    return folders
