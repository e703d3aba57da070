"""The parser, and the numbers of the node kinds and fields that the hot loops compare."""

import tree_sitter_python
from tree_sitter import Language, Parser, Tree

GRAMMAR = Language(tree_sitter_python.language())


def parse(text: bytes) -> Tree:
    return Parser(GRAMMAR).parse(text)


def kind(name: str) -> int:
    number = GRAMMAR.id_for_node_kind(name, True)
    assert number, name
    return number


def _field(name: str) -> int:
    number = GRAMMAR.field_id_for_name(name)
    assert number, name
    return number


AS_PATTERN = kind("as_pattern")
ASSIGNMENT = kind("assignment")
ATTRIBUTE = kind("attribute")
BINARY_OPERATOR = kind("binary_operator")
BLOCK = kind("block")
BOOLEAN_OPERATOR = kind("boolean_operator")
CALL = kind("call")
COMMENT = kind("comment")
CONDITIONAL = kind("conditional_expression")
EXPRESSION_STATEMENT = kind("expression_statement")
GENERATOR = kind("generator_expression")
IDENTIFIER = kind("identifier")
INTEGER = kind("integer")
INTERPOLATION = kind("interpolation")
KEYWORD_ARGUMENT = kind("keyword_argument")
LIST_SPLAT = kind("list_splat")
PAIR = kind("pair")
SLICE = kind("slice")
STRING = kind("string")
SUBSCRIPT = kind("subscript")
EXTRAS = frozenset({COMMENT, kind("line_continuation")})

ALIAS = _field("alias")
ARGUMENTS = _field("arguments")
BODY = _field("body")
FUNCTION = _field("function")
LEFT = _field("left")
MEMBER = _field("attribute")
NAME = _field("name")
OBJECT = _field("object")
OPERATOR = _field("operator")
PARAMETERS = _field("parameters")
RETURN_TYPE = _field("return_type")
RIGHT = _field("right")
SUPERCLASSES = _field("superclasses")
TYPE = _field("type")
TYPE_PARAMETERS = _field("type_parameters")
VALUE = _field("value")
