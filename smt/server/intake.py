"""Reads a request, and refuses one that is malformed, too large or without the key."""

import secrets
from collections.abc import AsyncGenerator, Mapping
from typing import Any, TypeVar
from urllib.parse import parse_qsl

from fastapi import HTTPException, Request
from pydantic import ValidationError
from pydantic_core import from_json
from starlette.formparsers import MultiPartException, MultiPartParser

from smt.server.messages import Question
from smt.server.settings import ServerSettings

Q = TypeVar("Q", bound=Question)
JSON, FORM, MULTIPART = "application/json", "application/x-www-form-urlencoded", "multipart/form-data"


async def read_question(request: Request, kind: type[Q], settings: ServerSettings) -> Q:
    try:
        fields = _form(request.scope["query_string"]) | await _fields(request, settings)
    except (ValueError, MultiPartException):
        raise HTTPException(400, f"The body cannot be read. Send UTF-8, as an {JSON} object or as a form.") from None
    if settings.api_key:
        _require_key(fields.get("api_key") or request.headers.get("authorization", ""), settings.api_key)
    try:
        question = kind.model_validate({name: value for name, value in fields.items() if value is not None})
    except ValidationError as error:
        first = error.errors()[0]
        raise HTTPException(400, f"Invalid request: {first['loc'][0]}: {first['msg']}.") from None
    if sum(max(len(text), 1) for text in texts_of(question)) > settings.max_characters:
        raise _too_large(settings)
    return question


def texts_of(question: Question) -> list[str]:
    return [question.q] if isinstance(question.q, str) else question.q


async def _fields(request: Request, settings: ServerSettings) -> dict[str, Any]:
    kind = request.headers.get("content-type", "").partition(";")[0].strip().lower()
    if kind == MULTIPART:
        return dict(await MultiPartParser(request.headers, _body(request, settings), max_files=0).parse())
    body = b"".join([chunk async for chunk in _body(request, settings)])
    if kind != JSON:
        return _form(body)
    if not isinstance(fields := from_json(body), Mapping):
        raise ValueError
    return dict(fields)


async def _body(request: Request, settings: ServerSettings) -> AsyncGenerator[bytes]:
    if int(request.headers.get("content-length", 0)) > settings.max_body:
        raise _too_large(settings)
    size = 0
    async for chunk in request.stream():
        if (size := size + len(chunk)) > settings.max_body:
            raise _too_large(settings)
        yield chunk


def _form(body: bytes) -> dict[str, Any]:
    """Starlette's reader takes bytes that are not escaped, as `curl -d` sends them, for Latin-1."""
    return dict(parse_qsl(body.decode(), keep_blank_values=True, errors="strict"))


def _require_key(given: object, key: str) -> None:
    if not secrets.compare_digest(str(given).removeprefix("Bearer ").encode(), key.encode()):
        raise HTTPException(403, "Invalid API key. Give this server's key as api_key.")


def _too_large(settings: ServerSettings) -> HTTPException:
    return HTTPException(413, f"The request is over the limit of {settings.max_characters:,} characters. Split it.")
