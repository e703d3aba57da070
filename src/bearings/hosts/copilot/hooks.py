"""Copilot's events. The CLI takes flat replies, and VS Code those of Claude Code."""

from __future__ import annotations

import os

from bearings.errors import InputError
from bearings.hosts.copilot import events
from bearings.hosts.events import WIDENS, HostHooks
from bearings.workspace.model import is_within

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from bearings.hosts.events import Reply

NO_TERMINAL = "Denied: Bearings confines this agent, and cannot confine this tool. Run the command with the shell tool."


class Hooks(HostHooks):
    host = "copilot"
    handlers = events.HANDLERS
    write_tools = (*events.CLI_WRITE_TOOLS, *events.EDITOR_WRITE_TOOLS)
    shell_tools = (*events.CLI_SHELL_TOOLS, *events.EDITOR_SHELL_TOOLS)
    our_tools = events.OUR_TOOLS

    def __init__(self, event: dict[str, Any], confine: bool) -> None:
        super().__init__(events.in_one_spelling(event), confine)
        is_named = "hook_event_name" in event or "hookEventName" in event
        self._in_editor = is_named and "COPILOT_CLI" not in os.environ

    def before_tool(self) -> Reply:
        if self.confine and self.tool in events.TERMINAL_TOOLS:
            return self.deny(NO_TERMINAL)
        reply = super().before_tool()
        if not reply and self.tool in self.write_tools:
            self.conversation.update("batch", self._joined)
        return reply

    def is_batched(self) -> bool:
        """No event ends a batch, so the file tool that finishes last tells the delta of all."""
        if self.tool not in self.write_tools:
            return False
        return bool(self.conversation.update("batch", self._left)["calls"])

    def repeat_mark(self) -> object:
        return self.event.get("timestamp")

    def widening(self, reply: Reply) -> Reply:
        question = self.specific(permissionDecision="ask", permissionDecisionReason=WIDENS)
        if not self._in_editor:
            return reply | question
        return {"hookSpecificOutput": reply.get("hookSpecificOutput", {}) | question["hookSpecificOutput"]}

    def identity(self) -> str:
        return str(self.event.get("session_id") or self.directory())

    def directory(self) -> str:
        return str(self.event.get("cwd") or os.getcwd())  # VS Code gives none to a hook that has none set.

    def written_paths(self) -> list[str]:
        given = self.event["tool_input"]
        if given.get("command") == "view":
            return []
        paths = list(given.get("files", ()))
        for edit in (given, *given.get("replacements", ())):
            paths += [edit[key] for key in ("path", "file_path", "filePath", "dirPath") if key in edit]
        if patch := given.get("input") or given.get("patch"):
            paths += self.patched_paths(patch)
        if not paths and self.confine:
            raise InputError(f"the call of {self.tool} names no file")
        return paths

    def leaves_command_running(self) -> bool:
        given = self.event["tool_input"]
        is_asked = given.get("mode") == "async" or given.get("detach") or given.get("isBackground")
        return bool(is_asked) or "still running" in str(self.event.get("tool_result")) or self.detaches()

    def is_host_scratch(self, real_path: str) -> bool:
        from bearings.hosts.copilot.places import user_folder

        own = os.path.join(os.path.realpath(user_folder()), "session-state", os.path.basename(self.identity()))
        return real_path == os.path.join(own, "plan.md") or is_within(real_path, os.path.join(own, "files"))

    def follow_roots(self) -> str:
        """The CLI reads a project's allowed directories only as it starts."""
        from bearings.hosts.copilot.wiring import Wiring, allowed_directories
        from bearings.workspace.paths import quoted

        if self.conversation.noted("allowed") is None:
            self.conversation.note("allowed", [] if self._in_editor else allowed_directories(self.workspace.main.path))
        Wiring().follow_roots(self.workspace)
        allowed = self.conversation.noted("allowed")
        absent = ", ".join(quoted(root.path) for root in self.shared_writable() if root.path not in allowed)
        step = "use File, Add Folder to Workspace" if self._in_editor else "type /add-dir"
        return absent and f"For Copilot to write there as in the main root, {step} with {absent}."

    def confined_shell(self) -> Reply:
        from bearings.hosts.shell import users_shell

        return self.run_confined(users_shell() if self._in_editor else "bash", keeps_directory=self._in_editor)

    def rewrite(self, arguments: dict[str, Any]) -> Reply:
        return super().rewrite(arguments) if self._in_editor else {"modifiedArgs": arguments}

    def hold(self, reason: str) -> Reply:
        return self.specific(decision="block", reason=reason)

    def specific(self, **fields: object) -> Reply:
        return super().specific(**fields) if self._in_editor else fields

    def _joined(self, batch: dict[str, Any] | None) -> dict[str, Any]:
        """The calls of one reply of the model are announced with one time."""
        time = self.event.get("timestamp")
        others = batch["calls"] if batch and time and batch["time"] == time else []
        return {"time": time, "calls": sorted({*others, self.call_key()})}

    def _left(self, batch: dict[str, Any] | None) -> dict[str, Any]:
        if not batch or self.call_key() not in batch["calls"]:
            return {"time": None, "calls": []}
        return batch | {"calls": [call for call in batch["calls"] if call != self.call_key()]}
