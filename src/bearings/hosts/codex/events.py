"""The events and tools of Codex CLI that Bearings is called for."""

HANDLERS = {
    "SessionStart": "start",
    "UserPromptSubmit": "prompt",
    "PreToolUse": "before_tool",
    "PermissionRequest": "permission",
    "PostToolUse": "after_tool",
    "Stop": "stop",
}
WRITE_TOOLS = ("apply_patch",)
SHELL_TOOLS = ("Bash",)
