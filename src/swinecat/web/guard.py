"""Who may call the server."""

import hmac
import ipaddress

from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'self'; img-src 'self' data: blob:; frame-ancestors 'none'; base-uri 'none'"
    ),
    "Cross-Origin-Resource-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cache-Control": "no-store",
}


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host.strip("[]")).is_loopback
    except ValueError:
        return host.lower() == "localhost"


class Guard:
    """Turns away other web sites, and callers without the token if there is one."""

    def __init__(self, app: ASGIApp, token: str | None) -> None:
        self._app, self._token = app, token

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        refusal = self._refusal(scope) if scope["type"] == "http" else None
        await (refusal or self._app)(scope, receive, send_with_headers)

    def _refusal(self, scope: Scope) -> JSONResponse | None:
        headers = Headers(scope=scope)
        host = headers.get("host", "localhost")
        # A site can point its own name at this machine, and so pass for the same origin.
        name = host if host.endswith("]") else host.rsplit(":", 1)[0]
        if not self._token and not is_loopback(name):
            return _refuse(403, "Use the address localhost, or start the server with a token.")
        if not scope["path"].startswith("/api/"):
            return None
        origin = headers.get("origin", f"//{host}").partition("//")[2]
        if origin != host or headers.get("sec-fetch-site") in ("cross-site", "same-site"):
            return _refuse(403, "Other web sites may not call this server.")
        if self._token and scope["path"] != "/api/health":
            scheme, _, given = headers.get("authorization", "").partition(" ")
            same = hmac.compare_digest(given.encode("latin-1"), self._token.encode())
            if not (same and scheme.lower() == "bearer"):
                return _refuse(401, "Send the header `Authorization: Bearer TOKEN`.")
        return None


def _refuse(status: int, detail: str) -> JSONResponse:
    challenge = {"WWW-Authenticate": "Bearer"} if status == 401 else None
    return JSONResponse({"detail": detail}, status, challenge)
