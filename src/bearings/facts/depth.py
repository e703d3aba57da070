"""Limits on nesting are counted, since compiled code crashes where Python would raise `RecursionError`."""


class TooDeepError(Exception):
    """Whoever catches this must put `Depth.level` back to what it was."""


class Depth:
    """The limit, times the calls that one level takes, must stay well below Python's usual 1,000 frames."""

    def __init__(self, limit: int) -> None:
        self.limit = limit
        self.level = 0

    def enter(self) -> None:
        if self.level >= self.limit:
            raise TooDeepError
        self.level += 1

    def leave(self) -> None:
        self.level -= 1
