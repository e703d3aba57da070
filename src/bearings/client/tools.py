"""The tools that agents see, in one table for every front end."""

from __future__ import annotations

RELATIONS = ("callers", "callees", "uses", "members", "hierarchy", "impact", "path")
GRAPH_METHODS = ("explore", "read", "trace", "changes")
"""They take a `connection`, to which a standing note is told once."""

# Some hosts show a model only the first 250 characters, so those must stand alone.
INSTRUCTIONS = (
    "Bearings holds a current code graph of this workspace. To find code or text, call explore_codebase before grep "
    "or reading files. Use trace_symbol for callers, uses and outlines; after edits, lsp_workspace_errors and "
    "trace_changes. Source in replies is current, with line numbers, so there is no need "
    "to read it again. Replies say what was cut, guessed or not checked."
)


class Tool:
    """A tool: `schema` is the JSON Schema of its arguments, which go unchanged to the daemon's `method`."""

    __slots__ = ("description", "method", "name", "read_only", "schema")

    def __init__(
        self,
        name: str,
        method: str | None,
        description: str,
        required: dict[str, dict[str, object]],
        optional: dict[str, dict[str, object]],
    ) -> None:
        self.name = name
        self.method = method
        self.description = description
        self.read_only = method is not None  # The daemon changes nothing of the user's.
        self.schema: dict[str, object] = {
            "type": "object",
            "properties": required | optional,
            "required": list(required),
        }


def _text(description: str, *choices: str) -> dict[str, object]:
    return {"type": "string", "description": description} | ({"enum": list(choices)} if choices else {})


def _number(description: str) -> dict[str, object]:
    return {"type": "integer", "description": description}


def _symbol(description: str) -> dict[str, object]:
    return {"anyOf": [{"type": "integer"}, {"type": "string"}], "description": description}


_FILE = "A path, absolute or relative to the main root."
_OFFSET = _number("Where to continue, as given by a reply that was cut.")

TOOLS = {
    tool.name: tool
    for tool in (
        Tool(
            "explore_codebase",
            "explore",
            "Find code by words, a question, a name, a path, or a whole pasted bug report or traceback. Returns the "
            "best matches with their current line-numbered source and related symbols. In double quotes, finds exact "
            "text in any file, as grep does. Use it first, in place of grep and reading files.",
            {"query": _text('Such as: how are retries scheduled; Cache::Insert; "disk quota exceeded"; a report.')},
            {
                "path": _text("Search only this folder or file."),
                "budget": _number("The most characters to return. The default stays under 10,000."),
            },
        ),
        Tool(
            "read_node",
            "read",
            "Read what you can already name, in place of cat or sed: a whole function or class, the function around "
            "PATH:LINE, the lines PATH:FIRST-LAST, or any text file. Returns current source with line numbers.",
            {"node_id": _symbol("A name, an id, PATH:Name, PATH:LINE, PATH:FIRST-LAST or PATH.")},
            {"offset": _OFFSET},
        ),
        Tool(
            "trace_symbol",
            "trace",
            "Ask about a symbol, file or folder that you can name. Before changing or renaming something: `uses` gives "
            "every line in any file, as grep -w does, but tells namesakes apart. To look around, in place of ls or "
            "find: `members` of a class, a file, a folder (`.` for the project) or a pattern such as *.html.",
            {
                "symbol": _symbol("A name, an id or PATH:Name; for members also a file, folder or pattern."),
                "relation": _text(
                    "callers, callees: calls, with their lines. "
                    "uses: every line of any file that reads, writes, calls, imports or mentions it. "
                    "members: the outline of a class or file, or the map of a folder. "
                    "hierarchy: bases and subclasses. impact: all that depends on it, with the tests to run. "
                    "path: the calls that lead from it to `to`.",
                    *RELATIONS,
                ),
            },
            {
                "to": _symbol("For path: the symbol to reach."),
                "depth": _number("How many steps to follow."),
                "offset": _OFFSET,
            },
        ),
        Tool(
            "trace_changes",
            "changes",
            "After edits, learn what they touch and which tests to run. Returns the symbols that differ from a git "
            "revision, their dependents, the lines that still use a removed name, and the test files to run, with "
            "reasons and the command. It runs nothing.",
            {},
            {
                "base": _text("The revision to compare with. The default is HEAD."),
                "budget": _number("The most characters to return."),
            },
        ),
        Tool(
            "lsp_diagnostics",
            "diagnostics",
            "Get the language server's current diagnostics for one file, or for all files seen so far. Says so if a "
            "file could not be checked.",
            {},
            {
                "file": _text(_FILE),
                "severity": _text("The mildest kind to show.", "error", "warning", "info", "hint"),
            },
        ),
        Tool(
            "lsp_workspace_errors",
            "workspace_errors",
            "List what is broken now, including files that depend on the edited ones, and what was not checked. Use it "
            "after edits, before calling the work done.",
            {},
            {
                "scope": _text(
                    "changed (the default): edited files and their dependents, new errors first. "
                    "new: only the errors that the uncommitted changes brought.",
                    "changed",
                    "new",
                    "all",
                )
            },
        ),
        Tool(
            "lsp_hover",
            "hover",
            "Get the type, signature and documentation of a name in a file. Give `column` or `symbol`.",
            {"file": _text(_FILE), "line": _number("Starts at 1.")},
            {"column": _number("Starts at 1."), "symbol": _text("The name as it is written on that line.")},
        ),
        Tool(
            "add_dir",
            None,
            "Ask the user to add a directory to the workspace. Once approved, it is indexed and checked, and may be "
            "written unless it is read-only.",
            {"path": _text("The directory, absolute or relative to the main root.")},
            {
                "reason": _text("Why it is needed, shown to the user."),
                "read_only": {"type": "boolean", "description": "Ask only to read it."},
            },
        ),
    )
}
