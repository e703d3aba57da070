"""Gemini CLI's settings."""

import os

from bearings.hosts import adddir
from bearings.hosts.changes import SIGNATURE, HostFile, OwnFile, SharedFile
from bearings.hosts.documents import jsonc
from bearings.hosts.documents.lookup import setting
from bearings.hosts.draft import Draft
from bearings.hosts.events import CHANGES_ROOTS
from bearings.hosts.gemini import kin, places
from bearings.hosts.gemini.events import HANDLERS, SHELL_TOOLS, WRITE_TOOLS
from bearings.hosts.wiring import HOOK_SECONDS, SERVER, HostWiring, Setup, hook_group
from bearings.workspace.model import Workspace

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
                kin.include(draft, setup.workspace if setup.wanted else None)

        project, folder = setup.project, self.folder(setup)
        policy = OwnFile(os.path.join(folder, "policies", "bearings.toml"), POLICY if setup.wanted else None)
        return [
            SharedFile(os.path.join(folder, "settings.json"), jsonc, edit, project),
            OwnFile(os.path.join(folder, "commands", "adddir.toml"), ADDDIR_COMMAND if setup.wanted else None, project),
            *([] if project else [policy]),
        ]

    def follow_roots(self, workspace: Workspace) -> bool:
        return kin.keep_included(self, workspace)

    def obstacles(self, setup: Setup) -> list[str]:
        directory = setup.workspace.main.path if setup.workspace else os.getcwd()
        files = places.settings_files(directory)
        steps = []
        disabled = setting(files, "hooksConfig", "disabled")
        if setting(files, "hooksConfig", "enabled") is False or (isinstance(disabled, list) and SERVER in disabled):
            steps.append("Gemini CLI does not run Bearings' hooks: see hooksConfig in its settings.")
        asks_for_trust = setting(files[1:], "security", "folderTrust", "enabled") is not False
        if asks_for_trust and kin.trust_level(self, directory) in (None, "DO_NOT_TRUST"):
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
