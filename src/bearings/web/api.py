"""The API's calls. They change roots in this process, which acts for the user, and ask the daemon for the rest."""

from __future__ import annotations

import functools
import os
from collections.abc import Callable
from typing import Any, NamedTuple

import msgspec

from bearings.client.connection import Client
from bearings.errors import InputError
from bearings.web import files, highlight, listing, parameters
from bearings.web.inside import RefusedError
from bearings.workspace import pending, sensitive, store
from bearings.workspace.locate import checked_root
from bearings.workspace.model import Workspace
from bearings.workspace.paths import quoted, spelled_out

# A browser has six connections to a server, so slow work is polled for. It goes on in the daemon between the calls.
WAIT_SECONDS = 2
DAEMON_SECONDS = 60  # Past this the daemon is stuck, not busy.

FollowRoots = Callable[[str], list[str]]


class Call(NamedTuple):
    shape: type[msgspec.Struct]
    answer: Callable[[Any], object]
    changes: bool = False


class Api:
    """Threads may share it. `follow_roots` is called after each change of a workspace, and gives warnings."""

    def __init__(self, main_root: str, follow_roots: FollowRoots) -> None:
        self._main_root = main_root
        self._follow_roots = follow_roots
        self._clients: dict[str, Client] = {}
        self.calls = {
            "workspaces": Call(parameters.Nothing, self._workspaces),
            "workspaces/open": Call(parameters.Opening, self._open, changes=True),
            "workspaces/forget": Call(parameters.Forgetting, self._forget, changes=True),
            "roots": Call(parameters.InWorkspace, self._roots),
            "roots/add": self._change(parameters.Grant, _add),
            "roots/access": self._change(parameters.Grant, _set_access),
            "roots/remove": self._change(parameters.Path, lambda main, path, _: store.remove_dir(main, path)),
            "roots/primary": self._change(parameters.Path, lambda main, path, _: store.set_primary(main, path)),
            "roots/approve": self._change(parameters.Grant, _approve),
            "roots/reject": self._change(parameters.Path, lambda main, path, _: pending.reject(main, path)),
            "folders": Call(parameters.Folder, self._folders),
            "tree": Call(parameters.Path, lambda asked: listing.tree(self._workspace(asked), asked.path)),
            "file": Call(parameters.Reading, self._file),
            "file/save": Call(parameters.Saving, self._save, changes=True),
            "highlight": Call(parameters.Text, lambda asked: highlight.highlight(asked.path, asked.text)),
            "status": Call(parameters.InWorkspace, self._status),
            "search": Call(parameters.Search, functools.partial(self._question, "search")),
            "read": Call(parameters.Read, functools.partial(self._question, "read")),
            "trace": Call(parameters.Trace, functools.partial(self._question, "trace")),
            "changes": Call(parameters.Changes, functools.partial(self._question, "changes")),
            "problems": Call(parameters.Problems, self._problems),
        }

    def _workspaces(self, asked: parameters.Nothing) -> object:
        stored = {workspace.main.path: workspace for workspace in store.list_workspaces()}
        known = {self._main_root: store.load_workspace(self._main_root)} | stored
        entries = [
            {
                "path": path,
                "stored": path in stored,
                "missing": workspace.main.missing,
                "dirs": len(workspace.dirs),
                "pending": len(pending.list_pending(path)),
            }
            for path, workspace in known.items()
        ]
        return {"default": self._main_root, "workspaces": entries}

    def _open(self, asked: parameters.Opening) -> object:
        real = checked_root(spelled_out(asked.path, self._main_root))
        if not asked.confirmed and not self._is_known(real) and (warning := sensitive.warning(real)):
            raise sensitive.ConfirmationNeededError(warning)
        return {"path": store.remember_workspace(real)}

    def _forget(self, asked: parameters.Forgetting) -> object:
        return self._outcome(asked.path, store.forget_workspace(asked.path))

    def _roots(self, asked: parameters.InWorkspace) -> object:
        workspace = self._workspace(asked)
        main_root = workspace.main.path
        roots = [
            {
                "path": root.path,
                "main": root is workspace.main,
                "primary": root.path == (workspace.primary or main_root),
                "writable": root.writable,
                "missing": root.missing,
            }
            for root in workspace.roots
        ]
        requests = [
            {**request._asdict(), "warning": sensitive.warning(request.path)}
            for request in pending.list_pending(main_root)
        ]
        return {"path": main_root, "roots": roots, "pending": requests}

    def _change(self, shape: type[parameters.Path], change: Callable[[str, str, Any], str]) -> Call:
        def answer(asked: parameters.Path) -> object:
            main_root = self._workspace(asked).main.path
            return self._outcome(main_root, change(main_root, spelled_out(asked.path, main_root), asked))

        return Call(shape, answer, changes=True)

    def _outcome(self, main_root: str, message: str) -> object:
        return {"message": message, "warnings": self._follow_roots(main_root)}

    def _folders(self, asked: parameters.Folder) -> object:
        return listing.folders(spelled_out(asked.path, self._main_root), hidden=asked.hidden)

    def _file(self, asked: parameters.Reading) -> object:
        file = files.read(self._workspace(asked), asked.path)
        return msgspec.structs.replace(file, text=None) if file.version == asked.known_version else file

    def _save(self, asked: parameters.Saving) -> object:
        return {"version": files.save(self._workspace(asked), asked.path, asked.text, asked.version)}

    def _status(self, asked: parameters.InWorkspace) -> object:
        status = self._ask(asked, "status", {})
        return {"index": status["index"], "servers": status["servers"] or []}

    def _question(self, method: str, asked: parameters.InWorkspace) -> object:
        given = msgspec.structs.asdict(asked)
        del given["workspace"]
        return self._ask(asked, method, {**given, "wait": WAIT_SECONDS})

    def _problems(self, asked: parameters.Problems) -> object:
        given = {"severity": asked.severity, "max_diagnostics": asked.max_diagnostics, "wait_ms": 1000 * WAIT_SECONDS}
        if asked.file is not None:
            return self._ask(asked, "diagnostics", {**given, "files": [asked.file]})
        return self._ask(asked, "workspace_errors", {**given, "scope": asked.scope})

    def _ask(self, asked: parameters.InWorkspace, method: str, params: dict[str, Any]) -> Any:
        main = self._workspace(asked).main
        if main.missing:
            raise InputError(f"The main root {quoted(main.path)} is missing.")
        client = self._clients.get(main.path) or self._clients.setdefault(main.path, Client(main.path))
        return client.ask(method, params, timeout=DAEMON_SECONDS).data

    def _workspace(self, asked: parameters.InWorkspace) -> Workspace:
        """Only a known one: any other folder named here would become readable as a main root."""
        main_root = self._main_root if asked.workspace is None else asked.workspace
        if not self._is_known(main_root):
            raise RefusedError(f"{quoted(main_root[:300])} is not a stored workspace.")
        return store.load_workspace(main_root)

    def _is_known(self, main_root: str) -> bool:
        return main_root == self._main_root or any(each.main.path == main_root for each in store.list_workspaces())


def _add(main_root: str, path: str, asked: parameters.Grant) -> str:
    real = checked_root(path)
    if real != os.path.abspath(path):
        # `folders` gives real paths, so this link may have been put there after the user chose the folder.
        raise InputError(f"{quoted(path)} is a link to {quoted(real)}. Add that folder, if it is the one you mean.")
    return pending.grant(main_root, real, writable=asked.writable, confirmed=asked.confirmed)


def _set_access(main_root: str, path: str, asked: parameters.Grant) -> str:
    return store.set_access(main_root, path, writable=asked.writable, confirmed=asked.confirmed)


def _approve(main_root: str, path: str, asked: parameters.Grant) -> str:
    """Grants no more than the user was shown, even if the model has asked for more since."""
    return pending.approve(main_root, path, read_only=not asked.writable, confirmed=asked.confirmed)
