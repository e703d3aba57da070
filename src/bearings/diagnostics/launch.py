"""Starts a server's processes in the sandbox, where they can write nothing but a scratch folder."""

import os
import subprocess

from bearings.diagnostics import discovery
from bearings.diagnostics.discovery import Found
from bearings.diagnostics.failures import CannotCheckError
from bearings.diagnostics.projects import Project
from bearings.platform import processes
from bearings.sandbox.confine import NoSandboxError, confined_argv
from bearings.workspace import settings
from bearings.workspace.model import Workspace


class Launcher:
    def __init__(
        self, found: Found, project: Project, scratch: str, workspace: Workspace, *, unsandboxed: bool
    ) -> None:
        """`unsandboxed` is the user's consent to run project code where no sandbox works."""
        self.found = found
        self.project = project
        self.scratch = scratch
        self.workspace = workspace
        self.confined = True
        self._unsandboxed = unsandboxed

    def apart(self, name: str) -> "Launcher":
        """A launcher whose processes get another scratch folder, which these cannot write."""
        os.makedirs(scratch := f"{self.scratch}-{name}", exist_ok=True)
        return Launcher(self.found, self.project, scratch, self.workspace, unsandboxed=self._unsandboxed)

    def folder(self, *names: str) -> str:
        os.makedirs(path := os.path.join(self.scratch, *names), exist_ok=True)
        return path

    def helper(self, name: str) -> str | None:
        """A program that belongs with the server: the one beside it, if there is one."""
        beside = os.path.join(os.path.dirname(self.found.path), name)
        return beside if os.path.isfile(beside) else discovery.find(name, self.workspace)

    def spawn(
        self, argv: list[str], cwd: str, variables: dict[str, str], *, runs_project_code: bool
    ) -> subprocess.Popen[bytes]:
        """End it with `processes.kill_tree`. It may end with the calling thread, which must outlive it."""
        environment = self._environment() | variables
        try:
            argv = confined_argv(argv, writable=[self.scratch], cwd=cwd, workspace=self.workspace)
        except NoSandboxError as error:
            self.confined = False
            if runs_project_code and not self._unsandboxed:
                raise CannotCheckError(
                    f"{self.found.server.name} runs this project's code, and {error}. To run it all the same, the "
                    f"user can set allow_unsandboxed = true under [diagnostics] in {settings.user_file()}"
                ) from error
        try:
            return processes.start_tree(argv, cwd=cwd, env=environment)
        except OSError as error:
            raise CannotCheckError(f"{argv[0]} cannot be started: {error.strerror}") from error

    def _environment(self) -> dict[str, str]:
        helpers = [os.path.dirname(path) for name in discovery.HELPERS if (path := self.helper(name))]
        inherited = [
            folder
            for folder in os.get_exec_path()
            if os.path.isabs(folder) and not self.workspace.root_of(os.path.realpath(folder))
        ]
        beside = os.path.dirname(self.found.path)
        first = [beside] if beside in helpers else []
        return {
            # Which environment is active depends on who started the daemon, not on the project.
            **{name: value for name, value in os.environ.items() if name not in ("VIRTUAL_ENV", "CONDA_PREFIX")},
            "PATH": os.pathsep.join(dict.fromkeys([*first, *inherited, *helpers])),
            "TMPDIR": self.folder("tmp"),
            "XDG_CACHE_HOME": self.folder("cache"),
            "PYTHONDONTWRITEBYTECODE": "1",
        }
