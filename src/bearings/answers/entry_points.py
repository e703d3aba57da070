"""Where the code of a folder is entered from outside: programs, declared commands, packages' front doors, routes."""

from __future__ import annotations

import os
import re
import tomllib
from contextlib import suppress

from bearings import jsonc
from bearings.answers.affected.routes import routes_in, spring_routes_in
from bearings.answers.plurals import counted
from bearings.answers.use_links import is_test_file
from bearings.facts import kinds
from bearings.index.view import View

MAX_FILES_READ = 300  # For each kind of entry point, the shallowest first.

_FRONT_DOORS = ("__main__.py", "manage.py", "wsgi.py", "asgi.py", "lib.rs")
_RUN_AS_SCRIPT = re.compile(rb"^if __name__ ==", re.MULTILINE)
_ROUTE_WORDS = (b"urlpatterns", b"flask", b"fastapi", b"express", b"springframework")


def entry_points(view: View, folder: str, paths: list[str], room: int) -> list[str]:
    """As many as fit in `room` characters, the shallowest of each kind first, and then a count of the rest."""
    product = sorted((path for path in paths if not is_test_file(path[len(folder) :])), key=_shallowest)
    wanted = set(product)
    found = []
    for path in [path for path in product if path.endswith(("pyproject.toml", "package.json"))][:MAX_FILES_READ]:
        found += _declared(view, path)
    found += [path for path in product if os.path.basename(path) in _FRONT_DOORS]
    found += [path for path in product if re.fullmatch(r"(src/)?index\.[cm]?[jt]sx?", path[len(folder) :])]
    mains = []
    for segment, row in view.graph.named("main"):
        path = segment.paths[segment.file_of(row)]
        is_defined = not segment.flags_of(row) & kinds.DECLARATION
        is_program = segment.kind_of(row) == ("method" if path.endswith(".java") else "function")
        if path in wanted and path not in found and is_program and is_defined:
            mains.append(path)
    found += [f"{path}:main" for path in sorted(set(mains), key=_shallowest)]
    for path in _holding(view, wanted, _ROUTE_WORDS):
        if count := len((spring_routes_in if path.endswith(".java") else routes_in)(view.text(path))):
            found.append(f"{path} ({counted(count, 'route')})")
    scripts = [path for path in _holding(view, wanted, (b"__main__",)) if path not in mains and path not in found]
    found += [path for path in scripts if _RUN_AS_SCRIPT.search(view.text(path))]
    shown: list[str] = []
    for entry in found:
        room -= len(entry) + 2
        if room < 0:
            return [*shown, f"{len(found) - len(shown):,} more"]
        shown.append(entry)
    return shown


def _shallowest(path: str) -> tuple[int, str]:
    return path.count("/"), path


def _holding(view: View, wanted: set[str], words: tuple[bytes, ...]) -> list[str]:
    paths = {path for word in words for path in view.files_that_may_hold({word})}
    return sorted(paths & wanted & view.account.indexed.keys(), key=_shallowest)[:MAX_FILES_READ]


def _declared(view: View, path: str) -> list[str]:
    """A manifest that does not parse, or has another shape, declares nothing."""
    text = view.text(path).decode(errors="replace")
    with suppress(ValueError, AttributeError, RecursionError):
        if path.endswith(".toml"):
            manifest = tomllib.loads(text)
            commands = manifest.get("project", {}).get("scripts", {})
            commands = commands or manifest.get("tool", {}).get("poetry", {}).get("scripts", {})
        else:
            manifest = jsonc.parse(text)
            commands = manifest.get("bin", {})
            commands = {manifest.get("name", "bin"): commands} if isinstance(commands, str) else commands
        return [f"command {name!s:.60} = {target!s:.120} ({path})" for name, target in commands.items()]
    return []
