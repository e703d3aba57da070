"""Where Claude Code keeps its settings."""

import os

MANAGED_SETTINGS = (
    "/etc/claude-code/managed-settings.json",
    "/Library/Application Support/ClaudeCode/managed-settings.json",
)


def user_folder() -> str:
    return os.path.abspath(os.environ.get("CLAUDE_CONFIG_DIR") or os.path.expanduser("~/.claude"))


def user_servers() -> str:
    return os.path.abspath(os.path.join(os.environ.get("CLAUDE_CONFIG_DIR") or os.path.expanduser("~"), ".claude.json"))


def settings_files(project: str) -> list[str]:
    """The strongest first."""
    in_project = (os.path.join(project, ".claude", name) for name in ("settings.local.json", "settings.json"))
    return [*MANAGED_SETTINGS, *in_project, os.path.join(user_folder(), "settings.json")]
