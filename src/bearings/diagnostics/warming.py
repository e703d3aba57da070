"""Starts the servers that a conversation is likeliest to need, since a cold one takes a first edit's whole wait."""

from collections import defaultdict

from bearings.diagnostics import settings, source
from bearings.diagnostics.pool import Pool

MAX_WARMED = 3
LEAST_SHARE = 0.1  # Of the source files. A stray script is not worth a server's memory.
MAX_COMPARED = 5_000  # Files of one language whose times are looked at.


def warm(pool: Pool) -> None:
    """For each main language, check the file that was written last: work usually goes on in its project."""
    chosen = pool.settings()
    files = pool.checkable(pool.guide.listing())
    by_language: defaultdict[str, list[str]] = defaultdict(list)
    for path in files:
        language = chosen.language_of(path)
        if language and settings.extension_of(path) in language.extensions:
            by_language[language.name].append(path)
    for own in sorted(by_language.values(), key=len, reverse=True)[:MAX_WARMED]:
        if len(own) >= LEAST_SHARE * len(files):
            latest = max(own[:MAX_COMPARED], key=lambda path: (source.stamp(path) or (0, 0))[1])
            for session in pool.by_session([latest]):
                session.warm_up([latest])
