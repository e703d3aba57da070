"""The source files under one root, kept current by looking again at just the entries that changed."""

from __future__ import annotations

import errno
import os
import stat
import time
from collections import Counter
from collections.abc import Collection
from contextlib import suppress

from msgspec import Struct

from bearings.errors import InputError
from bearings.index.ignore import Rules
from bearings.index.reading import MEGABYTE, UnreadableError, file_digest, read_text, too_large
from bearings.index.settings import IndexSettings
from bearings.languages.registry import Recogniser
from bearings.platform.paths import stamp_of
from bearings.platform.watcher import Watcher
from bearings.workspace import state
from bearings.workspace.model import is_within

IGNORE_FILES = (".gitignore", ".ignore")
GENERATED_MARKERS = ("pyvenv.cfg", "CACHEDIR.TAG", "conda-meta")
DEFAULT_EXCLUDES = (".hg/", ".svn/", ".jj/", "node_modules/", "__pycache__/")
MAX_DEPTH = 100  # Real trees stay below 30 folders.
MAX_IGNORE_BYTES = MEGABYTE
ENTRIES_PER_FILE = 20  # Bounds the walk of a huge tree that holds few source files.
RECENT_NS = 2_100_000_000  # The coarsest file clocks tick every two seconds.
_OTHER_LANGUAGES = (
    ".astro .cs .dart .ex .go .hs .ipynb .java .kt .lua .m .mm .php .pyx .rb .scala .svelte .swift .vue .zig"
)
_UNSUPPORTED = frozenset(_OTHER_LANGUAGES.split())
_FILE, _FOLDER, _LINK = range(3)
_RESHAPING = frozenset(("", *IGNORE_FILES, *GENERATED_MARKERS, ".git"))


class Found(Struct, frozen=True, gc=False):
    language: str
    dialect: str
    root_length: int
    size: int
    stamp: int
    recent_digest: int
    """Of a file written so recently that another write might leave its stamp as it is; else zero."""


class _Folder(Struct):
    rules: Rules
    names: set[str]
    """Of its folders and source files, whether taken or not."""
    other_suffixes: set[str]


