"""Codex CLI's events."""

from __future__ import annotations

import os

from bearings.client import quick_json
from bearings.hosts.events import HostHooks

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from bearings.hosts.events import Reply

HANDLERS = {
    "SessionStart": "start",
    "UserPromptSubmit": "prompt",
    "PreToolUse": "before_tool",
    "PermissionRequest": "permission",
    "PostToolUse": "after_tool",
}
PATCH_HEADERS = ("*** Add File:", "*** Update File:", "*** Delete File:", "*** Move to:")
GUARDED_FOLDERS = (".git", ".agents", ".codex", ".aws")  # Codex keeps these read-only in the main root too.
NO_SANDBOX = "Codex's sandbox is switched off, so its shell commands are not confined to the workspace's roots."


class Hooks(HostHooks):
    host = "codex"
    handlers = HANDLERS
    write_tools = ("apply_patch",)
    shell_tools = ("Bash",)

    def permission(self) -> Reply:
        """Approve a patch to shared directories if Codex would have applied it unasked in the main root."""
        paths = self.paths()
        shared = [path for path in paths if self.is_shared_and_writable(path)]
        if not shared or any(
            name in GUARDED_FOLDERS for path in paths for name in os.path.realpath(path).split(os.sep)
        ):
            return {}
        from bearings.workspace.fence import check_write

        if any(check_write(self.workspace, path) for path in paths):
            return {}
        turn = self._turn()
        writes_freely = turn.get("sandbox_policy", {}).get("type") == "workspace-write"
        if not writes_freely or turn.get("approval_policy") == "untrusted":
            return {}
        return self.specific(decision={"behavior": "allow"})

    def written_paths(self) -> list[str]:
        # Codex trims a line before it looks for a header, so an indented one may count too.
        lines = (line.strip() for line in self.event["tool_input"]["command"].split("\n"))
        return [line.partition(":")[2].strip() for line in lines if line.startswith(PATCH_HEADERS)]

    def follow_roots(self) -> str:
        """Codex reads `writable_roots` only as it starts, and only from the settings of a trusted project."""
        from bearings.hosts.codex.wiring import Wiring, loaded_writable_roots
        from bearings.workspace.paths import shell_word

        if self.conversation.noted("writable") is None:
            self.conversation.note("writable", loaded_writable_roots(self.workspace.main.path))
        Wiring().follow_roots(self.workspace)
        writable = self.conversation.noted("writable")
        steps = []
        if absent := [root.path for root in self.shared_writable() if root.path not in writable]:
            options = " ".join(f"--add-dir {shell_word(path)}" for path in absent)
            steps.append(
                f"Patches can write to the shared directories now. Shell commands can after `codex resume {options}`."
            )
        if self.confine and set(writable).difference(loaded_writable_roots(self.workspace.main.path)):
            steps.append(
                "Until Codex is restarted, its shell commands can still write to a directory that was removed."
            )
        return " ".join(steps)

    def confined_shell(self) -> Reply:
        """Codex has its own sandbox. A rewritten command would also hide from its rules, so it is left as it is."""
        switched_off = self._turn().get("sandbox_policy", {}).get("type") == "danger-full-access"
        warn = self.conversation.is_news("no sandbox", switched_off or None) and switched_off
        return {"systemMessage": NO_SANDBOX} if warn else {}

    def _turn(self) -> dict[str, Any]:
        """This turn's sandbox and approval settings. Events lack them, but the transcript has them."""
        import mmap

        try:
            with (
                open(self.event.get("transcript_path") or "", "rb") as file,
                mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as text,
            ):
                end = len(text)
                while (found := text.rfind(b'"turn_context"', 0, end)) >= 0:
                    end = text.rfind(b"\n", 0, found) + 1
                    text.seek(end)
                    if (line := quick_json.loads(text.readline().decode())).get("type") == "turn_context":
                        return dict(line["payload"])
        except (OSError, ValueError):
            pass
        return {}
