"""Kotlin."""

import re

import tree_sitter_kotlin

from bearings.languages.tier.description import Description

PATTERNS = """
(package_header (qualified_identifier) @name) @package
(class_declaration "interface" name: (_) @name) @interface
(class_declaration (modifiers (class_modifier "enum")) name: (_) @name) @enum
(class_declaration name: (_) @name) @class
; The grammar takes an annotated `annotation class A` for an expression.
((infix_expression (identifier) @_keyword . (identifier) @name .) @class (#eq? @_keyword "class"))
(object_declaration name: (_) @name) @class
(companion_object name: (_) @name) @class
(object_literal) @anonymous
(enum_entry (identifier) @name) @enumerator
(type_alias type: (_) @name) @alias

(function_declaration name: (_) @name) @function
(secondary_constructor "constructor" @name) @constructor
(class_parameter ["val" "var"] . (identifier) @name) @variable
(source_file (property_declaration (variable_declaration (identifier) @name)) @variable)
(class_body (property_declaration (variable_declaration (identifier) @name)) @variable)
(enum_class_body (property_declaration (variable_declaration (identifier) @name)) @variable)

(delegation_specifier (user_type) @base)
(delegation_specifier (constructor_invocation (user_type) @base @call.type))
(explicit_delegation (user_type) @base)

(call_expression . (_) @call.method.function.type)
(infix_expression . (_) . (identifier) @call.method.function . (_))
"""

_SPACE_BEFORE_BRACE = re.compile(rb"(?<=[^\s{;,]) (?=\})")


def end_members(text: bytes) -> bytes:
    """The grammar wants a line break or a semicolon after the last member of `class A { val b = 1 }`."""
    return _SPACE_BEFORE_BRACE.sub(b";", text)


DESCRIPTION = Description(tree_sitter_kotlin.language, PATTERNS, mend=end_members)
