from bearings.facts.expressions import Call, Expr, Member, Name
from bearings.facts.expressions import NamedOp as Op

__all__ = ["Call", "Expr", "Member", "Name", "Op", "either", "instance", "outside", "own"]


def instance(type_: Expr) -> Op:
    """A value of a type."""
    return Op("instance", (type_,))


def outside(name: str, *arguments: Expr) -> Op:
    """A value of a type that the project does not define, such as `int`."""
    return Op("outside", (name, *arguments))


def either(*options: Expr) -> Op:
    return Op("either", options)


def own(key: str) -> Op:
    """What this very file publishes under a key."""
    return Op("own", (key,))
