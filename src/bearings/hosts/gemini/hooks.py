"""Gemini CLI's events."""

from __future__ import annotations

import os

from bearings.hosts.events import HostHooks, without_angle_brackets
from bearings.hosts.gemini.events import HANDLERS, SHELL_TOOLS, WRITE_TOOLS
from bearings.workspace.model import is_within

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from bearings.hosts.events import Reply


class Hooks(HostHooks):
    host = "gemini"
    handlers = HANDLERS
    write_tools = WRITE_TOOLS
    shell_tools = SHELL_TOOLS

    def prompt(self) -> Reply:
        typed = self.event.get("prompt", "")
        if typed.startswith("<hook_context>"):  # A headless run puts the start's context first.
            typed = typed.partition("</hook_context>")[2]
        return self.answer_typed_adddir(typed) or super().prompt()

    def original_text(self) -> object:
        display = self.event.get("tool_response", {}).get("returnDisplay")
        return display.get("originalContent") if isinstance(display, dict) else None

    def is_batched(self) -> bool:
        """No event ends a batch, so its last file tool tells the delta of all."""
        from bearings.hosts.transcript import latest_records

        reply = next(latest_records(self.event.get("transcript_path"), b'"toolCalls"'), {})
        return self.precedes_a_write(reply.get("toolCalls", []))

    def is_host_scratch(self, real_path: str) -> bool:
        from bearings.hosts.gemini.places import user_folder

        scratch = os.path.realpath(os.path.join(user_folder(), "tmp"))
        # Its `bin` holds programs that Gemini CLI runs unconfined.
        return is_within(real_path, scratch) and not is_within(real_path, os.path.join(scratch, "bin"))

    def follow_roots(self) -> str:
        """Gemini CLI refuses other paths before any hook is asked."""
        from bearings.hosts.gemini.kin import step_to_include
        from bearings.hosts.gemini.wiring import Wiring

        return step_to_include(Wiring(), self.conversation, self.directory(), "reach them")

    def sandbox_setting(self) -> bool:
        from bearings.hosts.documents.lookup import setting
        from bearings.hosts.gemini.places import settings_files

        in_container = bool(os.environ.get("SANDBOX"))
        return in_container or setting(settings_files(self.directory()), "security", "toolSandboxing") is True

    def confined_shell(self) -> Reply:
        # Each command gets a new shell, so there is no directory to keep.
        return {} if self.has_own_sandbox() else self.run_confined("bash", keeps_directory=False)

    def rewrite(self, arguments: dict[str, Any]) -> Reply:
        return self.specific(tool_input=arguments)

    def context(self, text: str, for_user: str) -> Reply:
        return super().context(without_angle_brackets(text), for_user)

    def hold(self, reason: str) -> Reply:
        return self.deny(reason)

    def deny(self, reason: str) -> Reply:
        return {"decision": "deny", "reason": reason}
