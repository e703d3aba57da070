"""dsh's settings: one row in the patch file that every profile loads."""

import os
from typing import Any

from bearings.hosts.changes import HostFile, OwnLink, SharedFile
from bearings.hosts.documents import yaml_list
from bearings.hosts.documents.lookup import dig
from bearings.hosts.draft import Draft
from bearings.hosts.shell import PYTHON
from bearings.hosts.wiring import SERVER, HostWiring, Setup, state_environment

PLUGIN_FOLDER = os.path.join(os.path.dirname(os.path.abspath(__file__)), "plugin")
PACKAGE = "dsh-plugin-bearings"
_OUR_KEYS = ("python", "home", "confine")


class Wiring(HostWiring):
    host = "dsh"
    title = "dsh"
    programs = ("dsh",)
    scopes = ("user",)

    def user_folder(self) -> str:
        return os.path.abspath(os.path.expanduser(os.environ.get("DSH_HOME", "").strip() or "~/.dsh"))

    def files(self, setup: Setup) -> list[HostFile]:
        def edit(draft: Draft) -> None:
            lists = [rows for patch in draft.data if isinstance(rows := dig(patch, "insert"), list)]
            rows = next((rows for rows in lists if any(dig(row, "id") == SERVER for row in rows)), [])
            row = next((row for row in rows if dig(row, "id") == SERVER), None)
            if row and row.get("name") != PACKAGE:
                if setup.wanted:
                    raise ValueError(f"it already has a row with the id {SERVER}; rename or remove that row")
            elif row and setup.wanted:
                row.update(_row(setup, row.get("config")))
            elif setup.wanted:
                draft.data.append({"insert": [_row(setup, None)]})
            elif row:
                rows.remove(row)
                draft.data[:] = [patch for patch in draft.data if rows or dig(patch, "insert") is not rows]

        # Every profile finds a package there. dsh 0.1 serves the browser's part only of plugins that it loads by name.
        link = os.path.join(self.user_folder(), "node_modules", PACKAGE)
        files: list[HostFile] = [
            OwnLink(link, PLUGIN_FOLDER if setup.wanted else None, os.path.join("bearings", "hosts", "dsh", "plugin")),
            SharedFile(os.path.join(self.user_folder(), "cordis.patch.yml"), yaml_list, edit),
        ]
        return files if setup.wanted else files[::-1]  # A running dsh reloads at once, and must find what is named.

    def confine_mark(self) -> str:
        return "confine: true"

    def sample_event(self, identity: str, directory: str) -> dict[str, Any]:
        return {"hook_event_name": "step", "session_id": identity, "cwd": directory, "source": "doctor"}


def _row(setup: Setup, config: object) -> dict[str, Any]:
    users = {key: value for key, value in config.items() if key not in _OUR_KEYS} if isinstance(config, dict) else {}
    ours: dict[str, object] = {"python": PYTHON[0]}
    if home := state_environment().get("BEARINGS_HOME"):
        ours["home"] = home
    if setup.confine:
        ours["confine"] = yaml_list.Verbatim("true")
    return {"id": SERVER, "name": PACKAGE, "config": ours | users}
