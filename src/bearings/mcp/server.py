"""The MCP server: it lists the tools of `client.tools`, and passes calls on to the daemon."""

from __future__ import annotations

from typing import Any

from mcp.server import MCPServer
from mcp.server.mcpserver import Context
from mcp.server.stdio import stdio_server
from mcp.types import CallToolResult, GetPromptResult, InputRequiredResult, TextContent, Tool, ToolAnnotations

from bearings import __version__
from bearings.client.tools import INSTRUCTIONS, TOOLS
from bearings.mcp import add_dir
from bearings.mcp.connection import Connection
from bearings.mcp.pipes import Pipes
from bearings.mcp.roots import RootFinder
from bearings.mcp.start import Start

# Without this, Claude Code hides a tool behind a search, and the model seldom finds it.
ALWAYS_LOAD = {"anthropic/alwaysLoad": True}


class BearingsServer(MCPServer[Any]):
    def __init__(self, start: Start) -> None:
        super().__init__("bearings", instructions=INSTRUCTIONS, version=__version__, log_level=None)
        self._connection = Connection(start.main_root)
        self._roots = RootFinder(start)
        add_dir.register(self, self._connection)

    async def list_tools(self) -> list[Tool]:
        registered = {tool.name: tool.meta or {} for tool in await super().list_tools()}
        return [
            Tool(
                name=tool.name,
                description=tool.description,
                input_schema=tool.schema,
                annotations=ToolAnnotations(read_only_hint=tool.read_only, open_world_hint=False),
                _meta=ALWAYS_LOAD | registered.get(tool.name, {}),
            )
            for tool in TOOLS.values()
        ]

    async def call_tool(
        self, name: str, arguments: dict[str, Any], context: Context[Any, Any] | None = None
    ) -> CallToolResult | InputRequiredResult:
        if question := await self._follow_host(context):
            return question
        if name not in TOOLS or (method := TOOLS[name].method) is None:
            return await super().call_tool(name, arguments, context)
        # Some models send null for each argument that they mean to leave out.
        params = {key: value for key, value in arguments.items() if value is not None}
        text = await self._connection.ask(method, params, context)
        # Text only: where there is structured content too, some hosts drop the text. A lone surrogate, from a file
        # name that is not UTF-8, cannot be sent.
        return CallToolResult(content=[TextContent(type="text", text=text.encode(errors="replace").decode())])

    async def get_prompt(
        self, name: str, arguments: dict[str, Any] | None = None, context: Context[Any, Any] | None = None
    ) -> GetPromptResult | InputRequiredResult:
        return await self._follow_host(context) or await super().get_prompt(name, arguments, context)

    async def _follow_host(self, context: Context[Any, Any] | None) -> InputRequiredResult | None:
        found = await self._roots.find(context)
        if not isinstance(found, str):
            return found
        self._connection.main_root = found
        return None

    async def run_stdio_async(self) -> None:
        protocol = self._lowlevel_server
        pipes = Pipes()
        async with stdio_server(pipes, pipes) as (incoming, outgoing):  # type: ignore[arg-type]
            await protocol.run(incoming, outgoing, protocol.create_initialization_options())
