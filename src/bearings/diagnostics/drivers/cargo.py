"""Runs `cargo check`, and works out which files the compiler really got through.

rust-analyzer can run it too, but then a failed build script or a crate that was never reached looks like no errors.
"""

import contextlib
import os
import re
import subprocess
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

import msgspec

from bearings.diagnostics import protocol
from bearings.diagnostics.drivers import wire
from bearings.diagnostics.drivers.mirror import Mirror
from bearings.diagnostics.failures import CannotCheckError
from bearings.diagnostics.launch import Launcher
from bearings.diagnostics.records import Diagnostic, Position, Range
from bearings.platform import processes

PATIENCE_SECONDS = 1_800  # The first run compiles every dependency.

_ARGUMENTS = ("check", "--workspace", "--all-targets", "--keep-going", "--offline", "--message-format=json")
_SEVERITIES = {"error": "error", "error: internal compiler error": "error", "warning": "warning"}
# After a syntax or macro error (which has no code), a bad import or a missing module, rustc may check no types.
_STOPS_EARLY = (None, "E0432", "E0463", "E0583", "E0584", "E0585", "E0586", "E0758", "E0761", "E0765", "E0766")


class Verdict:
    def __init__(self) -> None:
        self.diagnostics: defaultdict[str, dict[Diagnostic, None]] = defaultdict(dict)
        self.checked: set[str] = set()
        """The files whose list is complete."""
        self.obstacle: str | None = None
        """What kept the compiler from the others. None if nothing did: then no crate includes them."""