class Tree:
    """All paths here are absolute."""

    def __init__(self, root: str, settings: IndexSettings, watcher: Watcher, roots: Collection[str]) -> None:
        self.root = root
        self.files: dict[str, Found] = {}
        self.problems: dict[str, str] = {}
        self.hidden: dict[str, str] = {}
        """The rule that ignores each folder or source file."""
        self.unsupported: dict[str, str] = {}
        """The extension of each source file in a language that is not supported."""
        self.links: dict[str, str] = {}
        """Where each link that is named as source leads, inside the roots."""
        self.unwatched: set[str] = set()
        """Files with other hard links, through which a write raises no event here."""
        self._before: dict[str, Found | None] = {}
        self._folders: dict[str, _Folder] = {}
        self._settings = settings
        self._watcher = watcher
        self._roots = roots
        self._not_entered = {*roots, state.home()}
        self._recognise = Recogniser(settings.extensions)
        self._excludes = Rules(None, root, [("index.exclude", settings.exclude)])
        self._entries_seen = 0

    def scan(self) -> None:
        self._forget(self.root)
        self._entries_seen = 0
        git_excludes = os.path.join(self.root, ".git", "info", "exclude")
        sources = [("the default excludes", DEFAULT_EXCLUDES), (git_excludes, _lines(git_excludes))]
        self._enter(self.root, Rules(None, self.root, sources))

    def look_at(self, folder: str, name: str) -> None:
        """Take account of a change to one entry of a folder."""
        if name in _RESHAPING and is_within(folder, self.root):
            if folder != self.root:
                self.look_at(*os.path.split(folder))
            elif name != ".git":
                self.scan()
            return
        if (holder := self._folders.get(folder)) is not None:
            self._entries_seen = 0
            path = os.path.join(folder, name)
            if path not in self._not_entered:
                self._forget(path)
                holder.names.discard(name)
                with suppress(OSError):
                    mode = os.lstat(path).st_mode
                    self._take(holder, path, name, _LINK if stat.S_ISLNK(mode) else int(stat.S_ISDIR(mode)))

    def take_changes(self) -> list[str]:
        """The files that were created, changed or deleted since the last call."""
        before, self._before = self._before, {}
        return [path for path, old in before.items() if differs(path, old, self.files.get(path))]

    def hiding_rules(self) -> Counter[str]:
        return Counter(self.hidden.values())

    def other_suffixes(self) -> Counter[str]:
        return Counter(suffix for folder in self._folders.values() for suffix in folder.other_suffixes if "." in suffix)

    def _enter(self, path: str, inherited: Rules) -> None:
        if path.count(os.sep) - self.root.count(os.sep) > MAX_DEPTH:
            self.problems[path] = f"nested more than {MAX_DEPTH} folders deep"
            return
        try:
            self._watcher.add(path, os.lstat(path).st_dev)
            with os.scandir(path) as listing:
                entries = {entry.name: _LINK if entry.is_symlink() else int(entry.is_dir()) for entry in listing}
        except OSError as error:
            self.problems[path] = f"unreadable folder: {error.strerror}"
            return
        ignore_files = [os.path.join(path, name) for name in IGNORE_FILES if name in entries]
        rules = Rules(inherited, path, [(file, _lines(file)) for file in ignore_files]) if ignore_files else inherited
        folder = _Folder(rules, set(), set())
        if path != self.root and (why := _why_not_source(path, entries)):
            # Its watch stays, to notice if the marker goes.
            self.hidden[path] = why
            return
        self._folders[path] = folder
        self._entries_seen += len(entries)
        limit = self._settings.max_files
        if len(self.files) > limit or self._entries_seen > limit * ENTRIES_PER_FILE:
            raise too_many_files(self.root, limit)
        for name, form in entries.items():
            self._take(folder, f"{path}/{name}", name, form)

    def _take(self, folder: _Folder, path: str, name: str, form: int) -> None:
        is_folder, suffix = form == _FOLDER, name[name.rfind(".") :]
        kind = None if is_folder else self._recognise(name)
        if name == ".git" or path in self._not_entered:
            return
        if form == _FILE and kind is None:
            folder.other_suffixes.add(suffix)
            if suffix not in _UNSUPPORTED:
                return
        rule = self._excludes.deciding(path, name, is_folder) or folder.rules.deciding(path, name, is_folder)
        folder.names.add(name)
        if rule is not None and rule.ignores:
            if is_folder or kind:
                self.hidden[path] = rule.origin
        elif not name.isprintable() and (is_folder or kind) and _is_unshowable(name):
            self.problems[path] = "its name is not UTF-8, or has a control character"
        elif is_folder:
            self._enter(path, folder.rules)
        elif form == _FILE and kind is None:
            self.unsupported[path] = suffix
        else:
            with suppress(FileNotFoundError):
                self._take_file(path, kind)

    def _take_file(self, path: str, kind: tuple[str, str] | None) -> None:
        now = time.time_ns()
        try:
            status = os.lstat(path)
        except PermissionError as error:
            self.problems[path] = f"unreadable: {error.strerror}"
            return
        limit = self._settings.max_file_mb * MEGABYTE
        if stat.S_ISLNK(status.st_mode):
            if problem := self._link_problem(path, kind is not None):
                self.problems[path] = problem
        elif kind is None:
            return
        elif not stat.S_ISREG(status.st_mode):
            self.problems[path] = "not a regular file"
        elif status.st_size > limit:
            self.problems[path] = too_large(limit)
        else:
            stamp = stamp_of(status)
            recent = file_digest(path) or 1 if now - stamp[0] < RECENT_NS else 0
            self._before.setdefault(path, None)
            self.files[path] = Found(*kind, len(self.root) + 1, status.st_size, hash(stamp), recent)
            if status.st_nlink > 1:
                self.unwatched.add(path)

    def _link_problem(self, path: str, named_as_source: bool) -> str:
        """Links are never followed. What one leads to inside the roots is indexed where it really lies."""
        try:
            target = os.path.realpath(path, strict=True)
        except OSError as error:
            may_hide_source = named_as_source or error.errno == errno.ELOOP
            return f"a symbolic link that leads nowhere: {error.strerror}" if may_hide_source else ""
        if any(is_within(target, root) for root in self._roots):
            if named_as_source:
                self.links[path] = target
            return ""
        if not (named_as_source or os.path.isdir(target)):
            return ""
        return "a symbolic link that leads outside the roots; share its target with `bearings dirs add`"

    def _forget(self, path: str) -> None:
        for known in (self.problems, self.hidden, self.unsupported, self.links):
            known.pop(path, None)
        self._watcher.remove(path)
        if (found := self.files.pop(path, None)) is not None:
            self._before.setdefault(path, found)
            self.unwatched.discard(path)
        elif (folder := self._folders.pop(path, None)) is not None:
            for name in folder.names:
                self._forget(f"{path}/{name}")


def differs(path: str, old: Found | None, new: Found | None) -> bool:
    if old is None or new is None:
        return old is not new
    if (old.stamp, old.dialect, old.root_length) != (new.stamp, new.dialect, new.root_length):
        return True
    return bool(old.recent_digest) and old.recent_digest != (new.recent_digest or file_digest(path) or 1)


def too_many_files(root: str, limit: int) -> InputError:
    return InputError(
        f"{root} is too large: more than {limit:,} source files, or {limit * ENTRIES_PER_FILE:,} files of any kind. "
        "Open a smaller folder, leave some out with index.exclude, or raise index.max_files."
    )


def _why_not_source(path: str, entries: dict[str, int]) -> str:
    for marker in GENERATED_MARKERS:
        if marker in entries:
            return f"the rule for folders that hold {marker}"
    if entries.get(".git") == _FILE and "/worktrees/" in "".join(_lines(os.path.join(path, ".git"))):
        return "the rule for nested git worktrees"
    return ""


def _is_unshowable(name: str) -> bool:
    return any(character < " " or "\ud800" <= character <= "\udfff" for character in name)


def _lines(path: str) -> list[str]:
    try:
        return os.fsdecode(read_text(path, MAX_IGNORE_BYTES)).split("\n")
    except UnreadableError:
        return []
