"""C#."""

import tree_sitter_c_sharp

from bearings.languages.tier.description import Description
from bearings.languages.tier.parsing import first_branches

PATTERNS = """
(namespace_declaration name: (_) @name) @namespace
(file_scoped_namespace_declaration name: (_) @name) @package
(class_declaration name: (_) @name) @class
(record_declaration "struct" name: (_) @name) @struct
(record_declaration name: (_) @name) @class
(struct_declaration name: (_) @name) @struct
(interface_declaration name: (_) @name) @interface
(enum_declaration name: (_) @name) @enum
(enum_member_declaration name: (_) @name) @enumerator
(delegate_declaration name: (_) @name) @alias

(method_declaration name: (_) @name) @function
(local_function_statement name: (_) @name) @function
(constructor_declaration name: (_) @name) @constructor
(destructor_declaration "~" @name name: (_) @name) @function
(operator_declaration "operator" @name operator: _ @name) @function
(conversion_operator_declaration "operator" @name type: (_) @name) @function
(property_declaration name: (_) @name) @property
(indexer_declaration "this" @name) @property
(event_declaration name: (_) @name) @property
(record_declaration (parameter_list (parameter name: (_) @name) @variable))
(field_declaration (variable_declaration (variable_declarator name: (_) @name))) @variable
(event_field_declaration (variable_declaration (variable_declarator name: (_) @name))) @variable

(base_list [(identifier) (generic_name) (qualified_name)] @base)
(primary_constructor_base_type type: (_) @base)

(invocation_expression function: (_) @call.method.function)
(object_creation_expression type: (_) @call.type)
"""

DESCRIPTION = Description(tree_sitter_c_sharp.language, PATTERNS, mend=first_branches)
