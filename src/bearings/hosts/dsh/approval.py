"""`add_dir` through dsh's approval dialog. The plugin puts each question to the user and brings the answers."""

from typing import Any

from bearings.errors import InputError
from bearings.workspace import pending, sensitive, store
from bearings.workspace.locate import checked_root
from bearings.workspace.model import Workspace
from bearings.workspace.paths import dirs_command, quoted, spelled_out


def next_step(workspace: Workspace, wish: dict[str, Any], asked: str | None, answers: list[str]) -> dict[str, Any]:
    """Either a `question`, with the real path that it is `asked` about, or the tool's result."""
    path, reason, read_only = wish.get("path"), wish.get("reason") or "", wish.get("read_only") or False
    if not (isinstance(path, str) and isinstance(reason, str) and isinstance(read_only, bool)):
        raise InputError("path and reason must be strings, and read_only true or false")
    main_root = workspace.main.path
    real = asked or checked_root(spelled_out(path, main_root))
    warning = sensitive.warning(real)

    if not answers:
        if settled := store.why_no_change(main_root, real, writable=not read_only):
            return _result(real, "unchanged", settled)
        if read_only and workspace.root_of(real):
            return _result(
                real, "unchanged", f"{quoted(real)} is in the workspace; only the user can change its access."
            )
        request = pending.request(main_root, real, writable=not read_only, reason=reason)
        why = f" The agent's reason: {quoted(request.reason)}" if reason else ""
        access = "read, but not write," if read_only else "read and WRITE"
        return {"asked": real, "question": f"Let agents {access} {quoted(real)}, until you remove it?{why}"}
    if answers[-1] == "rejected":
        pending.discard(main_root, real)
        return _result(real, "declined", f"Not added: the user declined to share {quoted(real)}. Do not ask again.")
    if answers[-1] != "allowed-once":
        command = dirs_command(main_root, "approve", real)
        text = f"Not added yet: the request is pending. Ask the user to run this in their own terminal:\n{command}"
        return _result(real, "pending", text)
    if warning and len(answers) == 1:
        return {"asked": real, "question": f"{warning} Share it all the same?"}
    return _result(real, "added", pending.grant(main_root, real, writable=not read_only, confirmed=len(answers) > 1))


def _result(path: str, outcome: str, text: str) -> dict[str, Any]:
    return {"text": text, "data": {"path": path, "outcome": outcome}}
