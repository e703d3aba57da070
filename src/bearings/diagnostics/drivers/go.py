"""gopls, whose replies to pulls are final. The go command says first whether the module can be loaded at all."""

import os
import re

from bearings.diagnostics.drivers import commands
from bearings.diagnostics.drivers.base import Driver, Findings
from bearings.diagnostics.failures import CannotCheckError, RequestError
from bearings.diagnostics.launch import Launcher
from bearings.diagnostics.records import Diagnostic
from bearings.languages.go.syntax import constraints

MAX_CAUSE = 400  # Characters.

_PACKAGE_ERRORS = "{{with .Error}}{{.Err}}{{end}}"
_NOT_DOWNLOADED = re.compile(r"disabled by GOPROXY=off|read-only file system|permission denied")
_NOT_TIDY = re.compile(r"missing go\.sum entry|updates to go\.mod needed")
_NOT_LOADED = re.compile(r"no package metadata|no packages")
_CLAUSE = re.compile(r"^package\s+\w+", re.MULTILINE)


class GoplsDriver(Driver):
    follows_pulled_in = False

    def configure(self) -> None:
        if reason := why_unloadable(self.launcher):
            raise CannotCheckError(reason)
        self.setup = self.launcher.workspace.shown(os.path.join(self.project.folder, "go.mod")) if self._module else ""

    def variables(self) -> dict[str, str]:
        return _variables(self.launcher)

    def as_sent(self, path: str, text: str) -> str:
        """A new file's earlier text is empty, which Go refuses, and gopls then reports no type error in its package."""
        current = self.text_of(path)
        clause = _CLAUSE.search(current) if not text and isinstance(current, str) else None
        return clause[0] if clause else text

    def diagnose(self, texts: dict[str, str]) -> Findings:
        for path, text in texts.items():
            self.show(path, text)
        return {path: self._of_file(path, text) for path, text in texts.items()}

    def notes(self, path: str, found: list[Diagnostic]) -> list[str]:
        if any(each.code == "BrokenImport" for each in found):
            return [f"Uses of a failed import are not checked. A new module needs `go get` in {self.project.folder}."]
        return []

    @property
    def _module(self) -> bool:
        return os.path.isfile(os.path.join(self.project.folder, "go.mod"))

    def _of_file(self, path: str, text: str) -> list[Diagnostic] | str:
        try:
            found = super().diagnose({path: text})[path]
        except RequestError as error:
            if not _NOT_LOADED.search(str(error)):
                raise
            constraint = constraints.constraint_of(os.path.basename(path), text.encode(errors="replace"))
            return f"the build leaves it out, as it needs `{constraint}`" if constraint else "it is in no Go package"
        return found


def why_unloadable(launcher: Launcher) -> str | None:
    """The one cause of what would be an error at every import, and its remedy."""
    folder, go = launcher.project.folder, launcher.helper("go")
    if not go:
        return "gopls needs the `go` command, which is not on PATH"
    if not os.path.isfile(os.path.join(folder, "go.mod")):
        return None
    argv = [go, "list", "-e", "-deps", "-test", "-buildvcs=false", "-f", _PACKAGE_ERRORS, "./..."]
    listed = commands.run(launcher, argv, runs_project_code=True, variables=_variables(launcher))
    said = listed.output + listed.complaints
    if _NOT_TIDY.search(said):
        return f"go.mod or go.sum is not up to date. Run `go mod tidy` in {folder}"
    if _NOT_DOWNLOADED.search(said):
        return f"the module's dependencies are not downloaded. Run `go mod download` in {folder}"
    if listed.code:
        return f"the go command cannot load {folder}: {' '.join(listed.complaints.split())[:MAX_CAUSE]}"
    return None


def _variables(launcher: Launcher) -> dict[str, str]:
    return {"GOPROXY": "off", "GOCACHE": launcher.folder("build"), "GOPLSCACHE": launcher.folder("gopls")}
