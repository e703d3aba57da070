"""Rust. Errors come from the compiler alone, since rust-analyzer finds type errors in right code. It gives hovers."""

import contextlib
import os
import re
import time
from collections.abc import Collection, Iterator, Mapping
from typing import Any

from msgspec.structs import replace

from bearings.diagnostics.drivers.base import MAX_SHOWN_CHANGES, Driver, Findings
from bearings.diagnostics.drivers.cargo import Cargo, Selection, Verdict, cargo_variables
from bearings.diagnostics.drivers.cfg import Gate
from bearings.diagnostics.drivers.rust_features import Features
from bearings.diagnostics.failures import CannotCheckError
from bearings.diagnostics.gaps import Gap
from bearings.diagnostics.records import Diagnostic, Position
from bearings.diagnostics.source import Text
from bearings.workspace.model import is_within

MAX_SELECTIONS = 4  # Each set of features costs a run of Cargo.

_UNUSED = "no crate includes it: a `mod` line is missing, or it needs a feature or another platform"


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
        self._features = Features(self.launcher)
        self._attended: Mapping[str, Collection[int]] = {}
        self._selections: list[Selection] = []
        self._others: dict[Selection, Verdict] = {}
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

    def must_restart(self, changes: dict[str, Text]) -> bool:
        return len(changes | self._held_back) > MAX_SHOWN_CHANGES  # It reads closed files in the background.

    def absorb(self, changes: dict[str, Text]) -> None:
        for path in changes:
            self._verdict = None
            self.cargo.mirror.copy(path)
        # While it loads, rust-analyzer can panic over a file that is opened and then deleted.
        self._held_back = {path: text for path, text in changes.items() if path.endswith(".rs")} | self._held_back
        if self._quiescent:
            self._pass_on_changes()

    def also_broken(self) -> list[str]:
        verdicts = [self._verdict, *self._others.values()] if self._verdict else []
        paths = dict.fromkeys(each.path for verdict in verdicts for each in verdict.errors())
        own = [path for path in paths if path.endswith(".rs") and is_within(path, self.project.root)]
        return [path for path in own if _has_errors(self._found_in(path))]

    def distrust(self, paths: list[str]) -> None:
        self._verdict = None

    def attend(self, lines: Mapping[str, Collection[int]]) -> None:
        self._attended = lines

    def configuration_files(self) -> list[str]:
        """Cargo fails for a broken manifest, so there is nothing to ask while it does not."""
        is_stuck = self._verdict and self._verdict.obstacle and not self._verdict.code_is_at_fault
        return super().configuration_files() if is_stuck else []

    def configuration_errors(self, path: str, text: str) -> list[Diagnostic]:
        return self.cargo.manifest_errors(path)

    def diagnose(self, texts: dict[str, str]) -> Findings:
        verdict = self._current_verdict()
        if not self._pretended:
            self._select_features(texts, verdict)
        for selection in self._selections:
            if selection not in self._others:
                tests = not verdict.untested
                self._others[selection] = self.cargo.check_with(selection, self._pretended, tests=tests)
        findings: Findings = {path: self._found_in(path) for path in texts}
        checked = verdict.checked.union(*(other.checked for other in self._usable().values()))
        unreached = [path for path in texts if path not in checked and not _has_errors(findings[path])]
        findings |= {path: self._why_unreached(path, texts[path], verdict) for path in unreached}
        return findings

    def gaps(self, path: str, text: str, lines: Collection[int]) -> list[Gap]:
        verdict = self._verdict or self._current_verdict()
        found: list[Gap] = []
        for gate in self._features.left_out(path, text, lines, verdict):
            reason = self._why_shut(path, gate, verdict)
            if reason and not (found and gate.last <= found[-1].last):
                found.append(Gap(gate.first, gate.last, reason))
        return found

    def hover(self, path: str, text: str, position: Position) -> str:
        self._wait_until_loaded()
        return super().hover(path, text, position)

    @contextlib.contextmanager
    def pretending(self, texts: dict[str, str]) -> Iterator[None]:
        actual = self._verdict, self._others
        self._verdict, self._others, self._pretended = None, {}, texts
        try:
            yield
        finally:
            (self._verdict, self._others), self._pretended = actual, {}

    def _current_verdict(self) -> Verdict:
        if not self._verdict or self._verdict.expiry < time.monotonic():
            if not self._pretended:  # Other features stay on while they have errors, so that mending those is seen.
                self._selections = [selection for selection, other in self._usable().items() if other.errors()]
            self._others = {}
            self._verdict = self.cargo.check(self._pretended)
            self._features.remember(self._verdict)
        return self._verdict

    def _select_features(self, texts: dict[str, str], verdict: Verdict) -> None:
        """Add the runs that compile what the default features leave out of the lines that matter."""
        if verdict.obstacle and not verdict.code_is_at_fault:
            return
        for path, text in texts.items():
            for gate in self._features.left_out(path, text, self._attended.get(path, ()), verdict):
                if len(self._selections) < MAX_SELECTIONS and not self._opening(path, gate, verdict):
                    selection = self._features.selection_for(path, gate, verdict)
                    self._selections += [selection] if selection else []

    def _opening(self, path: str, gate: Gate, verdict: Verdict) -> list[Selection]:
        own = [each for each in self._selections if each.package == self._features.package_of(path)]
        return [each for each in own if self._features.opens(each, gate, verdict)]

    def _usable(self) -> dict[Selection, Verdict]:
        return {selection: other for selection, other in self._others.items() if not _why_unusable(other)}

    def _found_in(self, path: str) -> list[Diagnostic]:
        """An error that only other features bring says which."""
        assert self._verdict
        found = {each: each for each in self._verdict.diagnostics.get(path, ())}
        for selection, other in self._usable().items():
            for each in other.diagnostics.get(path, ()):
                if each.severity == "error":
                    found.setdefault(each, replace(each, message=f"{each.message} (with {_named(selection)})"))
        return list(found.values())

    def _why_shut(self, path: str, gate: Gate, verdict: Verdict) -> str | None:
        """None if another run has compiled what is under a gate."""
        reason = f"cfg({gate.condition}) does not hold here"
        for selection in self._opening(path, gate, verdict):
            if other := self._others.get(selection):
                has_errors = _has_errors(list(other.diagnostics.get(path, ())))
                if not _why_unusable(other) and (path in other.checked or has_errors):
                    return None
                reason = f"with {_named(selection)}, {_why_unusable(other) or other.obstacle or _UNUSED}"
        untested = verdict.untested.get("") or verdict.untested.get(self._features.package_of(path))
        return untested if untested and re.search(r"\btest\b", str(gate.condition)) else reason

    def _why_unreached(self, path: str, text: str, verdict: Verdict) -> str:
        if reason := verdict.excused.get(path) or verdict.obstacle:
            return reason
        if gates := self._features.left_out(path, text, [1], verdict):
            return self._why_shut(path, gates[0], verdict) or _UNUSED
        package = self._features.package_of(path)
        untested = verdict.untested.get("") or verdict.untested.get(package)
        return untested if untested and not is_within(path, os.path.join(package, "src")) else _UNUSED

    def _wait_until_loaded(self) -> None:
        """Until then it answers with empty lists."""
        self.connection.wait_until(lambda: self._quiescent)
        if self._held_back:
            self._pass_on_changes()

    def _pass_on_changes(self) -> None:
        changes, self._held_back = self._held_back, {}
        super().absorb(changes)


def _why_unusable(other: Verdict) -> str | None:
    """Features may exclude each other, or need a nightly Rust or a dependency that is not there."""
    if other.obstacle and not other.code_is_at_fault:
        return other.obstacle
    refusal = next((each for each in other.errors() if each.code == "E0554" or each in other.refusals), None)
    return f"the crate cannot be built: {refusal.message:.200}" if refusal else None


def _named(selection: Selection) -> str:
    return " ".join(selection.flags())


def _has_errors(found: list[Diagnostic] | str) -> bool:
    return not isinstance(found, str) and any(each.severity == "error" for each in found)
