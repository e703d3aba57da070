"""Turns a change of a document's data into the fewest edits of its text, and proves the result by parsing it."""

from collections.abc import Iterator
from difflib import SequenceMatcher
from typing import Any, Protocol

Path = tuple[str | int, ...]
_REMOVED = object()


class Editor(Protocol):
    """One format. Each function raises ValueError for text that it cannot handle."""

    def parse(self, text: str) -> Any: ...

    def put(self, text: str, path: Path, value: Any) -> str:
        """Set a key or an item whose parent exists. The index after a list's last item appends."""

    def remove(self, text: str, path: Path) -> str: ...


def rewrite(editor: Editor, text: str, wanted: Any) -> str:
    """Give text that parses to `wanted`, and differs from `text` only where the data does."""
    for path, value in _differences((), editor.parse(text), wanted):
        text = editor.remove(text, path) if value is _REMOVED else editor.put(text, path, value)
    if _canonical(editor.parse(text)) != _canonical(wanted):
        raise ValueError("its layout cannot be edited without changing other entries")
    return text


def _differences(path: Path, old: Any, new: Any) -> Iterator[tuple[Path, Any]]:
    if _canonical(old) == _canonical(new):
        return
    if isinstance(old, dict) and isinstance(new, dict):
        for key, value in new.items():
            yield from _differences((*path, key), old[key], value) if key in old else [((*path, key), value)]
        yield from (((*path, key), _REMOVED) for key in reversed(old) if key not in new)
    elif isinstance(old, list) and isinstance(new, list):
        yield from _list_differences(path, old, new)
    else:
        yield path, new


def _list_differences(path: Path, old: list[Any], new: list[Any]) -> Iterator[tuple[Path, Any]]:
    """Items are changed, removed and appended, but never inserted, which is all that the editors can do."""
    matcher = SequenceMatcher(None, [_canonical(item) for item in old], [_canonical(item) for item in new], False)
    kept: list[int] = []
    for _, old_start, old_end, new_start, new_end in matcher.get_opcodes():
        kept += range(old_start, old_start + min(old_end - old_start, new_end - new_start))
    for index in sorted(set(range(len(old))).difference(kept), reverse=True):
        yield (*path, index), _REMOVED
    for index, item in enumerate(new):
        if index < len(kept):
            yield from _differences((*path, index), old[kept[index]], item)
        else:
            yield (*path, index), item


def _canonical(value: Any) -> str:
    """Unlike `==`, this tells `true` from `1` and takes NaN for itself."""
    if isinstance(value, dict):
        return "{" + ",".join(sorted(f"{key!r}:{_canonical(item)}" for key, item in value.items())) + "}"
    if isinstance(value, list):
        return "[" + ",".join(map(_canonical, value)) + "]"
    return repr(value)
