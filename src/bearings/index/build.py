"""Whether this installation's hot modules are compiled."""

from importlib.machinery import SourceFileLoader
from importlib.util import find_spec


def is_compiled() -> bool:
    spec = find_spec("bearings.semantics.resolver")
    return spec is not None and not isinstance(spec.loader, SourceFileLoader)
