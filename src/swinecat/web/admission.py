"""The bounded queue: it limits the uploads in hand, by their number and their size."""

import asyncio

from starlette.datastructures import Headers
from starlette.exceptions import HTTPException
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from swinecat.web.limits import Limits


class Admission:
    """Counts each POST from its first byte until its answer is sent."""

    def __init__(self, app: ASGIApp, limits: Limits) -> None:
        self._app, self._limits = app, limits
        self._requests = self._bytes = 0

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope.get("method") != "POST":
            return await self._app(scope, receive, send)
        received = 0

        async def counted() -> Message:
            nonlocal received
            try:
                async with asyncio.timeout(self._limits.silent_seconds):
                    message = await receive()
            except TimeoutError:
                raise HTTPException(408, "The upload stalled. Send it again.") from None
            size = len(message.get("body", b""))
            received, self._bytes = received + size, self._bytes + size
            if refusal := self._refusal(received, self._bytes):
                raise refusal
            return message

        announced = int(Headers(scope=scope).get("content-length", 0))
        full = self._requests >= self._limits.waiting_requests
        if refusal := self._refusal(announced, self._bytes + announced, full):
            body = {"detail": refusal.detail}
            return await JSONResponse(body, refusal.status_code, refusal.headers)(
                scope, receive, send
            )
        self._requests += 1
        try:
            return await self._app(scope, counted, send)
        finally:
            self._requests, self._bytes = self._requests - 1, self._bytes - received

    def _refusal(self, own: int, in_all: int, full: bool = False) -> HTTPException | None:
        if own > self._limits.request_bytes:
            most = self._limits.request_bytes / 2**20
            return HTTPException(
                413, f"A request holds up to {most:g} MB. Send fewer files in each."
            )
        if full or in_all > self._limits.waiting_bytes:
            return HTTPException(503, "The queue is full. Try again shortly.", {"Retry-After": "1"})
        return None
