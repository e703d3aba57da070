"""Finds the Rust code that a run of Cargo left out, and the features that would bring it in."""

import os
import re
from collections.abc import Collection

from bearings.diagnostics import configurations, projects, source
from bearings.diagnostics.configurations import table
from bearings.diagnostics.drivers import cfg, rust_toolchain
from bearings.diagnostics.drivers.cargo import Selection, Verdict
from bearings.diagnostics.drivers.cfg import Condition, Gate
from bearings.diagnostics.failures import CannotCheckError
from bearings.diagnostics.launch import Launcher


class Features:
    def __init__(self, launcher: Launcher) -> None:
        self._launcher = launcher
        self._project = launcher.project
        self._platform: set[str] | None = None
        self._macros: dict[str, tuple[source.Stamp | None, dict[str, Condition]]] = {}
        self._compiled_with: dict[str, set[str]] = {}

    def remember(self, verdict: Verdict) -> None:
        """Cargo does not say which features a crate had when it failed."""
        self._compiled_with |= verdict.features

    def left_out(self, path: str, text: str, lines: Collection[int], verdict: Verdict) -> list[Gate]:
        """The gates over these lines that the default features leave shut. One may cover the whole file."""
        if not lines:
            return []
        macros = self._gating_macros(verdict) if re.search(r"^\s*\w+! *\{", text, re.MULTILINE) else {}
        gates = [gate for gate in cfg.gates(text, macros) if _touches(gate, lines)]
        if path not in verdict.checked and (above := self._module_conditions(path, verdict)):
            gates = [gate._replace(condition=cfg.every([*above, gate.condition])) for gate in gates]
            gates.insert(0, Gate(1, text.rstrip("\n").count("\n") + 1, cfg.every(above), ()))
        package = self.package_of(path)
        features = self._compiled_with.get(package) or self._closure(package, {"default"})
        return [gate for gate in gates if not self._holds(gate.condition, package, features, verdict)]

    def selection_for(self, path: str, gate: Gate, verdict: Verdict) -> Selection | None:
        """The fewest features that open a gate, if any do."""
        package = self.package_of(path)
        named = [name for name in dict.fromkeys(gate.condition.features()) if name in self._declared(package)]
        for with_defaults in (True, False):
            for features in (*([name] for name in named), named):
                selection = Selection(package, frozenset(features), with_defaults)
                if self.opens(selection, gate, verdict):
                    return selection
        return None

    def opens(self, selection: Selection, gate: Gate, verdict: Verdict) -> bool:
        wanted = {*selection.features, *(["default"] if selection.with_defaults else [])}
        features = self._closure(selection.package, wanted)
        return self._holds(gate.condition, selection.package, features, verdict, tests=selection.with_defaults)

    def package_of(self, path: str) -> str:
        levels = projects.ancestors(os.path.dirname(path), self._project.root)
        return next((level for level in levels if _has_manifest(level)), self._project.folder)

    def _holds(
        self, condition: Condition, package: str, features: set[str], verdict: Verdict, *, tests: bool = True
    ) -> bool:
        options = {*(f'feature="{name}"' for name in features), *verdict.set_by_scripts.get(package, ())}
        if re.search(r"\b(?!(?:feature|test|all|any|not)\b)\w", re.sub(r'".*?"', "", str(condition))):
            self._platform = self._platform or rust_toolchain.platform_options(self._launcher)
            options |= self._platform
        is_tested = tests and verdict.untested.keys().isdisjoint(("", package))
        return condition.holds(options) or (is_tested and condition.holds(options | {"test"}))

    def _module_conditions(self, path: str, verdict: Verdict) -> list[Condition]:
        """Those on the `mod` lines that lead to a file."""
        conditions = []
        macros = self._gating_macros(verdict)
        module = os.path.dirname(path) if os.path.basename(path) == "mod.rs" else path.removesuffix(".rs")
        for level in projects.ancestors(module, self.package_of(path)):
            folder, name = os.path.split(level)
            parents = [f"{folder}.rs", *(os.path.join(folder, each) for each in ("mod.rs", "lib.rs", "main.rs"))]
            declaring = [
                gate for parent in parents for gate in cfg.gates(_text(parent), macros) if name in gate.modules
            ]
            conditions += [gate.condition for gate in declaring[-1:]]
        return conditions

    def _gating_macros(self, verdict: Verdict) -> dict[str, Condition]:
        for path in verdict.checked:
            stamp = source.stamp(path)
            if path not in self._macros or self._macros[path][0] != stamp:
                self._macros[path] = stamp, cfg.gating_macros(_text(path))
        return {name: condition for _, macros in self._macros.values() for name, condition in macros.items()}

    def _closure(self, package: str, features: set[str]) -> set[str]:
        """With those that they switch on."""
        declared = self._declared(package)
        found = list(features)
        for name in found:
            implied = (each.partition("/")[0] for each in declared.get(name, ()))
            found += [each for each in implied if each in declared and each not in found]
        return set(found)

    @staticmethod
    def _declared(package: str) -> dict[str, list[str]]:
        """A package's features. An optional dependency is one, unless a feature names it with `dep:`."""
        manifest = configurations.read(os.path.join(package, "Cargo.toml"))
        listed = table(manifest, "features").items()
        declared = {name: list(map(str, implied)) for name, implied in listed if isinstance(implied, list)}
        hidden = {each for implied in declared.values() for each in implied}
        for name in table(manifest, "dependencies"):
            if table(manifest, "dependencies", name).get("optional") and f"dep:{name}" not in hidden:
                declared.setdefault(name, [])
        return declared


def _touches(gate: Gate, lines: Collection[int]) -> bool:
    return any(line in lines for line in range(gate.first, gate.last + 1))


def _has_manifest(folder: str) -> bool:
    return os.path.isfile(os.path.join(folder, "Cargo.toml"))


def _text(path: str) -> str:
    try:
        return source.read(path)
    except CannotCheckError:
        return ""
