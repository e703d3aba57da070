"""clangd, which only pushes.

When the headers under a file have changed, it publishes twice for one version, and the first list is wrong. A freshly
opened document gets one list, the right one. So a document stays open only while its headers cannot have changed.
"""

import contextlib
import os
import re
from collections.abc import Iterator
from typing import Any

import msgspec

from bearings.diagnostics import projects, source
from bearings.diagnostics.drivers import wire
from bearings.diagnostics.drivers.base import Driver, Findings
from bearings.diagnostics.failures import CannotCheckError
from bearings.diagnostics.guide import GraphView
from bearings.diagnostics.records import Diagnostic, Position
from bearings.diagnostics.servers import C_HEADERS, may_include
from bearings.diagnostics.settings import extension_of
from bearings.diagnostics.source import Text
from bearings.errors import BearingsError

# The comments and directives that open a file, which clangd compiles once and reuses.
_PREAMBLE = re.compile(r"(?:\s++|/\*.*?\*/|(?://|\#)(?:\\\n|/\*.*?\*/|[^\n])*+)*+", re.DOTALL)

# No cut after 20 errors, no advice that a compiler would not give, and no work that only completion needs.
_CONFIGURATION = """\
CompileFlags: {Add: [-ferror-limit=0]}
Diagnostics: {UnusedIncludes: None}
Index: {StandardLibrary: false}
"""


class _Entry(msgspec.Struct):
    directory: str
    file: str