class Cargo:
    def __init__(self, launcher: Launcher) -> None:
        self._launcher = launcher
        self._folder = launcher.project.folder
        self._target = os.path.join(launcher.scratch, "target")
        self._process: subprocess.Popen[bytes] | None = None
        self.mirror = Mirror(os.path.join(launcher.scratch, "disk"))
        self.mirror.open_up(self._folder)
        self.mirror.copy(os.path.join(self._folder, "Cargo.lock"))

    def check(self, pretended: dict[str, str]) -> Verdict:
        self.mirror.refresh()
        for path, text in pretended.items():
            self.mirror.copy(path, text.encode())
        earlier_lists = self._source_lists()
        code, output, complaints = self._run()

        verdict = Verdict()
        failed: dict[str, list[Diagnostic]] = defaultdict(list)
        for message in _messages(output):
            if message.get("reason") == "compiler-artifact" and message["package_id"].startswith("path+"):
                verdict.checked |= self._sources_of(message["filenames"][0])
            elif message.get("reason") == "compiler-message" and (found := self._diagnostic(message)):
                verdict.diagnostics[found.path][found] = None
                if found.severity == "error":
                    failed[self._real(message["target"]["src_path"])].append(found)
        if code == 0:
            return verdict

        # A crate that failed leaves no artifact, but rustc has just listed its sources.
        stopped = {crate for crate, errors in failed.items() if any(each.code in _STOPS_EARLY for each in errors)}
        for listing, written in self._source_lists().items():
            if earlier_lists.get(listing) != written:
                sources = self._listed_in(listing)
                if sources & failed.keys() and not sources & stopped:
                    verdict.checked |= sources
        errors = [each for crate in sorted(failed, key=lambda crate: crate not in stopped) for each in failed[crate]]
        if errors:
            place = self._launcher.workspace.shown(errors[0].path)
            verdict.obstacle = f"cargo check did not get this far, because of an error in {place}"
        else:
            verdict.obstacle = self._explain(code, complaints)
        return verdict

    def close(self) -> None:
        if process := self._process:
            processes.kill_tree(process)

    def _run(self) -> tuple[int, bytes, bytes]:
        if not (cargo := self._launcher.helper("cargo")):
            raise CannotCheckError("cargo is not installed. Install it: rustup toolchain install stable")
        variables = cargo_variables(self._target)
        folder = self.mirror.inside(self._folder)
        with self._launcher.spawn([cargo, *_ARGUMENTS], folder, variables, runs_project_code=True) as process:
            self._process = process
            try:
                output, complaints = process.communicate(timeout=PATIENCE_SECONDS)
            except subprocess.TimeoutExpired:
                raise CannotCheckError(f"cargo check did not finish in {PATIENCE_SECONDS} s") from None
            finally:
                self._process = None
                processes.kill_tree(process)  # A build script may have left a child behind.
        return process.returncode, output, complaints

    def _explain(self, code: int, complaints: bytes) -> str:
        text = complaints.decode(errors="replace").replace(self.mirror.inside(os.sep), "")
        told = text[text.find("error") :].replace(self._target, "target") if "error" in text else ""
        # The first line says what failed, and the last ones say why.
        lines = [line.strip() for line in told.splitlines() if line.strip() and "backtrace" not in line.lower()]
        cause = " ".join(f"{line:.200}" for line in [*lines[:1], *lines[1:][-3:]])
        cause = cause or protocol.describe_exit(code, complaints)
        advice = " (if dependencies are missing, run `cargo fetch` in the project)" if "offline" in text else ""
        return f"cargo check failed{advice}: {cause}"

    def _diagnostic(self, message: dict[str, Any]) -> Diagnostic | None:
        told = message["message"]
        if told["level"] not in _SEVERITIES or told["message"].startswith("aborting due to"):
            return None
        span = next((span for span in told["spans"] if span["is_primary"]), None)
        text = told["message"] + (f": {span['label']}" if span and span.get("label") else "")
        # An error in a macro belongs where it was used, not in a library's source.
        while span and span.get("expansion"):
            span = span["expansion"]["span"]
        if span:
            path = self._real(span["file_name"])
            start, end = (Position(span[f"line_{edge}"], span[f"column_{edge}"]) for edge in ("start", "end"))
        elif told["level"] == "warning":
            return None
        else:
            path, start, end = self._real(message["target"]["src_path"]), Position(1, 1), Position(1, 1)
        return Diagnostic(
            path=path,
            range=Range(start, end),
            severity=_SEVERITIES[told["level"]],
            code=(told.get("code") or {}).get("code"),
            message=wire.message(text),
            source="rustc",
        )

    def _real(self, named: str) -> str:
        return self.mirror.outside(os.path.join(self.mirror.inside(self._folder), named))

    def _sources_of(self, artifact: str) -> set[str]:
        folder, name = os.path.split(artifact)
        own = os.path.join(folder, os.path.splitext(name)[0].removeprefix("lib") + ".d")
        if os.path.isfile(own):
            return self._listed_in(own)
        listings = [os.path.join(folder, each) for each in os.listdir(folder) if each.endswith(".d")]
        return self._listed_in(listings[0]) if len(listings) == 1 else set()  # A build script, in its own folder.

    def _source_lists(self) -> dict[str, int]:
        listings = {}
        for folder, subfolders, names in os.walk(self._target):
            subfolders[:] = [name for name in subfolders if name not in ("incremental", ".fingerprint")]
            for path in (os.path.join(folder, name) for name in names if name.endswith(".d")):
                listings[path] = os.lstat(path).st_mtime_ns
        return listings

    def _listed_in(self, listing: str) -> set[str]:
        """The sources in a Makefile-style list, each of which has an empty rule."""
        with open(listing, encoding="utf-8", errors="surrogateescape") as file:
            return {self._real(name.replace("\\ ", " ")) for name in re.findall(r"^(.+):$", file.read(), re.MULTILINE)}


def cargo_variables(target: str) -> dict[str, str]:
    return {
        "CARGO_TARGET_DIR": target,
        "CARGO_BUILD_BUILD_DIR": target,
        "CARGO_NET_OFFLINE": "true",  # The download folder is read-only in the sandbox.
        "CARGO_TERM_COLOR": "never",
        "RUSTC_WRAPPER": "",  # A compiler cache could write nowhere.
        "RUSTUP_AUTO_INSTALL": "0",
        "RUST_BACKTRACE": "0",  # It would bury the message of a failed build script.
    }


def _messages(output: bytes) -> Iterator[dict[str, Any]]:
    for line in output.splitlines():
        with contextlib.suppress(msgspec.DecodeError):  # Procedural macros may print too.
            yield msgspec.json.decode(line, type=dict)
