"""OpenCode's settings, and its plugin."""

import json
import os
from pathlib import Path
from typing import Any

from bearings.hosts import adddir
from bearings.hosts.changes import SIGNATURE, HostFile, OwnFile, SharedFile
from bearings.hosts.documents import jsonc
from bearings.hosts.documents.lookup import dig, setting
from bearings.hosts.draft import Draft
from bearings.hosts.opencode.hooks import READ_TOOLS, SHELL_TOOLS, WRITE_TOOLS
from bearings.hosts.shell import PYTHON
from bearings.hosts.wiring import HOOK_SECONDS, SERVER, STOP_HOOK_SECONDS, HostWiring, Setup, state_environment

SCHEMA = "https://opencode.ai/config.json"
SERVER_MS = 60_000  # For its start and for each call.

# The plugin replaces the text. The model sees it only where plugins are switched off.
ADDDIR_COMMAND = f"""\
---
# {SIGNATURE}
description: {adddir.DESCRIPTION}
---
Call the add_dir tool of Bearings for this directory, then tell me the outcome: $ARGUMENTS
"""


class Wiring(HostWiring):
    host = "opencode"
    title = "OpenCode"
    programs = ("opencode",)

    def user_folder(self) -> str:
        base = os.environ.get("XDG_CONFIG_HOME") or os.path.expanduser("~/.config")
        return os.path.abspath(os.path.join(base, "opencode"))

    def files(self, setup: Setup) -> list[HostFile]:
        def edit(draft: Draft) -> None:
            if setup.wanted and not draft.data:  # OpenCode would add it, and the file would outlast `uninstall`.
                draft.default(("$schema",), SCHEMA)
            self._set_server(draft, setup)
            if not setup.wanted and draft.data == {"$schema": SCHEMA}:
                draft.default(("$schema",), None)

        project, folder = setup.project, self.folder(setup)
        return [
            SharedFile(self._settings_file(setup), jsonc, edit, project),
            OwnFile(os.path.join(folder, "plugins", "bearings.js"), self._plugin(setup), project),
            OwnFile(os.path.join(folder, "commands", "adddir.md"), ADDDIR_COMMAND if setup.wanted else None, project),
        ]

    def sample_event(self, identity: str, directory: str) -> dict[str, Any]:
        return super().sample_event(identity, directory) | {"hook_event_name": "start"}

    def confine_mark(self) -> str:
        return '"confine": true'

    def obstacles(self, setup: Setup) -> list[str]:
        steps = []
        if setting([self._settings_file(setup)], "mcp", SERVER, "enabled") is False:
            steps.append(f"Switch on the MCP server {SERVER}: see mcp.{SERVER}.enabled in OpenCode's settings.")
        if os.environ.get("OPENCODE_PURE", "").lower() in ("1", "true"):
            steps.append("OpenCode loads no plugin while OPENCODE_PURE is set.")
        return steps

    def _settings_file(self, setup: Setup) -> str:
        """OpenCode reads both names. The one that has our server stays ours, if the user later adds the other."""
        folder = setup.project or self.user_folder()
        paths = [os.path.join(folder, name) for name in ("opencode.json", "opencode.jsonc")]
        with_server = [path for path in paths if setting([path], "mcp", SERVER)]
        return [*with_server, *filter(os.path.exists, paths), paths[0]][0]

    def _set_server(self, draft: Draft, setup: Setup) -> None:
        command = [*PYTHON, "bearings", "mcp"]

        def is_ours(server: object) -> bool:
            return isinstance(words := dig(server, "command"), list) and words[1:] == command[1:]

        start = {"type": "local", "command": command}
        self.put_server(draft, setup, ("mcp", SERVER), start, {"timeout": SERVER_MS}, is_ours, "environment")

    def _plugin(self, setup: Setup) -> str | None:
        if not setup.wanted:
            return None
        told = {
            "command": [*PYTHON, "bearings", "hook", self.host, *(["--confine"] if setup.confine else [])],
            "env": state_environment(),
            "confine": setup.confine,
            "guarded": [*WRITE_TOOLS, *SHELL_TOOLS],
            "reading": READ_TOOLS,
            "seconds": {"stop": STOP_HOOK_SECONDS, "adddir": adddir.CHOOSER_SECONDS, "other": HOOK_SECONDS},
        }
        code = Path(__file__).with_name("plugin.js").read_text(encoding="utf-8")
        return f"// {SIGNATURE}\nconst SETUP = {json.dumps(told, ensure_ascii=False)}\n\n{code}"
