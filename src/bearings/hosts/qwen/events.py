"""The events and tools of Qwen Code that Bearings is called for."""

HANDLERS = {
    "SessionStart": "restart",
    "UserPromptSubmit": "prompt",
    "PreToolUse": "before_tool",
    "PostToolUse": "after_tool",
    "PostToolUseFailure": "after_tool",
    "Stop": "stop",
}
WRITE_TOOLS = ("write_file", "edit")
SHELL_TOOLS = ("run_shell_command", "monitor")
