"""The logic of `cfg` conditions, which are written without spaces."""

from __future__ import annotations

import re
from typing import Final

MAX_NESTING: Final = 40  # Each enclosing item adds a level. What lies deeper is taken as unknown.

# One fixed build, so that a tree gives the same graph on every machine.
ASSUMED: Final = frozenset(
    {
        "test",
        "unix",
        "debug_assertions",
        'target_os="linux"',
        'target_env="gnu"',
        'target_arch="x86_64"',
        'target_endian="little"',
        'target_pointer_width="64"',
        'panic="unwind"',
    }
)
SYNONYMS: Final = {
    'target_family="unix"': "unix",
    'target_family="windows"': "windows",
    'target_os="windows"': "windows",
}
UNIX_SYSTEMS: Final = frozenset(
    [f'target_os="{name}"' for name in ("linux", "android", "macos", "ios", "freebsd", "netbsd", "openbsd", "illumos")]
)
SINGLE_VALUED: Final = frozenset(
    {"target_os", "target_env", "target_arch", "target_endian", "target_pointer_width", "panic"}
)

_TOKEN: Final = re.compile(r'\w+\(|\w+(?:="[^"]*")?|\)')


class Condition:
    """`name` is `all(`, `any(` or `not(`, or else one option."""

    def __init__(self, name: str, parts: list[Condition]) -> None:
        self.name = name
        self.parts = parts
        self.is_option = not name.endswith("(")
        self.text: str = name if self.is_option else name + ",".join([part.text for part in parts]) + ")"


class Build:
    """What is known of the builds in which some conditions hold."""

    def __init__(self, conditions: list[Condition], implied_features: dict[str, list[str]]) -> None:
        self.conditions = conditions
        self._implied_features = implied_features
        self._known: dict[str, bool] = {}
        self._values: dict[str, str] = {}
        """Of the options that have only one."""
        for condition in conditions:
            self._assume(condition, True)

    def excludes(self, other: Build) -> bool:
        return self._denies(other) or other._denies(self)

    def holds(self, condition: Condition, features: list[str]) -> bool:
        """In the one of these builds that is nearest to a test build with these features."""
        known = self._known.get(condition.text)
        if known is not None:
            return known
        name = condition.name
        if not condition.is_option:
            results = [self.holds(part, features) for part in condition.parts]
            return all(results) if name == "all(" else any(results) == (name == "any(")
        if self._verdict(condition) is False:
            return False
        is_enabled = name.startswith('feature="') and name[9:-1] in features
        return is_enabled or name in ASSUMED or name.startswith("target_has_atomic")

    def _denies(self, other: Build) -> bool:
        return any(self._verdict(condition) is False for condition in other.conditions)

    def _verdict(self, condition: Condition) -> bool | None:
        known, name = self._known.get(condition.text), condition.name
        if known is not None:
            return known
        if condition.is_option:
            return False if self._values.get(name.partition("=")[0], name) != name else None
        results = [self._verdict(part) for part in condition.parts]
        if name == "all(":
            return False if False in results else None if None in results else True
        if True in results:
            return name == "any("
        return None if None in results else name == "not("

    def _assume(self, condition: Condition, value: bool) -> None:
        name, parts = condition.name, condition.parts
        if condition.is_option and value:
            self._enable(name)
        self._known.setdefault(condition.text, value)
        if name == "not(" or len(parts) == 1 or name == ("all(" if value else "any("):
            for part in parts:
                self._assume(part, value != (name == "not("))

    def _enable(self, first: str) -> None:
        pending = [first]
        while pending:
            option = pending.pop()
            if option in self._known:
                continue
            self._known[option] = True
            name = option.partition("=")[0]
            if name in SINGLE_VALUED:
                self._values[name] = option
            if name == "feature":
                pending += [f'feature="{implied}"' for implied in self._implied_features.get(option[9:-1], [])]
            elif option in UNIX_SYSTEMS:
                pending.append("unix")
            elif option == "unix":
                self._known.setdefault("windows", False)
            elif option == "windows":
                self._known.setdefault("unix", False)
                self._values["target_os"] = option


def parse(text: str) -> Condition:
    groups: list[tuple[str, list[Condition]]] = [("all(", [])]
    for token in _TOKEN.findall(text):
        if token.endswith("("):
            groups.append((token, []))
        elif token != ")":
            groups[-1][1].append(Condition(SYNONYMS.get(token, token), []))
        elif len(groups) > 1:
            name, parts = groups.pop()
            groups[-1][1].append(Condition(name, parts) if len(groups) < MAX_NESTING else Condition("unknown", []))
    return Condition("all(", groups[0][1])
