"""The events and tools of Gemini CLI that Bearings is called for."""

HANDLERS = {
    "SessionStart": "start",
    "BeforeAgent": "prompt",
    "BeforeTool": "before_tool",
    "AfterTool": "after_tool",
    "AfterAgent": "stop",
}
WRITE_TOOLS = ("write_file", "replace")
SHELL_TOOLS = ("run_shell_command",)
