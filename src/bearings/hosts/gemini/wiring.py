"""Gemini CLI's settings."""

import os

from bearings.hosts import adddir, changes
from bearings.hosts.changes import SIGNATURE, HostFile, OwnFile, SharedFile
from bearings.hosts.documents import jsonc
from bearings.hosts.documents.lookup import setting
from bearings.hosts.draft import Draft
from bearings.hosts.events import CHANGES_ROOTS
from bearings.hosts.gemini import places
from bearings.hosts.gemini.events import HANDLERS, SHELL_TOOLS, WRITE_TOOLS
from bearings.hosts.wiring import HOOK_SECONDS, SERVER, HostWiring, Setup, hook_group
from bearings.workspace.model import Workspace, is_within

# Just above the rules that "always allow" saves, and below a user's strongest, 999.
POLICY = f"""\
# {SIGNATURE}
[[rule]]
toolName = "run_shell_command"
commandRegex = '.*{CHANGES_ROOTS}'
decision = "ask_user"
priority = 960
"""

# It passes the typed line on to the hook. The MCP prompt of the same name would not do: Gemini CLI drops its path.
ADDDIR_COMMAND = f"""\
# {SIGNATURE}
description = "{adddir.DESCRIPTION}"
prompt = "/adddir {{{{args}}}}"
"""


class Wiring(HostWiring):
    host = "gemini"
    title = "Gemini CLI"
    programs = ("gemini",)

    def user_folder(self) -> str:
        return places.user_folder()

    def files(self, setup: Setup) -> list[HostFile]:
        def edit(draft: Draft) -> None:
            timeout, edits = HOOK_SECONDS * 1000, (*WRITE_TOOLS, *SHELL_TOOLS)
            groups = {
                event: hook_group(self.hook_command(setup), seconds * 1000, name=SERVER)
                for event, seconds in self.events(setup, HANDLERS).items()
            }
            groups["BeforeAgent"] = hook_group(self.hook_command(setup), adddir.CHOOSER_SECONDS * 1000, name=SERVER)
            groups["BeforeTool"] = hook_group(self.hook_command(setup, guards=True), timeout, edits, name=SERVER)
            self.set_server(draft, setup, "mcpServers")
            self.set_hook_groups(draft, setup, groups)
            if setup.project:  # In the user's settings, one project's directories would be open to all others.
                _include(draft, setup.workspace if setup.wanted else None)

        project, folder = setup.project, self.folder(setup)
        policy = OwnFile(os.path.join(folder, "policies", "bearings.toml"), POLICY if setup.wanted else None)
        return [
            SharedFile(os.path.join(folder, "settings.json"), jsonc, edit, project),
            OwnFile(os.path.join(folder, "commands", "adddir.toml"), ADDDIR_COMMAND if setup.wanted else None, project),
            *([] if project else [policy]),
        ]

    def follow_roots(self, workspace: Workspace) -> bool:
        path = places.settings_files(workspace.main.path)[0]
        if not changes.read_receipt(path).follows_roots:
            return False
        # The user may have taken Bearings out by hand, or cloned the project anew.
        followed = workspace if self.hook_words() in str(setting([path], "hooks")) else None
        changes.apply(SharedFile(path, jsonc, lambda draft: _include(draft, followed), workspace.main.path))
        return followed is not None

    def obstacles(self, setup: Setup) -> list[str]:
        directory = setup.workspace.main.path if setup.workspace else os.getcwd()
        files = places.settings_files(directory)
        steps = []
        disabled = setting(files, "hooksConfig", "disabled")
        if setting(files, "hooksConfig", "enabled") is False or (isinstance(disabled, list) and SERVER in disabled):
            steps.append("Gemini CLI does not run Bearings' hooks: see hooksConfig in its settings.")
        if setting(files[1:], "security", "folderTrust", "enabled") is not False and not self._trusts(directory):
            steps.append("Start Gemini CLI in the project and trust the folder: it runs no hook or server elsewhere.")
        return steps

    def advice(self, setup: Setup) -> list[str]:
        if setup.project:
            return [
                "Gemini CLI reads no rules from a project. Only --scope user makes it ask before `bearings dirs add`."
            ]
        return [
            "Gemini CLI takes shared directories from a project's settings: use --scope project, or /directory add."
        ]

    def _trusts(self, directory: str) -> bool:
        rules = setting([os.path.join(self.user_folder(), "trustedFolders.json")])
        levels = {
            os.path.realpath(os.path.dirname(path) if level == "TRUST_PARENT" else path): level
            for path, level in (rules.items() if isinstance(rules, dict) else ())
        }
        nearest = max((folder for folder in levels if is_within(directory, folder)), key=len, default=None)
        return nearest is not None and levels[nearest] != "DO_NOT_TRUST"


def _include(draft: Draft, workspace: Workspace | None) -> None:
    # Read-only ones too, since Gemini CLI would not read them either; the hook denies writing there.
    # It expands $NAME in its settings, which would turn such a path into another.
    present = [root.path for root in workspace.dirs if not root.missing] if workspace else []
    paths = [path for path in present if "$" not in path and changes.is_text(path)]
    draft.values(("context", "includeDirectories"), paths)
    draft.receipt.follows_roots = "project" if workspace else None
