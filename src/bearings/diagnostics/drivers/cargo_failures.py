"""Tells the failures of a Rust toolchain, which one step cures, from the errors of a project's code."""

import os
import re
from typing import Any

from bearings.diagnostics import protocol

Message = dict[str, Any]
"""One line of Cargo's JSON output."""

FETCH = "Run `cargo fetch` in the project"
MAX_VARIABLES_NAMED = 4

_NOT_FETCHED = re.compile(r"--offline|offline mode")
_NO_STANDARD_LIBRARY = re.compile(r"can't find crate for `(core|std)`")


def is_unfetched(complaints: str) -> bool:
    return bool(_NOT_FETCHED.search(complaints)) and "custom build command" not in complaints


def lacks_test_harness(message: Message) -> bool:
    """The harness needs `std`, which a `no_std` program replaces and a bare-metal target does not have."""
    told = message["message"]
    return _code(told) == "E0152" or (_code(told) == "E0463" and "for `test`" in told["message"])


def is_nightly_benchmark(message: Message) -> bool:
    return "bench" in message["target"]["kind"] and _code(message["message"]) == "E0554"


def is_refusal(message: Message) -> bool:
    lines = (line["text"] for span in message["message"]["spans"] for line in span["text"])
    return not _code(message["message"]) and any("compile_error!" in line for line in lines)


def missing_target(message: Message) -> str | None:
    """Without the standard library rustc goes on to miss `Option`, `derive` and all else."""
    told = message["message"]
    if _code(told) != "E0463" or not _NO_STANDARD_LIBRARY.match(told["message"]):
        return None
    target = re.search(r"the `(\S+)` target may not be installed", told.get("rendered") or "")
    return target_advice(target[1]) if target else None


def target_advice(target: str) -> str:
    return f"Rust's standard library for {target} is not installed. Run: rustup target add {target}"


def explain(code: int, complaints: str) -> str:
    """Why Cargo failed with no compiler error, and what to do."""
    told = complaints[complaints.find("error") :] if "error" in complaints else ""
    # The first line says what failed, and the last ones say why.
    lines = [line.strip() for line in told.splitlines() if line.strip() and "backtrace" not in line.lower()]
    if is_unfetched(complaints):
        return f"dependencies are not downloaded. {FETCH}. Cargo said: {lines[0] if lines else '':.200}"
    cause = " ".join(f"{line:.150}" for line in [*lines[:1], *lines[1:][-3:]])
    cause = cause or protocol.describe_exit(code, complaints.encode())
    return f"cargo check failed{_about_variables(complaints)}: {cause}"


def _about_variables(complaints: str) -> str:
    """A build script says which variables it reads. The shortest names are the general ones."""
    read = set(re.findall(r"cargo::?rerun-if-env-changed=(\w+)", complaints))
    unset = sorted((name for name in read if name not in os.environ), key=lambda name: (len(name), name))
    if not unset:
        return ""
    return (
        f" (its build script reads {', '.join(unset[:MAX_VARIABLES_NAMED])}, which Bearings was not given: set what it "
        "needs under [env] in .cargo/config.toml)"
    )


def _code(told: Message) -> str | None:
    return (told.get("code") or {}).get("code")
