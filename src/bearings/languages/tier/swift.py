"""Swift."""

import tree_sitter_swift

from bearings.languages.tier.description import Description
from bearings.languages.tier.parsing import first_branches

PATTERNS = """
(class_declaration declaration_kind: "extension" name: (_) @name) @extension
(class_declaration declaration_kind: "struct" name: (_) @name) @struct
(class_declaration declaration_kind: "enum" name: (_) @name) @enum
(class_declaration name: (type_identifier) @name) @class
(protocol_declaration name: (_) @name) @interface
(enum_entry name: (simple_identifier) @name) @enumerator
(typealias_declaration "typealias" . (type_identifier) @name) @alias
(associatedtype_declaration "associatedtype" . (type_identifier) @name) @alias

(function_declaration name: NAME @name) @function
(protocol_function_declaration name: NAME @name) @function
(init_declaration "init" @name) @constructor
(deinit_declaration "deinit" @name) @function
(subscript_declaration "subscript" @name) @property
(protocol_property_declaration (pattern (simple_identifier) @name)) @property
(class_body (property_declaration (pattern (simple_identifier) @name) (computed_property)) @property)
(enum_class_body (property_declaration (pattern (simple_identifier) @name) (computed_property)) @property)
(class_body (property_declaration (pattern (simple_identifier) @name)) @variable)
(enum_class_body (property_declaration (pattern (simple_identifier) @name)) @variable)
(source_file (property_declaration (pattern (simple_identifier) @name)) @variable)

(inheritance_specifier inherits_from: (user_type) @base)

(call_expression . (_) @call.method.function.type (call_suffix . [(value_arguments "(") (lambda_literal)]))
(constructor_expression constructed_type: (user_type) @call.type)
"""

# The grammar calls a function's result its name too.
FUNCTION_NAME = """[
  (simple_identifier) (custom_operator) (bang)
  "==" "!=" "===" "!==" "<" ">" "<=" ">=" "+" "-" "*" "/" "%" "+=" "-=" "*=" "/=" "%=" "|" "&" "^" "<<" ">>" "~"
]"""

DESCRIPTION = Description(tree_sitter_swift.language, PATTERNS.replace("NAME", FUNCTION_NAME), mend=first_branches)
