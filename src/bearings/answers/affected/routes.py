"""URL routes as Django, Flask, FastAPI, Express and Spring register them, and tests' requests. Read from text."""

from __future__ import annotations

import itertools
import re
from typing import NamedTuple

ANY = "*"
"""A segment that a parameter fills."""
REST = "**"
MAX_CALL_BYTES = 50_000  # Of one registration with its handler.
MAX_REGISTRATIONS = 2000  # In one file. More are generated.
MAX_PATHS = 20  # Of one Spring mapping.

_PATH = rb"""\(\s*(?:path=|rule=|route=)?[rf]?(?P<quote>['"`])(?P<path>[^'"`\n]{0,300})(?P=quote)"""
_VERBS = b"get|post|put|patch|delete|options|head|all|use|route|api_route|websocket|add_url_rule|add_api_route|register"
_REGISTRATION = re.compile(rb"(?:\.(?P<verb>" + _VERBS + rb")|(?<![\w.])(?:path|re_path|url))" + _PATH)
_RESOURCE = re.compile(rb"""\.add_resource\(\s*[\w.]+\s*,\s*['"](?P<path>/[^'"\n]*)""")
_RECEIVER = re.compile(rb"(@?)[\w.$]*?([\w$]*|\))\s*$")
_CLIENTS = re.compile(rb"(?i)client|axios|request|agent|https?$|session|fetch|cache|map$|^cy$|^ky$|^got$")
_TOKEN = re.compile(rb"""[()]|"(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*'|`[^`]*`|(?<!\S)(?://|#\s)[^\n]*""")
_CHAINED = re.compile(rb"\s*\.\w+\(")
_NAME = re.compile(rb"""\b(?:name|endpoint|basename)\s*=\s*['"]([\w.:-]+)['"]""")
_DECORATED = re.compile(rb"^[ \t]*(?:async[ \t]+)?(?:def|class)[ \t]+(\w+)", re.MULTILINE)
_OWN_PREFIX = re.compile(rb"""\b(?:APIRouter|Blueprint|Router)\([^()]*?\b(?:url_)?prefix\s*[=:]\s*['"]([^'"]*)['"]""")
_MOUNT = re.compile(
    rb"""\b(?:include_router|register_blueprint)\((?P<what>[^()]*?)\b(?:url_)?prefix\s*=\s*['"](?P<path>[^'"]*)['"]"""
)
_GROUP = re.compile(r"\((?:[^()]|\([^()]*\))*\)|<[^<>]*>|\$?\{[^{}]*\}|\[[^\[\]]*\]")
_PARAMETER = re.compile(r"^:|[\0*+\\]|%[sd(]")
_STRING = re.compile(rb"""(['"`])((?:\{[^{}\n]{0,80}\}|[^'"`\s\\]){1,300}?)\1(\s*\+)?""")
_MAPPING = re.compile(rb"@(?:Request|Get|Post|Put|Patch|Delete)Mapping\b(\s*\()?")
_MAPPED_PATHS = re.compile(rb"""(?:^\(|\b(?:value|path)\s*=)\s*(\{(?:"[^"]*"|[^"}])*\}|"[^"]*")""")
_CLASS_FOLLOWS = re.compile(rb"(?:\s|@[\w.]++(?:\([^()]*\))?|public|final|abstract)*+(?:class|interface)\s")
_HOST = re.compile(r"^\w+://[^/]*")


class Route(NamedTuple):
    first: int
    last: int
    """The lines of the call that registers it."""
    path: str
    name: str
    """What `reverse` or `url_for` knows it by."""
    decorated: str
    """The name of the function that it decorates."""
    is_prefix: bool
    """Whether it serves all that lies below its path."""
    text: bytes


class Request(NamedTuple):
    """A string that may be a URL, or the name of a route."""

    written: str
    line: int
    segments: tuple[str, ...]


def routes_in(text: bytes) -> list[Route]:
    routes = []
    matches = sorted([*_REGISTRATION.finditer(text), *_RESOURCE.finditer(text)], key=lambda match: match.start())
    line, counted_to = 1, 0
    for match in matches[:MAX_REGISTRATIONS]:
        line += text.count(b"\n", counted_to, match.start())
        counted_to = match.start()
        if route := _route(text, match, line):
            routes.append(route)
    return routes


def spring_routes_in(text: bytes) -> list[Route]:
    """The mapping of a class is the prefix of those that follow it."""
    routes, prefixes = [], [""]
    line, counted_to = 1, 0
    for match in list(_MAPPING.finditer(text))[:MAX_REGISTRATIONS]:
        line += text.count(b"\n", counted_to, match.start())
        counted_to = match.start()
        end = _end_of_call(text, match.end() - 1, chained=False) if match[1] else match.end()
        listed = _MAPPED_PATHS.search(text[match.end() - 1 : end])
        paths = listed[1].decode(errors="replace").split('"')[1::2] if listed else [""]
        if _CLASS_FOLLOWS.match(text, end):
            prefixes = paths
            continue
        call = text[match.start() : end]
        for prefix, path in itertools.islice(itertools.product(prefixes, paths), MAX_PATHS):
            joined = "/" + "/".join(filter(None, f"{prefix}/{path}".split("/")))
            routes.append(Route(line, line + call.count(b"\n"), joined, "", "a method", False, call))
    return routes


