"""What Gemini CLI has in common with Qwen Code, which descends from it: a list of directories, and folder trust."""

import os

from bearings.hosts import changes
from bearings.hosts.changes import SharedFile
from bearings.hosts.conversation import Conversation
from bearings.hosts.documents import jsonc
from bearings.hosts.documents.lookup import setting
from bearings.hosts.draft import Draft
from bearings.hosts.wiring import HostWiring
from bearings.workspace.model import Workspace, is_within
from bearings.workspace.paths import quoted

_INCLUDED = ("context", "includeDirectories")


def include(draft: Draft, workspace: Workspace | None) -> None:
    # Read-only ones too, since the host would not read them either; the hook denies writing there.
    # It expands $NAME in its settings, which would turn such a path into another.
    present = [root.path for root in workspace.dirs if not root.missing] if workspace else []
    draft.values(_INCLUDED, [path for path in present if "$" not in path and changes.is_text(path)])
    draft.receipt.follows_roots = "project" if workspace else None


def keep_included(wiring: HostWiring, workspace: Workspace) -> bool:
    """False if this installation keeps no list in the project."""
    path = settings_files(wiring, workspace.main.path)[0]
    if not changes.read_receipt(path).follows_roots:
        return False
    # The user may have taken Bearings out by hand, or cloned the project anew.
    followed = workspace if wiring.hook_words() in str(setting([path], "hooks")) else None
    changes.apply(SharedFile(path, jsonc, lambda draft: include(draft, followed), workspace.main.path))
    return followed is not None


def step_to_include(wiring: HostWiring, conversation: Conversation, directory: str, purpose: str) -> str:
    """Update the list, and say what the user must type meanwhile: the host reads it only as it starts."""
    if conversation.noted("included") is None:
        lists = [setting([path], *_INCLUDED) for path in settings_files(wiring, directory)]
        conversation.note("included", [path for paths in lists if isinstance(paths, list) for path in paths])
    kept = keep_included(wiring, conversation.workspace)
    included = conversation.noted("included")
    absent = [quoted(root.path) for root in conversation.workspace.dirs if not (root.missing or root.path in included)]
    if not absent:
        return ""
    lasting = "" if kept else f" `bearings install --host {wiring.host} --scope project` makes that last."
    return f"For {wiring.title}'s file tools to {purpose}, type /directory add with {', '.join(absent)}.{lasting}"


def trust_level(wiring: HostWiring, directory: str) -> str | None:
    """That of the nearest folder that the user has decided on."""
    rules = setting([os.path.join(wiring.user_folder(), "trustedFolders.json")])
    levels = {
        os.path.realpath(os.path.dirname(path) if level == "TRUST_PARENT" else path): str(level)
        for path, level in (rules.items() if isinstance(rules, dict) else ())
    }
    nearest = max((folder for folder in levels if is_within(directory, folder)), key=len, default=None)
    return levels[nearest] if nearest else None


def settings_files(wiring: HostWiring, project: str) -> list[str]:
    """The strongest first."""
    folders = (os.path.join(project, f".{wiring.host}"), wiring.user_folder())
    return [os.path.join(folder, "settings.json") for folder in folders]
