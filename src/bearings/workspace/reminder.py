"""The short text that tells a model which roots it has."""

from __future__ import annotations

from bearings.workspace.model import Root, Workspace
from bearings.workspace.paths import quoted
from bearings.workspace.store import access_name

MISSING_LABEL = "(⚠ directory missing)"
MAX_LISTED_ROOTS = 8  # The text goes into every conversation, so it must stay short.
MAX_LISTED_CHARACTERS = 2000  # Likewise, when the paths are long or full of escapes.


def reminder(workspace: Workspace) -> str | None:
    """None when there is only the main root, which the model knows."""
    if not workspace.dirs:
        return None
    roots = workspace.roots
    listed = fitting([f"- {quoted(root.path)} {labels(workspace, root)}" for root in roots])
    lines = ["Workspace roots (write only inside the writable ones; to get another, call add_dir):", *listed]
    if rest := roots[len(listed) :]:
        counts = {
            "writable": sum(root.writable and not root.missing for root in rest),
            "read-only": sum(not root.writable and not root.missing for root in rest),
            "missing": sum(root.missing for root in rest),
        }
        kinds = ", ".join(f"{count} {kind}" for kind, count in counts.items() if count)
        lines.append(f"- and {len(rest)} more ({kinds}); `bearings dirs list` shows them all")
    return "\n".join(lines)


def labels(workspace: Workspace, root: Root) -> str:
    words = [
        *(["primary"] if root.path == workspace.primary else []),
        *(["main"] if root is workspace.main else []),
        access_name(root.writable),
    ]
    return f"({', '.join(words)})" + (f" {MISSING_LABEL}" if root.missing else "")


def fitting(entries: list[str]) -> list[str]:
    """As many of the first entries as a short message has room for."""
    kept = entries[:MAX_LISTED_ROOTS]
    while sum(map(len, kept)) > MAX_LISTED_CHARACTERS:
        kept.pop()
    return kept
