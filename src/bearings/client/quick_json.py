"""JSON through the standard library's C core. Importing `json` loads `re`, which costs as much as starting Python.

That core is private and changes between Python's releases, so `json` takes over whenever it fails.
"""

from __future__ import annotations

import _json

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


class _Rules:
    strict = True
    object_hook = object_pairs_hook = array_hook = None
    parse_int = int
    parse_float = parse_constant = float


def loads(text: str) -> Any:
    try:
        value, end = _json.make_scanner(_Rules)(text, 0)  # type: ignore[arg-type]
        if end == len(text.rstrip(" \t\r\n")):
            return value
    except Exception:  # The core cannot word its errors without the package.
        pass
    import json

    return json.loads(text)


def dumps(value: object) -> str:
    """One line of ASCII, so that a file name that is not UTF-8 arrives unchanged."""
    try:
        encode = _json.make_encoder(None, _refuse, _json.encode_basestring_ascii, None, ":", ",", False, False, True)
        return "".join(encode(value, 0))
    except (AttributeError, TypeError):
        import json

        return json.dumps(value, separators=(",", ":"))


def _refuse(value: object) -> None:
    raise TypeError(f"{type(value).__name__} is not JSON data")
