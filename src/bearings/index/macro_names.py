"""Finds which of some macros a file names."""

from collections.abc import Mapping

from bearings.facts.word_filter import words_of

MAX_NAMES_SEARCHED = 20  # For more, splitting a file into words is quicker than searching it for each.


class MacroNames:
    def __init__(self, treatments: Mapping[str, str]) -> None:
        self._treatments = {name.encode(): treatment for name, treatment in treatments.items()}
        self._unusual = [name for name in self._treatments if words_of(name) != {name}]
        """With a dollar sign or another script's letters, and so not among a file's words."""

    def named_in(self, text: bytes, words: set[bytes]) -> dict[str, str]:
        names = (self._treatments.keys() & words).union([name for name in self._unusual if name in text])
        return {name.decode(): self._treatments[name] for name in sorted(names)}

    def any_in(self, text: bytes) -> bool:
        if len(self._treatments) <= MAX_NAMES_SEARCHED and not any(name in text for name in self._treatments):
            return False
        return bool(self.named_in(text, words_of(text)))
