"""What type a value has, if it is an instance of one."""

from bearings.facts.entries import Entry
from bearings.semantics.values import Instance, Value


def project_type(value: Value) -> Entry | None:
    if type(value) is Instance:
        type_ = value.type
        if not isinstance(type_, str):
            return type_
    return None


def outside_name(value: Value) -> str:
    """The name of a type that the project does not define. It is empty for any other value."""
    if type(value) is Instance:
        type_ = value.type
        if isinstance(type_, str):
            return type_
    return ""
