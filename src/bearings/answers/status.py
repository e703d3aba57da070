"""The index's state in words."""

from bearings.answers.plurals import counted
from bearings.index.status import FileProblem, IndexStatus

MAX_NAMED = 10


def index_status_text(status: IndexStatus) -> str:
    if status.state == "failed":
        lines = [f"Index: failed. {status.error}"]
    elif status.state == "indexing":
        lines = [f"Index: being built ({status.progress or 'starting'})"]
    else:
        sizes = counted(status.files, "file"), counted(status.symbols, "symbol"), counted(status.edges, "edge")
        lines = [f"Index: {', '.join(sizes)}"]
    if status.languages:
        lines.append("Languages: " + ", ".join(f"{name} {count:,}" for name, count in status.languages.items()))
    if status.other_files or status.secret_files:
        withheld = f", and {status.secret_files:,} withheld as secret" if status.secret_files else ""
        lines.append(f"Other files: {status.other_files:,} of scripts, data and prose{withheld}")
    if len(status.roots) > 1:
        for root in status.roots:
            lines.append(
                f"Root: {root.path} ({'⚠ directory missing' if root.missing else counted(root.files, 'file')})"
            )
    lines.append(f"Watcher: {status.watcher}")
    lines += _problems("Skipped", status.skipped, status.total_skipped)
    lines += _problems("Partly parsed", status.partly_parsed, status.total_partly_parsed)
    if status.state == "ready" and not status.files:
        lines.append("No source file was indexed.")
    return "\n".join(lines + status.notes)


def _problems(title: str, problems: list[FileProblem], total: int) -> list[str]:
    lines = [f"{title}: {total:,}", *(f"  {problem.path}: {problem.reason}" for problem in problems[:MAX_NAMED])]
    return [*lines, f"  and {total - MAX_NAMED:,} more (--json names more)"] if total > MAX_NAMED else lines
