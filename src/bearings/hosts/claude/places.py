"""Where Claude Code keeps its settings, and the agent its notes."""

import os

from bearings.platform.processes import user_number

MANAGED_FOLDERS = ("/etc/claude-code", "/Library/Application Support/ClaudeCode")


def user_folder() -> str:
    return os.path.abspath(os.environ.get("CLAUDE_CONFIG_DIR") or os.path.expanduser("~/.claude"))


def user_servers() -> str:
    return os.path.abspath(os.path.join(os.environ.get("CLAUDE_CONFIG_DIR") or os.path.expanduser("~"), ".claude.json"))


def managed_files() -> list[str]:
    """The administrator's, the strongest first: a later name among the fragments wins, and each over the main file."""
    files = []
    for folder in MANAGED_FOLDERS:
        fragments = os.path.join(folder, "managed-settings.d")
        names = os.listdir(fragments) if os.access(fragments, os.R_OK) and os.path.isdir(fragments) else []
        for name in sorted(names, reverse=True):
            if name.endswith(".json") and not name.startswith("."):
                files.append(os.path.join(fragments, name))
        files.append(os.path.join(folder, "managed-settings.json"))
    return files


def settings_files(project: str) -> list[str]:
    """The strongest first."""
    in_project = (os.path.join(project, ".claude", name) for name in ("settings.local.json", "settings.json"))
    return [*managed_files(), *in_project, os.path.join(user_folder(), "settings.json")]


def memory_folders(project: str) -> list[str]:
    """Of sub-agents, and the one that the user has chosen. No link in a project is followed: it could lead anywhere."""
    from bearings.hosts.documents.lookup import setting

    own = os.path.realpath(user_folder())
    folders = [os.path.join(project, ".claude", name) for name in ("agent-memory", "agent-memory-local")]
    folders.append(os.path.realpath(os.path.join(own, "agent-memory")))
    chosen = setting([*managed_files(), os.path.join(own, "settings.json")], "autoMemoryDirectory")
    if isinstance(chosen, str) and chosen.startswith(("/", "~/")):
        folders.append(os.path.realpath(os.path.expanduser(chosen)))
    return folders


def scratchpad(transcript: str) -> str:
    """A conversation's folder for temporary files. It has the same two names as the transcript."""
    project, conversation = transcript.removesuffix(".jsonl").split(os.sep)[-2:]
    temporary = os.path.realpath(os.environ.get("CLAUDE_CODE_TMPDIR") or "/tmp")
    return os.path.join(temporary, f"claude-{user_number()}", project, conversation, "scratchpad")
