"""The MCP server's way to its workspace's daemon."""

from __future__ import annotations

import asyncio
import itertools
import os
import uuid
from typing import Any

import anyio.to_thread
from mcp.server.mcpserver import Context
from mcp.server.mcpserver.exceptions import ToolError

from bearings.client.tools import GRAPH_METHODS
from bearings.daemon.gateway import Gateway
from bearings.errors import BearingsError
from bearings.workspace import worktrees
from bearings.workspace.store import load_workspace

TIMEOUT_SECONDS = 55.0  # Hosts give up after 60, and then the model learns nothing of the cause.


class Connection:
    def __init__(self, main_root: str) -> None:
        self.main_root = main_root
        self._gateways: dict[str, Gateway] = {}
        self._name = uuid.uuid4().hex

    async def ask(self, method: str, params: dict[str, Any], ctx: Context[Any, Any] | None = None) -> str:
        """The reply's text. A failure is raised as a ToolError, which the model gets to read."""
        if method in GRAPH_METHODS:
            params = params | {"connection": self._name}
        loop = asyncio.get_running_loop()
        steps = itertools.count(1)  # MCP's progress must only grow, while each phase counts from zero.
        wanted = True

        def forward(report: dict[str, Any]) -> None:
            if ctx is not None and wanted:
                asyncio.run_coroutine_threadsafe(ctx.report_progress(next(steps), None, _describe(report)), loop)

        def ask() -> str:
            own = {name: value for name, value in params.items() if name != worktrees.ARGUMENT}
            checkout = self._checkout(params)
            gateway = self._gateways.get(checkout) or self._gateways.setdefault(checkout, Gateway(checkout))
            return gateway.ask(method, own, forward, TIMEOUT_SECONDS, data=False).text

        try:
            return await anyio.to_thread.run_sync(ask, abandon_on_cancel=True)
        except BearingsError as error:
            raise ToolError(str(error)) from error
        finally:
            wanted = False

    def _checkout(self, params: dict[str, Any]) -> str:
        """A question that is asked in a worktree, or names a file in one, goes to that worktree's daemon."""
        for place in (params.get("file"), params.get(worktrees.ARGUMENT)):
            if isinstance(place, str) and os.path.isabs(place) and "\0" not in place:
                return worktrees.checkout_of(os.path.realpath(place), load_workspace(self.main_root)) or self.main_root
        return self.main_root


def _describe(report: dict[str, Any]) -> str:
    phase = str(report.get("phase", "working"))
    return f"{phase}: {report.get('done', 0):,} of {report['total']:,}" if report.get("total") else phase
