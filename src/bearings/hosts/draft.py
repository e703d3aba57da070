"""A settings file's data while Bearings adds its entries or takes them out, and the receipt that tells them apart.

Hooks and servers are known by their command. A plain value, such as a rule or a folder, is ours only if the receipt
says that we added it, since the user may have written the same.
"""

import copy
from collections.abc import Callable
from typing import Any

import msgspec

from bearings.hosts.documents.lookup import dig

Keys = tuple[str, ...]


class Receipt(msgspec.Struct, omit_defaults=True):
    """What Bearings did to one file. Keys are joined with dots. Later releases must still read these fields."""

    file: str
    created: list[str] = []  # The file and the folders above it, if they were not there.
    values: dict[str, list[Any]] = {}
    empty_before: list[str] = []  # Tables and lists that the user had, with nothing in them.
    follows_roots: str | None = None  # The scope of the installation that keeps the shared directories listed here.


class Draft:
    """Each method makes its part of the data hold what is wanted, so the same calls install, update and uninstall."""

    def __init__(self, data: Any, receipt: Receipt) -> None:
        self.data = copy.deepcopy(data)
        self.receipt = copy.deepcopy(receipt)
        self.notes: list[str] = []

    def entry(self, keys: Keys, wanted: Any, is_ours: Callable[[Any], bool]) -> None:
        """Set a key, or remove it if `wanted` is None. A value that is not ours stays."""
        current = dig(self.data, *keys)
        if current is not None and not is_ours(current):
            return
        if wanted is not None:
            self._container(keys[:-1], dict)[keys[-1]] = wanted
        elif current is not None:
            del dig(self.data, *keys[:-1])[keys[-1]]
            self._prune(keys[:-1])

    def default(self, keys: Keys, wanted: Any) -> None:
        """Set a plain value unless the user has one."""
        ours = self.receipt.values.pop(".".join(keys), [])
        current = dig(self.data, *keys)
        self.entry(keys, wanted, ours.__contains__)
        if wanted is not None and (current is None or current in ours):
            self.receipt.values[".".join(keys)] = [wanted]

    def items(self, keys: Keys, wanted: list[Any], is_ours: Callable[[Any], bool]) -> None:
        """Make `wanted` our items of a list. They keep their places, since Codex trusts a hook by its position."""
        current = self._container(keys, list) if wanted else dig(self.data, *keys)
        if not isinstance(current, list) or not (current or wanted):
            return
        absent = [item for item in wanted if item not in current]
        kept = []
        for item in current:
            if not is_ours(item) or (item in wanted and item not in kept):
                kept.append(item)
            elif absent:
                kept.append(absent.pop(0))
        current[:] = kept + absent
        self._prune(keys)

    def values(self, keys: Keys, wanted: list[str]) -> None:
        """Make `wanted` our plain values of a list."""
        ours = self.receipt.values.pop(".".join(keys), [])
        current = dig(self.data, *keys)
        users = [value for value in current if value not in ours] if isinstance(current, list) else []
        self.items(keys, wanted, ours.__contains__)
        if added := [value for value in wanted if value not in users]:
            self.receipt.values[".".join(keys)] = added

    def has_users_list(self, keys: Keys) -> bool:
        """Whether a list would be there without our values."""
        current, ours = dig(self.data, *keys), self.receipt.values.get(".".join(keys), [])
        if not isinstance(current, list):
            return False
        return not current or ".".join(keys) in self.receipt.empty_before or any(each not in ours for each in current)

    def _container(self, keys: Keys, kind: type) -> Any:
        if not keys:
            found = self.data
        elif keys[-1] in (parent := self._container(keys[:-1], dict)):
            found = parent[keys[-1]]
            if not found and ".".join(keys) not in self.receipt.empty_before:
                self.receipt.empty_before.append(".".join(keys))
        else:
            found = parent[keys[-1]] = kind()
        if not isinstance(found, kind):
            expected = "a list" if kind is list else "a table of keys"
            raise ValueError(f"{'.'.join(keys) or 'its top level'} should be {expected}")
        return found

    def _prune(self, keys: Keys) -> None:
        while keys and not dig(self.data, *keys):
            if ".".join(keys) in self.receipt.empty_before:
                self.receipt.empty_before.remove(".".join(keys))
                return
            del dig(self.data, *keys[:-1])[keys[-1]]
            keys = keys[:-1]