def own_prefixes(text: bytes) -> list[str]:
    """Of the routers that a file makes."""
    return [prefix.decode(errors="replace") for prefix in _OWN_PREFIX.findall(text)]


def mounts_in(text: bytes) -> list[tuple[int, int, str, bytes]]:
    """Where a file puts other routers: first and last line, prefix, and the text that names the router."""
    mounts = [(route.first, route.last, route.path, route.text) for route in routes_in(text) if route.is_prefix]
    for match in _MOUNT.finditer(text):
        line = text.count(b"\n", 0, match.start()) + 1
        mounts.append((line, line + match[0].count(b"\n"), match["path"].decode(errors="replace"), match["what"]))
    return mounts


def requests_in(text: bytes) -> list[Request]:
    found = []
    line, counted_to = 1, 0
    for match in _STRING.finditer(text):
        line += text.count(b"\n", counted_to, match.start())
        counted_to = match.start()
        written = match[2].decode(errors="replace")
        url = _GROUP.sub("\0", _HOST.sub("", written)).partition("?")[0].partition("#")[0]
        segments: tuple[str, ...] = ()
        if url.startswith(("/", "\0/")):
            segments = (*_segments(url), *([REST] if match[3] and url.endswith("/") else [])) or ("",)
        found.append(Request(written, line, segments))
    return found


def pattern_of(path: str, *, is_prefix: bool = False) -> tuple[str, ...]:
    spans = "<path:" in path or ":path}" in path or ".*" in path or ".+" in path or path.endswith("*")
    segments = _segments(_GROUP.sub("\0", path.lstrip("^").rstrip("$?").replace("\\.", ".").replace("\\-", "-")))
    if spans and ANY in segments:
        return (*segments[: segments.index(ANY)], REST)
    if path.endswith("?") and segments[-1:] == (ANY,):
        return (*segments[:-1], REST)
    return (*segments, REST) if is_prefix else segments


def has_literal(pattern: tuple[str, ...]) -> bool:
    return any(segment not in (ANY, REST) for segment in pattern)


def fits(pattern: tuple[str, ...], request: Request) -> bool:
    """A pattern with a fixed segment may be mounted anywhere, so it need only fit the end of the URL."""
    if not request.segments:
        return False
    segments = () if request.segments == ("",) else request.segments
    if not has_literal(pattern):
        return _shared(pattern, segments) >= 0
    return any(_shared(pattern, segments[start:]) > 0 for start in range(len(segments)))


def is_named(route: Route, request: Request) -> bool:
    """As in `reverse("shop:pay")` and `url_for("shop.pay")`. A router gives a view set several names."""
    name = request.written.rpartition(":")[2]
    if route.decorated:
        name = name.rpartition(".")[2]
    return bool(route.name) and (name == route.name or (route.is_prefix and name.startswith(f"{route.name}-")))


def _shared(pattern: tuple[str, ...], segments: tuple[str, ...]) -> int:
    """How many fixed segments the two have in common, or -1 if they differ."""
    shared = 0
    for wanted, given in zip((*pattern, ""), (*segments, ""), strict=False):
        if wanted == REST or (given == REST and wanted):
            break
        if wanted != given and not (wanted and given and ANY in (wanted, given)):
            return -1
        shared += wanted == given and wanted not in (ANY, "")
    return shared


def _segments(path: str) -> tuple[str, ...]:
    return tuple(ANY if _PARAMETER.search(segment) else segment for segment in path.split("/") if segment)


def _route(text: bytes, match: re.Match[bytes], line: int) -> Route | None:
    path, verb = match["path"].decode(errors="replace"), match.groupdict().get("verb")
    before = _RECEIVER.search(text[max(match.start() - 60, 0) : match.start()])
    assert before is not None
    is_decorator = bool(before[1])
    if verb and not is_decorator:
        is_path = b"router" in before[2].lower() if verb == b"register" else path.startswith(("/", "*"))
        if not is_path or _CLIENTS.search(before[2]):
            return None
    elif verb and (verb in (b"register", b"patch") and not path.startswith("/") and path):
        return None
    end = _end_of_call(text, text.index(b"(", match.start()), chained=verb == b"route" and not is_decorator)
    call = text[match.start() : end]
    if not is_decorator and b"," not in call and verb != b"route":
        return None
    function = _DECORATED.search(text, end, end + MAX_CALL_BYTES) if is_decorator else None
    decorated = function[1].decode() if function else ""
    names = _NAME.findall(call) if verb != b"use" else []
    name = names[-1].decode() if names else decorated
    is_prefix = verb in (b"use", b"register") or b"include(" in call or call.rstrip(b") \n,").endswith(b".urls")
    return Route(line, line + call.count(b"\n"), path, name, decorated, is_prefix, call)


def _end_of_call(text: bytes, opening: int, *, chained: bool) -> int:
    depth = 0
    for token in _TOKEN.finditer(text, opening, opening + MAX_CALL_BYTES):
        depth += (token[0] == b"(") - (token[0] == b")")
        if not depth and not (chained and _CHAINED.match(text, token.end())):
            return token.end()
    return opening
