"""What a project's Rust toolchain has installed, and which platform it compiles for."""

import os
import re

from bearings.diagnostics import configurations, projects
from bearings.diagnostics.configurations import table
from bearings.diagnostics.drivers import commands
from bearings.diagnostics.failures import CannotCheckError
from bearings.diagnostics.launch import Launcher


def library_folder(launcher: Launcher) -> str:
    """It holds a folder for each installed target."""
    return os.path.join(_ask_rustc(launcher, "--print=sysroot").strip(), "lib", "rustlib")


def has_standard_source(libraries: str) -> bool:
    sources = os.environ.get("RUST_SRC_PATH") or os.path.join(libraries, "src", "rust", "library")
    return os.path.isdir(os.path.join(sources, "core"))


def platform_options(launcher: Launcher) -> set[str]:
    """The `cfg` options that hold in every crate, as rustc prints them."""
    build = build_settings(launcher.project.folder)
    target = [f"--target={build['target']}"] if isinstance(build.get("target"), str) else []
    flags = os.environ.get("RUSTFLAGS") or build.get("rustflags")
    flags = " ".join(map(str, flags)) if isinstance(flags, list) else str(flags)
    added = re.findall(r'--cfg[ =](\w+(?:="[^"]*")?)', flags)
    return {*_ask_rustc(launcher, "--print=cfg", *target).split("\n"), *added}


def build_settings(folder: str) -> dict[str, object]:
    """The `[build]` table of Cargo's settings for a folder."""
    homes = [os.path.join(level, ".cargo") for level in projects.ancestors(folder)]
    homes.append(os.environ.get("CARGO_HOME") or os.path.expanduser("~/.cargo"))
    merged: dict[str, object] = {}
    for home in reversed(homes):
        merged |= table(configurations.read(os.path.join(home, "config.toml")), "build")
    return merged


def _ask_rustc(launcher: Launcher, *arguments: str) -> str:
    argv = [launcher.helper("rustc") or "rustc", *arguments]
    # A project's toolchain file can name any program as the compiler.
    finished = commands.run(launcher, argv, variables={"RUSTUP_AUTO_INSTALL": "0"}, runs_project_code=True)
    if finished.code:
        raise CannotCheckError(f"rustc does not run in {launcher.project.folder}: {finished.complaints.strip():.300}")
    return finished.output