class ClangdDriver(Driver):
    max_open = 8  # Each holds a compiled preamble, of up to hundreds of megabytes.
    slow = True

    def configure(self) -> None:
        self._suspect: set[str] = set()
        self._commands: dict[str, list[str]] = {}
        self._compiled: set[str] | None = None
        self._database = projects.compile_database(self.project.folder)
        self._broken = ""
        if self._database and self._database.endswith(".json"):
            try:
                self._compiled = _compiled_files(self._database)
            except (OSError, ValueError, msgspec.DecodeError) as error:
                self._broken = f"{self._database} cannot be used ({error})"
                self._database = None
        self.setup = self.launcher.workspace.shown(self._database) if self._database else "guessed flags"

    def arguments(self) -> list[str]:
        folder = os.path.dirname(self._database) if self._database else self.launcher.folder("no-database")
        return [f"--compile-commands-dir={folder}"]

    def variables(self) -> dict[str, str]:
        home = os.environ.get("XDG_CONFIG_HOME") or os.path.expanduser("~/.config")
        users = ""
        with contextlib.suppress(CannotCheckError):
            users = "---\n" + source.read(os.path.join(home, "clangd", "config.yaml"))
        with open(os.path.join(self.launcher.folder("config", "clangd"), "config.yaml"), "w", encoding="utf-8") as file:
            file.write(_CONFIGURATION + users)
        return {"XDG_CONFIG_HOME": self.launcher.folder("config")}

    def notes(self, path: str, found: list[Diagnostic]) -> list[str]:
        notes = []
        if not self._database:
            notes.append(
                f"{self._broken or 'No compile_commands.json was found'}, so the compiler flags are guessed and errors "
                "may be false. CMake writes one with -DCMAKE_EXPORT_COMPILE_COMMANDS=ON."
            )
        elif self._compiled is not None and path not in self._compiled and extension_of(path) not in C_HEADERS:
            notes.append(f"The compiler flags of files that {self.setup} does not list are guessed from similar files.")
        if any(each.code == "fatal_too_many_errors" for each in found):
            notes.append("clangd stopped at its limit of errors for one file, so there are more.")
        if any(each.code == "pp_file_not_found" for each in found):
            notes.append("After an include that is not found, clangd may both invent errors and miss them.")
        return notes

    def must_restart(self, changes: dict[str, Text]) -> bool:
        return False

    def absorb(self, changes: dict[str, Text]) -> None:
        self._close_includers(list(changes))
        for path, opened in list(self.documents.items()):
            if path in self._suspect or not _same_preamble(opened.text, self.text_of(path)):
                self.hide(path)
        self.show_current(list(self.documents))

    def is_included(self, path: str, by: list[str]) -> bool:
        return any(may_include(self.text_of(other), path) for other in by if other != path)

    def distrust(self, paths: list[str]) -> None:
        for path in paths:
            self.hide(path)

    def diagnose(self, texts: dict[str, str]) -> Findings:
        for path, text in texts.items():
            self._prepare(path, text)
        self.connection.wait_until(lambda: all(map(self._is_final, texts)))
        findings: Findings = {}
        for path, text in texts.items():
            found = wire.diagnostics(path, text, self.published[path][1], "clang")
            findings[path] = [_without_offer(each) for each in found]
        return findings

    def hover(self, path: str, text: str, position: Position) -> str:
        self.diagnose({path: text})
        return super().hover(path, text, position)

    @contextlib.contextmanager
    def pretending(self, texts: dict[str, str]) -> Iterator[None]:
        self._close_includers(list(texts))
        for path, text in texts.items():
            self._prepare(path, text)
        if len(texts) > 1:
            self._suspect.update(texts)  # One may have been compiled before another that it includes was opened.
        yield
        self._close_includers(list(texts))
        for path in texts:
            if path in self._suspect or not _same_preamble(texts[path], self.text_of(path)):
                self.hide(path)
        self.show_current(list(self.documents))

    def hide(self, path: str) -> None:
        self._suspect.discard(path)
        super().hide(path)

    def report(self, events: list[tuple[str, int]]) -> None:
        """clangd ignores these."""

    def _is_final(self, path: str) -> bool:
        return self.published.get(path, (None,))[0] == self.documents[path].version

    def _prepare(self, path: str, text: str) -> None:
        opened = self.documents.get(path)
        if opened and (path in self._suspect or not _same_preamble(opened.text, text)):
            self.hide(path)
        if path not in self.documents and not self._database:
            self._guess_command(path)
        self.show(path, text)

    def _close_includers(self, changed: list[str]) -> None:
        for path, opened in list(self.documents.items()):
            if any(may_include(opened.text, other) for other in changed if other != path):
                self.hide(path)

    def _guess_command(self, path: str) -> None:
        try:
            graph = self.guide.graph(None)
        except BearingsError as error:
            raise CannotCheckError(f"there is no compile database, nor a graph to guess flags from: {error}") from error
        dialect = ["clang", "-xc"] if _is_plain_c(path, graph) else ["clang++", "-xc++", "-std=gnu++20"]
        if extension_of(path) in C_HEADERS:
            dialect[1] += "-header"
        command = [*dialect, "-ferror-limit=0", *(f"-I{folder}" for folder in graph.include_folders()), path]
        if self._commands.get(path) != command:
            self._commands[path] = command
            change: dict[str, Any] = {path: {"workingDirectory": self.project.folder, "compilationCommand": command}}
            self.connection.notify(
                "workspace/didChangeConfiguration", {"settings": {"compilationDatabaseChanges": change}}
            )


def _compiled_files(database: str) -> set[str]:
    with open(database, encoding="utf-8-sig") as file:
        entries = msgspec.json.decode(file.read(), type=list[_Entry])
    if not entries:
        raise ValueError("it is empty")
    paths = [os.path.split(os.path.join(entry.directory, entry.file)) for entry in entries]
    real = {folder: os.path.realpath(folder) for folder in {folder for folder, _ in paths}}
    return {os.path.join(real[folder], name) for folder, name in paths}


def _is_plain_c(path: str, graph: GraphView) -> bool:
    if extension_of(path) != ".h":
        return extension_of(path) == ".c"
    if os.path.exists(path[:-1] + "c"):
        return True
    sources = graph.source_files()
    in_c = sum(source.endswith(".c") for source in sources)
    return in_c > sum(source.endswith((".cc", ".cpp", ".cxx", ".hpp")) for source in sources)


def _same_preamble(one: str, other: Text) -> bool:
    return isinstance(other, str) and _preamble(one) == _preamble(other)


def _preamble(text: str) -> str:
    opening = _PREAMBLE.match(text)
    assert opening
    return opening[0]


def _without_offer(found: Diagnostic) -> Diagnostic:
    """Whether a fix is offered can change from one build to the next, and no agent can take it."""
    return msgspec.structs.replace(found, message=re.sub(r" \(fix(?:es)? available\)", "", found.message))
