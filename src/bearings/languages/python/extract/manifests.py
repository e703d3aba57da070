"""Reads where a project keeps its importable code from `pyproject.toml` and `setup.cfg`."""

from __future__ import annotations

import configparser
import posixpath
import tomllib
from typing import Final

from bearings.facts.entries import Entry
from bearings.facts.file_facts import Facts
from bearings.languages.language import SourceFile
from bearings.languages.python import keys

# The settings under `[tool]` that name folders on the import path. A `*` stands for each item of a list.
FOLDER_SETTINGS: Final[tuple[tuple[str, ...], ...]] = (
    ("setuptools", "package-dir", ""),
    ("setuptools", "packages", "find", "where"),
    ("poetry", "packages", "*", "from"),
    ("hatch", "build", "sources"),
    ("hatch", "build", "targets", "wheel", "sources"),
    ("pdm", "build", "package-dir"),
    ("uv", "build-backend", "module-root"),
    ("maturin", "python-source"),
    ("pytest", "pythonpath"),
    ("pytest", "ini_options", "pythonpath"),
    ("pyright", "extraPaths"),
    ("mypy", "mypy_path"),
)
PACKAGE_SETTINGS: Final[tuple[tuple[str, ...], ...]] = (
    ("hatch", "build", "packages"),
    ("hatch", "build", "targets", "wheel", "packages"),
)


def extract(file: SourceFile, facts: Facts) -> None:
    text = file.text.decode("utf-8", "replace")
    try:
        folders = _pyproject_folders(text) if file.path.endswith(".toml") else _setup_folders(text)
    except (ValueError, RecursionError, configparser.Error):  # Both parsers are interpreted.
        folders = []
        facts.unparsed.append((1, text.count("\n") + 1))
    facts.publish(keys.PROJECT + posixpath.dirname(file.path), Entry("project", names=tuple(folders)))


def _pyproject_folders(text: str) -> list[str]:
    tool = tomllib.loads(text).get("tool")
    folders: list[str] = []
    for setting in FOLDER_SETTINGS:
        folders += _strings(tool, setting)
    for setting in PACKAGE_SETTINGS:
        folders += [posixpath.dirname(package) for package in _strings(tool, setting)]
    return folders


def _strings(value: object, setting: tuple[str, ...]) -> list[str]:
    if isinstance(value, list):
        rest = setting[1:] if setting[:1] == ("*",) else setting
        return [text for item in value if not isinstance(item, list) for text in _strings(item, rest)]
    if setting:
        return _strings(value.get(setting[0]), setting[1:]) if isinstance(value, dict) else []
    return [value.rstrip("/")] if isinstance(value, str) else []


def _setup_folders(text: str) -> list[str]:
    settings = configparser.ConfigParser(interpolation=None, strict=False)
    settings.read_string(text)
    folders = settings.get("options.packages.find", "where", fallback="").split()
    folders += settings.get("tool:pytest", "pythonpath", fallback="").split()
    for line in settings.get("options", "package_dir", fallback="").splitlines():
        if line.startswith("="):
            folders.append(line[1:].strip())
    return folders
