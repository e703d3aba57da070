"""What a language of the symbol tier says of itself."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

from tree_sitter import Language, Parser, Query


@dataclass(frozen=True)
class Description:
    grammar: Callable[[], object]
    patterns: str
    """A tree-sitter query. Where two patterns give the same `@name`, the first counts. The captures are:

    - `@KIND` with `@name`: a definition of that kind of symbol. In a type, a function is a method
      and a variable a field.
    - `@package` with `@name`: a namespace that lasts until the next one.
    - `@extension` with `@name`: adds members and bases to a type that is defined elsewhere.
    - `@anonymous`: a type with no name.
    - `@base`: names a base of the type around it.
    - `@call.SORT.SORT`: ends in the name of what is called, which may be a `method`, `function`, `setter` or `type`.
    """
    separator: str = "."
    comment: bytes = rb"///?|/\*+|\*+/?"
    """What the lines of a comment start with."""
    reopens_types: bool = False
    """Whether types of one full name are one type, in whatever file."""
    mend: Callable[[bytes], bytes] | None = None
    """Rewrites source that the grammar stumbles on, and moves nothing. It is tried on a file with errors."""

    @cached_property
    def parser(self) -> Parser:
        return Parser(self._language)

    @cached_property
    def query(self) -> Query:
        return Query(self._language, self.patterns)

    @cached_property
    def _language(self) -> Language:
        return Language(self.grammar())
