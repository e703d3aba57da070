"""Deno's own server, for projects whose globals and imports TypeScript's would take for errors."""

import os

from bearings.diagnostics.drivers.base import Findings
from bearings.diagnostics.drivers.generic import GenericDriver
from bearings.diagnostics.drivers.typescript import as_tsc_prints
from bearings.diagnostics.records import Diagnostic

_NOT_INSTALLED = ("not-installed-npm", "not-installed-jsr", "no-cache", "no-cache-npm", "no-cache-jsr")
_CACHES = ("~/.cache/deno", "~/Library/Caches/deno")


class DenoDriver(GenericDriver):
    sees_unsaved_imports = True

    def configure(self) -> None:
        self.setup = ", ".join(map(self.launcher.workspace.shown, self.configuration_files()))

    def variables(self) -> dict[str, str]:
        cache = _cache_folder()
        return {"DENO_NO_UPDATE_CHECK": "1", "NO_COLOR": "1", **({"DENO_DIR": cache} if cache else {})}

    def readable(self) -> list[str]:
        """Its downloads, without the local storage that programs keep beside them."""
        cache = _cache_folder()
        return [os.path.join(cache, name) for name in ("npm", "remote", "deps")] if cache else []

    def diagnose(self, texts: dict[str, str]) -> Findings:
        findings = super().diagnose(texts)
        return {path: found if isinstance(found, str) else as_tsc_prints(found) for path, found in findings.items()}

    def notes(self, path: str, found: list[Diagnostic]) -> list[str]:
        notes = super().notes(path, found)
        if any(each.code in _NOT_INSTALLED for each in found):
            notes.append(f"Dependencies are not downloaded. Run `deno install` in {self.project.folder}.")
        return notes


def _cache_folder() -> str | None:
    """Where the user's Deno has put what it downloaded."""
    under_xdg = os.environ.get("XDG_CACHE_HOME") and os.path.join(os.environ["XDG_CACHE_HOME"], "deno")
    folders = (os.environ.get("DENO_DIR"), under_xdg, *map(os.path.expanduser, _CACHES))
    return next((folder for folder in folders if folder and os.path.isdir(folder)), None)
