"""pyright, basedpyright and ty, each pointed at the project's own virtual environment."""

import os
from typing import Any

from bearings.diagnostics import discovery, projects
from bearings.diagnostics.drivers.base import Driver
from bearings.diagnostics.records import Diagnostic
from bearings.diagnostics.source import NoText, Text
from bearings.workspace.model import is_within

UNRESOLVED_IMPORT = ("reportMissingImports", "unresolved-import", "import-not-found")


class _PythonDriver(Driver):
    environment: str | None = None
    interpreter: str | None = None

    def configure(self) -> None:
        self.environment = projects.virtual_environment(self.project)
        if self.environment:
            self.interpreter = os.path.join(self.environment, "bin", "python")
            self.setup = f"environment {self.launcher.workspace.shown(self.environment)}"
        else:
            self.interpreter = discovery.find("python3", self.launcher.workspace)
            self.setup = f"no virtual environment in the project; interpreter {self.interpreter or 'not found'}"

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
    def runs_project_code(self) -> bool:
        return self.environment is not None  # It asks the interpreter for its search path.

    def settings(self) -> dict[str, Any]:
        analysis = {"autoSearchPaths": True, "diagnosticMode": "openFilesOnly"}
        interpreter = {"pythonPath": self.interpreter} if self.interpreter else {}
        # The project's own configuration overrides this mode, which otherwise makes basedpyright as strict as pyright.
        based = {"analysis": {**analysis, "typeCheckingMode": "standard"}}
        return {"python": {**interpreter, "analysis": analysis}, "basedpyright": based}


class TyDriver(_PythonDriver):
    def variables(self) -> dict[str, str]:
        return {"VIRTUAL_ENV": self.environment} if self.environment else {}
