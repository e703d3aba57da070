"""TypeScript and JavaScript: TypeScript 7's own server, and tsserver behind typescript-language-server."""

import contextlib
import os
from typing import Any

from msgspec.structs import replace

from bearings.diagnostics import projects
from bearings.diagnostics.drivers import wire
from bearings.diagnostics.drivers.base import MAX_SHOWN_CHANGES, Driver, Findings
from bearings.diagnostics.failures import CannotCheckError, RequestError, ServerCrashError
from bearings.diagnostics.records import Diagnostic
from bearings.diagnostics.settings import extension_of
from bearings.diagnostics.source import Text

_SEVERITIES = {"error": 1, "warning": 2, "message": 3, "suggestion": 4}
_CHECKS = ("syntacticDiagnosticsSync", "semanticDiagnosticsSync")


class _TypeScriptDriver(Driver):
    _configured = False
    _checks_javascript = False

    def configure(self) -> None:
        paths = (os.path.join(self.project.folder, name) for name in self.language.markers)
        found = next(filter(os.path.isfile, paths), None)
        self._configured = found is not None
        for path in projects.with_those_extended(found) if found else ():
            options = projects.typescript_configuration(path).get("compilerOptions")
            if isinstance(options, dict) and "checkJs" in options:
                self._checks_javascript = options["checkJs"] is True
                break
        self.setup = self.launcher.workspace.shown(found) if found else "no tsconfig.json; default compiler options"

    def notes(self, path: str, found: list[Diagnostic]) -> list[str]:
        notes = []
        if found and not self._configured:
            notes.append(f"{self.project.folder} has no tsconfig.json, so the compiler options are guessed.")
        is_javascript = self.language.extensions[extension_of(path)].startswith("javascript")
        if is_javascript and not self._checks_javascript and "@ts-check" not in str(self.text_of(path)):
            notes.append("JavaScript without `checkJs` or `// @ts-check` is checked for its syntax only.")
        return notes


class TscDriver(_TypeScriptDriver):
    def diagnose(self, texts: dict[str, str]) -> Findings:
        findings = super().diagnose(texts)
        return {path: found if isinstance(found, str) else _as_tsc_prints(found) for path, found in findings.items()}


class TsserverDriver(_TypeScriptDriver):
    """Its pushes carry no version and may be stale, so tsserver is asked directly."""

    def configure(self) -> None:
        super().configure()
        self._checks_types: dict[str, bool] = {}

    def capabilities(self) -> dict[str, Any]:
        capabilities = super().capabilities()
        del capabilities["textDocument"]["publishDiagnostics"]
        return capabilities

    def absorb(self, changes: dict[str, Text]) -> None:
        # tsserver watches the disk itself, with a delay. Open files it takes at once, but not a changed set of files.
        same_files = all(
            (isinstance(before, str) or path in self.documents) and os.path.exists(path)
            for path, before in changes.items()
        )
        self.show_current([*self.documents, *list(changes)[:MAX_SHOWN_CHANGES]])
        if not same_files or len(changes) > MAX_SHOWN_CHANGES:
            # Older tsservers do not answer this, and without an answer to wait for, the wrapper fails after sending it.
            with contextlib.suppress(RequestError):
                self.connection.request(*_call("reloadProjects", None, answered=False))
            self._checks_types.clear()

    def diagnose(self, texts: dict[str, str]) -> Findings:
        for path, text in texts.items():
            self.show(path, text)
        replies = iter(self._ask([(check, {"file": wire.uri_of(path)}) for path in texts for check in _CHECKS]))
        findings: Findings = {}
        for path, text in texts.items():
            items = [_as_protocol(item) for _ in _CHECKS for item in _body(next(replies))]
            findings[path] = _as_tsc_prints(wire.diagnostics(path, text, items, "ts"))
            if not items and not self._is_checked(path):
                findings[path] = "tsserver has switched type checking off, as the project has too much JavaScript"
        return findings

    def _is_checked(self, path: str) -> bool:
        if (folder := os.path.dirname(path)) not in self._checks_types:
            (reply,) = self._ask([("projectInfo", {"file": wire.uri_of(path), "needFileNameList": False})])
            self._checks_types[folder] = not _body(reply).get("languageServiceDisabled")
        return self._checks_types[folder]

    def _ask(self, commands: list[tuple[str, object]]) -> list[Any]:
        try:
            return self.connection.requests([_call(name, arguments, answered=True) for name, arguments in commands])
        except RequestError as error:
            if "TypeScript Server Error" in str(error):
                raise
            raise ServerCrashError("its tsserver process ended") from error  # The wrapper outlives a killed tsserver.


def _call(name: str, arguments: object, *, answered: bool) -> tuple[str, object]:
    command = {"command": "typescript.tsserverRequest", "arguments": [name, arguments, {"expectsResult": answered}]}
    return "workspace/executeCommand", command


def _body(reply: dict[str, Any] | None) -> Any:
    if reply and reply.get("type") in ("noServer", "cancelled"):
        raise ServerCrashError("its tsserver process ended")
    if not reply or "body" not in reply:
        raise CannotCheckError(f"tsserver gave no result ({reply!s:.200})")
    return reply["body"]


def _as_protocol(item: dict[str, Any]) -> dict[str, Any]:
    ends = {end: {"line": item[end]["line"] - 1, "character": item[end]["offset"] - 1} for end in ("start", "end")}
    severity = _SEVERITIES.get(item["category"], 1)
    return {"range": ends, "severity": severity, "code": item.get("code"), "message": item["text"]}


def _as_tsc_prints(found: list[Diagnostic]) -> list[Diagnostic]:
    return [replace(each, code=f"TS{each.code}") if each.code and each.code.isdigit() else each for each in found]
