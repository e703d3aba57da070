"""Gemini CLI's events."""

from __future__ import annotations

import os

from bearings.hosts.events import HostHooks
from bearings.hosts.gemini.events import HANDLERS, SHELL_TOOLS, WRITE_TOOLS
from bearings.workspace.model import is_within

TYPE_CHECKING = False
if TYPE_CHECKING:
    from bearings.hosts.events import Reply

# Gemini CLI would turn `vector<int>` into `vector&lt;int&gt;`.
_LOOK_ALIKES = str.maketrans("<>", "‹›")


class Hooks(HostHooks):
    host = "gemini"
    handlers = HANDLERS
    write_tools = WRITE_TOOLS
    shell_tools = SHELL_TOOLS

    def prompt(self) -> Reply:
        typed = self.event.get("prompt", "")
        if typed.startswith("<hook_context>"):  # A headless run puts the start's context first.
            typed = typed.partition("</hook_context>")[2]
        command, _, argument = typed.strip().partition(" ")
        if command != "/adddir" or "\n" in argument:
            return super().prompt()
        reply = self.answer_adddir(argument)
        return reply | {"reason": f"{reply['reason']} {self.follow_roots()}".strip()}

    def original_text(self) -> object:
        display = self.event.get("tool_response", {}).get("returnDisplay")
        return display.get("originalContent") if isinstance(display, dict) else None

    def is_batched(self) -> bool:
        """No event ends a batch, so its last file tool tells the delta of all."""
        from bearings.hosts.transcript import latest_records

        def call_of(arguments: dict[str, object]) -> dict[str, object]:
            return arguments | {"file_path": self.absolute(str(arguments.get("file_path")))}

        reply = next(latest_records(self.event.get("transcript_path"), b'"toolCalls"'), {})
        writes = [call_of(call["args"]) for call in reply.get("toolCalls", ()) if call["name"] in self.write_tools]
        own = call_of(self.event["tool_input"])
        return own in writes[:-1] and own != writes[-1]

    def is_host_scratch(self, real_path: str) -> bool:
        from bearings.hosts.gemini.places import user_folder

        scratch = os.path.realpath(os.path.join(user_folder(), "tmp"))
        # Its `bin` holds programs that Gemini CLI runs unconfined.
        return is_within(real_path, scratch) and not is_within(real_path, os.path.join(scratch, "bin"))

    def follow_roots(self) -> str:
        """Gemini CLI reads its directories only as it starts, and refuses other paths before any hook is asked."""
        from bearings.hosts.documents.lookup import setting
        from bearings.hosts.gemini.places import settings_files
        from bearings.hosts.gemini.wiring import Wiring
        from bearings.workspace.paths import quoted

        if self.conversation.noted("included") is None:
            lists = [setting([path], "context", "includeDirectories") for path in settings_files(self.directory())]
            self.conversation.note("included", [path for paths in lists if isinstance(paths, list) for path in paths])
        kept = Wiring().follow_roots(self.workspace)
        included = self.conversation.noted("included")
        absent = [quoted(root.path) for root in self.workspace.dirs if not root.missing and root.path not in included]
        if not absent:
            return ""
        lasting = "" if kept else " `bearings install --host gemini --scope project` makes that last."
        return f"For Gemini CLI's file tools to reach them, type /directory add with {', '.join(absent)}.{lasting}"

    def sandbox_setting(self) -> bool:
        from bearings.hosts.documents.lookup import setting
        from bearings.hosts.gemini.places import settings_files

        in_container = bool(os.environ.get("SANDBOX"))
        return in_container or setting(settings_files(self.directory()), "security", "toolSandboxing") is True

    def confined_shell(self) -> Reply:
        from bearings.hosts.shell import confined_command

        if self.has_own_sandbox():
            return {}
        # Each command gets a new shell, so there is no directory to keep.
        command = confined_command(self.workspace, self.event["tool_input"]["command"], "bash", keeps_directory=False)
        return self.specific(tool_input={"command": command})

    def context(self, text: str, for_user: str) -> Reply:
        return super().context(text.replace("->", "→").translate(_LOOK_ALIKES), for_user)

    def hold(self, reason: str) -> Reply:
        return self.deny(reason)

    def deny(self, reason: str) -> Reply:
        return {"decision": "deny", "reason": reason}
