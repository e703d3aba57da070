"""Rust. The compiler's word is final where it got through a file; rust-analyzer's stands in where it did not."""

import contextlib
import os
from collections.abc import Iterator
from typing import Any

from bearings.diagnostics.drivers.base import MAX_SHOWN_CHANGES, Driver, Findings
from bearings.diagnostics.drivers.cargo import Cargo, Verdict, cargo_variables
from bearings.diagnostics.failures import CannotCheckError
from bearings.diagnostics.records import Diagnostic, Position
from bearings.diagnostics.source import Text
from bearings.workspace.model import is_within


class RustDriver(Driver):
    _cargo: Cargo | None = None
    _quiescent = False

    @property
    def cargo(self) -> Cargo:
        assert self._cargo
        return self._cargo

    def configure(self) -> None:
        manifest = os.path.join(self.project.folder, "Cargo.toml")
        if not os.path.isfile(manifest):
            raise CannotCheckError("there is no Cargo.toml in its folder or above it")
        self.setup = self.launcher.workspace.shown(manifest)
        self._cargo = Cargo(self.launcher.apart("cargo"))
        self._verdict: Verdict | None = None
        self._pretended: dict[str, str] = {}
        self._held_back: dict[str, Text] = {}

    def close(self) -> None:
        if self._cargo:
            self._cargo.close()
        super().close()

    def variables(self) -> dict[str, str]:
        return cargo_variables(self.launcher.folder("target"))

    def initialization_options(self) -> dict[str, Any]:
        return {"checkOnSave": False, "cachePriming": {"enable": False}}

    def settings(self) -> dict[str, Any]:
        return {"rust-analyzer": self.initialization_options()}

    def capabilities(self) -> dict[str, Any]:
        return {**super().capabilities(), "experimental": {"serverStatusNotification": True}}

    def on_message(self, method: str, params: Any) -> object:
        if method == "experimental/serverStatus":
            self._quiescent = params["quiescent"]
        return super().on_message(method, params)

    def notes(self, path: str, found: list[Diagnostic]) -> list[str]:
        if self._verdict and self._verdict.obstacle and any(each.source != "rustc" for each in found):
            return [f"Some results are rust-analyzer's alone, and may be incomplete: {self._verdict.obstacle}."]
        return []

    def must_restart(self, changes: dict[str, Text]) -> bool:
        return len(changes | self._held_back) > MAX_SHOWN_CHANGES  # It reads closed files in the background.

    def absorb(self, changes: dict[str, Text]) -> None:
        for path in changes:
            self._verdict = None
            self.cargo.mirror.copy(path)
        # While it loads, rust-analyzer can panic over a file that is opened and then deleted.
        self._held_back = changes | self._held_back
        if self._quiescent:
            self._pass_on_changes()

    def also_broken(self) -> list[str]:
        found = self._verdict.diagnostics if self._verdict else {}
        own = (path for path in found if path.endswith(".rs") and is_within(path, self.project.root))
        return [path for path in own if _has_errors(list(found[path]))]

    def distrust(self, paths: list[str]) -> None:
        self._verdict = None

    def diagnose(self, texts: dict[str, str]) -> Findings:
        verdict = self._verdict = self._verdict or self.cargo.check(self._pretended)
        findings: Findings = {path: list(verdict.diagnostics.get(path, ())) for path in texts}
        unreached = [path for path in texts if path not in verdict.checked and not _has_errors(findings[path])]
        if not verdict.obstacle:
            unused = "no crate includes it: a `mod` line is missing, or it needs a feature or another platform"
            return findings | dict.fromkeys(unreached, unused)
        findings |= dict.fromkeys(unreached, verdict.obstacle)
        if unreached and not self._pretended:
            self._wait_until_loaded()
            guessed = super().diagnose({path: texts[path] for path in unreached[: self.max_open]})
            findings |= {path: found for path, found in guessed.items() if _has_errors(found)}
        return findings

    def hover(self, path: str, text: str, position: Position) -> str:
        self._wait_until_loaded()
        return super().hover(path, text, position)

    @contextlib.contextmanager
    def pretending(self, texts: dict[str, str]) -> Iterator[None]:
        actual, self._verdict, self._pretended = self._verdict, None, texts
        try:
            yield
        finally:
            self._verdict, self._pretended = actual, {}

    def _wait_until_loaded(self) -> None:
        """Until then it answers with empty lists."""
        self.connection.wait_until(lambda: self._quiescent)
        if self._held_back:
            self._pass_on_changes()

    def _pass_on_changes(self) -> None:
        changes, self._held_back = self._held_back, {}
        super().absorb(changes)


def _has_errors(found: list[Diagnostic] | str) -> bool:
    return not isinstance(found, str) and any(each.severity == "error" for each in found)
