"""Where Gemini CLI keeps its settings."""

import os


def user_folder() -> str:
    return os.path.abspath(os.path.join(os.environ.get("GEMINI_CLI_HOME") or os.path.expanduser("~"), ".gemini"))


def settings_files(project: str) -> list[str]:
    """The strongest first."""
    return [os.path.join(project, ".gemini", "settings.json"), os.path.join(user_folder(), "settings.json")]
