"""Cursor's events."""

from __future__ import annotations

import os

from bearings.hosts.events import CHANGES_ROOTS, HostHooks
from bearings.workspace.model import is_within

TYPE_CHECKING = False
if TYPE_CHECKING:
    from bearings.hosts.events import Reply

HANDLERS = {
    "sessionStart": "start",
    "preToolUse": "before_tool",
    "beforeShellExecution": "before_shell",
    "postToolUse": "after_tool",
    "stop": "stop",
}
UNCONFINED = (
    "Denied: this command would run outside both Cursor's sandbox and Bearings', and Bearings confines this agent."
)


class Hooks(HostHooks):
    host = "cursor"
    handlers = HANDLERS
    write_tools = ("Write", "Delete")
    shell_tools = ("Shell",)

    def guards(self) -> bool:
        return self.handler == "before_shell" or super().guards()

    def before_shell(self) -> Reply:
        """The only event that can ask the user, and the only one that says whether Cursor's sandbox applies."""
        import re

        from bearings.hosts.shell import MARK

        command = self.event["command"]
        if self.confine and not self.event.get("sandbox") and not command.startswith(MARK):
            return self.deny(UNCONFINED)
        if re.search(CHANGES_ROOTS, command):
            return {"permission": "ask", "user_message": "This command widens where agents may write."}
        return {}

    def identity(self) -> str:
        return str(self.event["conversation_id"])

    def directory(self) -> str:
        return str((self.event.get("workspace_roots") or [self.event["cwd"]])[0])

    def written_paths(self) -> list[str]:
        given = self.event["tool_input"]
        return [given.get("file_path") or given["path"]]

    def is_host_scratch(self, real_path: str) -> bool:
        return is_within(real_path, os.path.realpath(os.path.expanduser("~/.cursor/plans")))

    def follow_roots(self) -> str:
        from bearings.workspace.paths import quoted

        opened = {os.path.realpath(path) for path in self.event.get("workspace_roots", ())}
        absent = [quoted(root.path) for root in self.shared_writable() if root.path not in opened]
        step = f"For Cursor to write there as in the main root, use File, Add Folder to Workspace: {', '.join(absent)}."
        return step if absent else ""

    def sandbox_setting(self) -> bool:
        from bearings.hosts.documents.lookup import setting

        folders = (os.path.join(self.directory(), ".cursor"), os.path.expanduser("~/.cursor"))
        policy = setting([os.path.join(folder, "sandbox.json") for folder in folders])
        return isinstance(policy, dict) and policy.get("type") != "insecure_none"

    def confined_shell(self) -> Reply:
        from bearings.hosts.shell import confined_command, users_shell

        if self.has_own_sandbox():
            return {}
        given = self.event["tool_input"]
        command = confined_command(self.workspace, given["command"], users_shell(), keeps_directory=True)
        return {"updated_input": given | {"command": command}}

    def context(self, text: str, for_user: str) -> Reply:
        return {"additional_context": text}

    def was_held(self) -> bool:
        return bool(self.event.get("loop_count")) or self.event.get("status", "completed") != "completed"

    def hold(self, reason: str) -> Reply:
        return {"followup_message": reason}

    def deny(self, reason: str) -> Reply:
        return {"permission": "deny", "user_message": reason, "agent_message": reason}
