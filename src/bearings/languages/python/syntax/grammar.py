"""What each token can do in an expression."""

from typing import Final

from bearings.languages.python.syntax.cursor import KEYWORDS
from bearings.languages.python.syntax.tokens import END

# How tightly operators bind.
CONDITIONAL: Final = 1
OR: Final = 2
AND: Final = 3
NOT: Final = 4
COMPARISON: Final = 5
BIT_OR: Final = 6
BIT_XOR: Final = 7
BIT_AND: Final = 8
SHIFT: Final = 9
SUM: Final = 10
PRODUCT: Final = 11
UNARY: Final = 12
POWER: Final = 13
AWAIT: Final = 14
POSTFIX: Final = 15

_ARITHMETIC: Final = {
    "|": (BIT_OR, "or"),
    "^": (BIT_XOR, "xor"),
    "&": (BIT_AND, "and"),
    "<<": (SHIFT, "lshift"),
    ">>": (SHIFT, "rshift"),
    "+": (SUM, "add"),
    "-": (SUM, "sub"),
    "*": (PRODUCT, "mul"),
    "/": (PRODUCT, "truediv"),
    "//": (PRODUCT, "floordiv"),
    "%": (PRODUCT, "mod"),
    "@": (PRODUCT, "matmul"),
    "**": (POWER, "pow"),
}
BINARY_METHODS: Final = {symbol: f"__{name}__" for symbol, (_, name) in _ARITHMETIC.items()}
AUGMENTED_METHODS: Final = {f"{symbol}=": f"__i{name}__" for symbol, (_, name) in _ARITHMETIC.items()}
UNARY_METHODS: Final = {"-": "__neg__", "+": "__pos__", "~": "__invert__"}

TIGHTNESS: Final[dict[str, int]] = (
    {symbol: tightness for symbol, (tightness, _) in _ARITHMETIC.items()}
    | dict.fromkeys(["<", ">", "==", "!=", "<=", ">=", "in", "is", "not"], COMPARISON)
    | {"if": CONDITIONAL, "or": OR, "and": AND, "(": POSTFIX, "[": POSTFIX}
)
"""Of each token that can follow an operand, but for attributes and `:=`."""
ENDINGS: Final = frozenset([",", ")", "]", "}", ":", END, "=", ";", "for", "async", "as", "else", "from"]).union(
    AUGMENTED_METHODS
)
"""The tokens that end any expression."""
RESERVED: Final = KEYWORDS.union(ENDINGS, TIGHTNESS, "{~$?`!\\.", ["->", ":=", "..."])
"""The tokens that are neither a name, nor a number, nor a string."""
