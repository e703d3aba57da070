"""Ruby."""

import re

import tree_sitter_ruby

from bearings.languages.tier.description import Description

PATTERNS = """
(module name: (_) @name) @module
(class name: (_) @name) @class
(assignment left: [(constant) (scope_resolution)] @name) @variable
(operator_assignment left: (constant) @name) @variable

((method name: (_) @name) @constructor (#eq? @name "initialize"))
(method name: (_) @name) @function
(singleton_method name: (_) @name) @function
(alias name: (_) @name) @function
((call !receiver method: (identifier) @_macro arguments: (argument_list . (simple_symbol) @name)) @function
  (#any-of? @_macro "alias_method" "define_method"))
((call !receiver method: (identifier) @_macro arguments: (argument_list (simple_symbol) @name)) @property
  (#any-of? @_macro "attr" "attr_reader" "attr_writer" "attr_accessor"))

(superclass [(constant) (scope_resolution)] @base)
((call !receiver method: (identifier) @_macro arguments: (argument_list [(constant) (scope_resolution)] @base))
  (#any-of? @_macro "include" "prepend" "extend"))

((call receiver: [(constant) (scope_resolution)] @call.type method: (identifier) @_method) (#eq? @_method "new"))
(assignment left: (call method: (_) @call.setter))
(call receiver: (_) method: (_) @call.method)
(call !receiver method: (_) @call.method.function)
(body_statement (identifier) @call.method.function)
"""

_OPENS_BLOCK = re.compile(rb"\s*+(?:(?:if|unless|while|until|case|begin)\b|.*\bdo(?: \|[^|]*+\|)?\s*+$)")


def without_unended(text: bytes) -> bytes:
    """Blank the first line of each block that, by its indentation, has no `end` yet."""
    lines = text.split(b"\n")
    blocks: list[tuple[int, int]] = []
    for number, line in enumerate(lines):
        code = line.lstrip()
        indentation = len(line) - len(code)
        while code and blocks and blocks[-1][1] >= indentation:
            first, opened_at = blocks.pop()
            if opened_at > indentation or not code.startswith((b"end", b"els", b"when", b"in ", b"rescue", b"ensure")):
                lines[first] = b" " * len(lines[first])
        if _OPENS_BLOCK.match(line) and not code.rstrip().endswith(b" end"):
            blocks.append((number, indentation))
    return b"\n".join(lines)


DESCRIPTION = Description(
    tree_sitter_ruby.language, PATTERNS, separator="::", comment=rb"#+", reopens_types=True, mend=without_unended
)
