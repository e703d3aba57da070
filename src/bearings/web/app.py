"""HTTP: the static files, and `POST /api/NAME` with JSON in and out."""

from __future__ import annotations

import asyncio
import json
import logging
import os
from collections.abc import Callable
from typing import Any

import msgspec
from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.requests import ClientDisconnect, Request
from starlette.responses import FileResponse, Response
from starlette.routing import Mount, Route
from starlette.staticfiles import StaticFiles
from starlette.types import ASGIApp

from bearings.errors import BearingsError, InputError, NotReadyError
from bearings.sandbox import peers
from bearings.web import files
from bearings.web.access import Access, AccessError
from bearings.web.api import Api
from bearings.web.guard import Guard
from bearings.web.inside import RefusedError
from bearings.workspace.sensitive import ConfirmationNeededError

STATIC = os.path.join(os.path.dirname(__file__), "static")
MAX_BODY_BYTES = 6 * files.MAX_BYTES + 65_536  # JSON can spell one byte of a file with six.
MAX_SESSION_BYTES = 1024  # The one call that strangers can make.

_log = logging.getLogger(__name__)


class TooLargeError(InputError):
    """A request's body is past its limit."""


class UnknownCallError(InputError):
    """The API has no call of that name."""


# The first that fits decides.
FAILURES = (
    (AccessError, 401, "locked"),
    (RefusedError, 403, "refused"),
    (UnknownCallError, 404, "unknown"),
    (ConfirmationNeededError, 409, "confirm"),
    (files.ChangedError, 409, "changed"),
    (TooLargeError, 413, "too_large"),
    (InputError, 400, "input"),
    (NotReadyError, 503, "not_ready"),
    (Exception, 500, "failed"),
)


class _Session(msgspec.Struct, forbid_unknown_fields=True):
    code: str


def create_app(api: Api, access: Access, host: str) -> ASGIApp:
    async def page(request: Request) -> Response:
        return FileResponse(os.path.join(STATIC, "index.html"))

    async def call(request: Request) -> Response:
        try:
            return _json(await _answer(api, access, request))
        except ClientDisconnect:
            return Response(status_code=400)
        except Exception as error:
            if not isinstance(error, BearingsError):
                _log.exception("A call of the page failed")
            status, kind = next((status, kind) for type_, status, kind in FAILURES if isinstance(error, type_))
            return _json({"error": str(error), "kind": kind}, status)

    routes = [
        Route("/", page),
        Route("/api/{name:path}", call, methods=["POST"]),
        Mount("/static", StaticFiles(directory=STATIC)),
    ]
    return Guard(Starlette(routes=routes), host)


async def _answer(api: Api, access: Access, request: Request) -> object:
    name = request.path_params["name"]
    token = request.headers.get("authorization", "").removeprefix("Bearer ")
    if name == "session":
        session = await _parameters(request, _Session, MAX_SESSION_BYTES)
        return {"token": await run_in_threadpool(access.exchange, session.code, token, _judge_of_peer(request))}
    probation = access.check(token)
    if name not in api.calls:
        raise UnknownCallError(f"There is no call {name!r:.100}; use {', '.join(api.calls)}.")
    call = api.calls[name]
    parameters = await _parameters(request, call.shape, MAX_BODY_BYTES)
    if call.changes:
        await asyncio.sleep(probation)
        access.check(token)
    return await run_in_threadpool(call.answer, parameters)


def _judge_of_peer(request: Request) -> Callable[[bool], bool]:
    client, server = tuple(request.scope["client"]), tuple(request.scope["server"])
    return lambda needs_proof: peers.may_be_confined(client, server, needs_proof=needs_proof)


async def _parameters(request: Request, shape: type[msgspec.Struct], limit: int) -> Any:
    body = bytearray()
    async for chunk in request.stream():
        body += chunk
        if len(body) > limit:
            raise TooLargeError(f"This request may have at most {limit:,} bytes.")
    try:
        return msgspec.convert(json.loads(body or b"{}"), shape)
    except (ValueError, RecursionError, msgspec.ValidationError) as error:
        raise InputError(f"Bad request: {error!s:.300}.".replace("`$.", "`")) from error


def _json(data: object, status: int = 200) -> Response:
    # The standard encoder, as it can escape the surrogates that stand for a file name's undecodable bytes.
    text = json.dumps(data, separators=(",", ":"), default=msgspec.structs.asdict)
    return Response(text, status, media_type="application/json")
