"""pyright, basedpyright and ty, each pointed at the project's own virtual environment."""

import contextlib
import os
import re
from typing import Any

from bearings.diagnostics import discovery, projects, source
from bearings.diagnostics.drivers.base import Driver, Findings
from bearings.diagnostics.failures import CannotCheckError
from bearings.diagnostics.records import Diagnostic
from bearings.diagnostics.servers import UNRESOLVED_IMPORT
from bearings.diagnostics.source import NoText, Text
from bearings.workspace.model import is_within

_MAY_IGNORE = {
    "pyrightconfig.json": r'"(ignore|extends)"',
    "pyproject.toml": r"pyright\](?:(?!\n\[)[\s\S])*\n\s*(ignore|extends)\s*=|pyright\.(ignore|extends)",
}


class _PythonDriver(Driver):
    environment: str | None = None
    interpreter: str | None = None

    def configure(self) -> None:
        self._is_excluded: dict[str, bool] = {}
        self._may_exclude = self.may_exclude()
        self._shared = projects.shared_import_folders(self.project, self.launcher.workspace)
        self.environment = projects.virtual_environment(self.project)
        if self.environment:
            self.interpreter = os.path.join(self.environment, "bin", "python")
            self.setup = f"environment {self.launcher.workspace.shown(self.environment)}"
        else:
            self.interpreter = discovery.find("python3", self.launcher.workspace)
            self.setup = f"no virtual environment in the project; interpreter {self.interpreter or 'not found'}"

    def may_exclude(self) -> bool:
        return True

    def diagnose(self, texts: dict[str, str]) -> Findings:
        findings = super().diagnose(texts)
        # A file that the configuration excludes gets an empty list too. A syntax error tells the two apart.
        doubtful = [
            path for path in texts if self._may_exclude and not findings[path] and path not in self._is_excluded
        ]
        self._is_excluded |= {path: not found for path, found in super().diagnose(dict.fromkeys(doubtful, ")")).items()}
        for path in doubtful:
            self.show(path, texts[path])
        excluded = f"the configuration of {self.server.name} excludes it"
        return findings | {path: excluded for path in texts if self._is_excluded.get(path)}

    def notes(self, path: str, found: list[Diagnostic]) -> list[str]:
        if not any(each.code in UNRESOLVED_IMPORT for each in found):
            return []
        return [f"Imports were looked up for the project {self.project.folder} ({self.setup})."]

    def must_restart(self, changes: dict[str, Text]) -> bool:
        # Outside its project, a server treats a new or deleted module as an installation, and waits for that to end.
        return super().must_restart(changes) or any(
            before is NoText.ABSENT or not os.path.exists(path)
            for path, before in changes.items()
            if not is_within(path, self.project.folder)
        )


class PyrightDriver(_PythonDriver):
    def may_exclude(self) -> bool:
        """Only `ignore` silences an open file, and trying each one would double the time of a first check."""
        for level in projects.ancestors(self.project.folder):
            for name, pattern in _MAY_IGNORE.items():
                with contextlib.suppress(CannotCheckError):
                    if re.search(pattern, source.read(os.path.join(level, name))):
                        return True
        return False

    def runs_project_code(self) -> bool:
        return self.environment is not None  # It asks the interpreter for its search path.

    def settings(self) -> dict[str, Any]:
        analysis = {"autoSearchPaths": True, "diagnosticMode": "openFilesOnly", "extraPaths": self._shared}
        interpreter = {"pythonPath": self.interpreter} if self.interpreter else {}
        # The project's own configuration overrides this mode, which otherwise makes basedpyright as strict as pyright.
        based = {"analysis": {**analysis, "typeCheckingMode": "standard"}}
        return {"python": {**interpreter, "analysis": analysis}, "basedpyright": based}


class TyDriver(_PythonDriver):
    def variables(self) -> dict[str, str]:
        variables = {"VIRTUAL_ENV": self.environment} if self.environment else {}
        if self._shared:
            # ty looks here before it looks in the project, whose own modules must win.
            folders = [*projects.import_folders(self.project.folder), *self._shared, os.environ.get("PYTHONPATH")]
            variables["PYTHONPATH"] = os.pathsep.join(filter(None, folders))
        return variables
