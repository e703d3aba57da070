"""What holds for every request: it names this server, comes from no other site, and gets a locked-down reply."""

from __future__ import annotations

from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

CONTENT_SECURITY_POLICY = (
    "default-src 'none'",
    *(f"{kind}-src 'self'" for kind in ("script", "style", "img", "connect", "worker")),
    "base-uri 'none'",
    "form-action 'none'",
    "frame-ancestors 'none'",
    # No string can become markup or script. The one policy gives only the address of the worker in keeper.js.
    "require-trusted-types-for 'script'",
    "trusted-types keeper",
)
HEADERS = {
    "Content-Security-Policy": "; ".join(CONTENT_SECURITY_POLICY),
    "Cache-Control": "no-store",  # A browser's cache is on disk.
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
}


class Guard:
    """`host` is the one spelling that is served. Not `localhost`: another process can own that port on `::1`."""

    def __init__(self, app: ASGIApp, host: str) -> None:
        self._app = app
        self._origin = f"http://{host}"
        self._host = host

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_locked_down(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(HEADERS)
            await send(message)

        headers = Headers(scope=scope)
        app = self._app
        if headers.getlist("host") != [self._host]:
            app = _refusal(f"This page is served only as {self._origin}/.")
        elif headers.getlist("origin") not in ([], [self._origin]):
            app = _refusal("Other sites may not call this server.")
        await app(scope, receive, send_locked_down)


def _refusal(message: str) -> JSONResponse:
    return JSONResponse({"error": message, "kind": "forbidden"}, 403)
