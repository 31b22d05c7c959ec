"""Stands around every request: checks whom it is addressed to, and turns failures into answers."""

import logging
import traceback
from dataclasses import dataclass

from fastapi import Request
from fastapi.responses import JSONResponse
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect
from starlette.types import ASGIApp, Receive, Scope, Send

from smt.errors import SmtError
from smt.server.batcher import QueueFullError
from smt.server.settings import ServerSettings, is_loopback


async def refusal(request: Request, error: Exception) -> JSONResponse:
    """The answer for an error, in LibreTranslate's form."""
    if isinstance(error, HTTPException):
        return JSONResponse({"error": error.detail}, error.status_code, error.headers)
    if isinstance(error, QueueFullError):
        return JSONResponse({"error": "The server's queue is full. Try again shortly."}, 429, {"Retry-After": "1"})
    if isinstance(error, SmtError | ClientDisconnect):
        return JSONResponse({"error": str(error)}, 400)
    # An exception's message may quote the text, so only its type and its place are logged.
    place = "".join(traceback.format_tb(error.__traceback__))
    logging.getLogger(__name__).error("A request failed with %s at\n%s", type(error).__name__, place)
    return JSONResponse({"error": "The server failed to translate this text."}, 500)


@dataclass(frozen=True)
class Guard:
    app: ASGIApp
    settings: ServerSettings

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self.app(scope, receive, send)
        request = Request(scope)
        try:
            # Else any web page could read the memory, by pointing a name of its own at this machine.
            if not self.settings.api_key and not is_loopback(request.url.hostname or ""):
                raise HTTPException(403, "Without an API key, this server answers only as localhost or 127.0.0.1.")
            await self.app(scope, receive, send)
        except Exception as error:
            await (await refusal(request, error))(scope, receive, send)
