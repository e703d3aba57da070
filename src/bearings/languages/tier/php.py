"""PHP."""

import tree_sitter_php

from bearings.languages.tier.description import Description

PATTERNS = """
(namespace_definition name: (_) @name body: (_)) @namespace
(namespace_definition name: (_) @name !body) @package
(class_declaration name: (_) @name) @class
(interface_declaration name: (_) @name) @interface
(trait_declaration name: (_) @name) @trait
(enum_declaration name: (_) @name) @enum
(enum_case name: (_) @name) @enumerator
(anonymous_class) @anonymous

((method_declaration name: (_) @name) @constructor (#eq? @name "__construct"))
(method_declaration name: (_) @name) @function
(function_definition name: (_) @name) @function
(const_declaration (const_element . (name) @name)) @variable
(property_declaration (property_element name: (variable_name (name) @name))) @variable
(property_promotion_parameter name: (variable_name (name) @name)) @variable
((function_call_expression
  function: (name) @_function
  arguments: (arguments . (argument [(string . (string_content) @name .) (encapsed_string . (string_content) @name .)]))
  ) @variable (#eq? @_function "define"))

(base_clause [(name) (qualified_name)] @base)
(class_interface_clause [(name) (qualified_name)] @base)
(use_declaration [(name) (qualified_name)] @base)

(function_call_expression function: [(name) (qualified_name)] @call.function)
(member_call_expression name: (name) @call.method)
(nullsafe_member_call_expression name: (name) @call.method)
(scoped_call_expression name: (name) @call.method)
(object_creation_expression [(name) (qualified_name)] @call.type)
"""

DESCRIPTION = Description(tree_sitter_php.language_php, PATTERNS, separator="::")
