"""The service's routes."""

from functools import cache
from importlib.metadata import version
from pathlib import Path
from typing import Any

from fastapi import FastAPI, Request
from fastapi.responses import HTMLResponse
from starlette.exceptions import HTTPException

from smt.experiment.page import render
from smt.server import messages
from smt.server.guard import Guard, refusal
from smt.server.intake import FORM, JSON, MULTIPART, read_question, texts_of
from smt.server.settings import ServerSettings
from smt.server.translator import Translator
from smt.text import language_of

_HERE = Path(__file__).parent
_NAMES = {"ar": "Arabic", "de": "German", "en": "English", "es": "Spanish", "fr": "French", "ru": "Russian"}
_REFUSALS = {
    400: "The request is malformed, or names a language that the model lacks.",
    403: "The API key is missing or wrong.",
    413: "The request is over the limit of characters.",
    429: "The queue is full. Try again shortly.",
}


def create_app(translator: Translator, settings: ServerSettings) -> FastAPI:
    app = FastAPI(
        title="factored-smt",
        version=version("factored-smt"),
        docs_url=None,  # FastAPI's own pages load scripts from elsewhere
        redoc_url=None,
        telemetry={"auto_configure": False, "tracing": False, "metrics": False, "logs": False},
        exception_handlers={HTTPException: refusal},
    )
    app.add_middleware(Guard, settings=settings)
    source, target = (
        messages.Language(code=code, name=_NAMES.get(code, code), targets=list(translator.languages[place:]))
        for place, code in enumerate(translator.languages, 1)
    )

    @app.post("/translate", response_model_exclude_none=True, **_takes(messages.TranslateQuestion))
    async def translate(request: Request) -> messages.Translated:
        """Translate running text, a list of texts or HTML."""
        question = await read_question(request, messages.TranslateQuestion, settings)
        if language_of(question.source) not in ("auto", source.code) or language_of(question.target) != target.code:
            raise HTTPException(400, f"This server translates from {source.code} to {target.code} only.")
        texts = texts_of(question)
        found = await translator.translate(texts, question.format == "html", question.alternatives)
        fields: dict[str, Any] = {"translatedText": [versions[0] for versions in found]}
        if question.alternatives:
            fields["alternatives"] = [versions[1:] for versions in found]
        if language_of(question.source) == "auto":
            fields["detectedLanguage"] = [translator.detect(text)[0] for text in texts]
        single = isinstance(question.q, str)
        return messages.Translated(**{name: values[0] if single else values for name, values in fields.items()})

    @app.post("/phrases", **_takes(messages.PhrasesQuestion))
    async def phrases(request: Request) -> messages.Phrases:
        """Translate a text, and give each sentence's phrase links, alternatives and nearest match in the memory."""
        question = await read_question(request, messages.PhrasesQuestion, settings)
        return await translator.phrases(question.q, question.alternatives)

    @app.post("/detect", **_takes(messages.Question))
    async def detect(request: Request) -> list[messages.Detection]:
        """Tell which of the model's two languages a text is in."""
        question = await read_question(request, messages.Question, settings)
        return [max(translator.detect(question.q), key=lambda detection: detection.confidence)]

    @app.get("/languages")
    async def languages() -> list[messages.Language]:
        """List the model's two languages."""
        return [source, target]

    @app.get("/frontend/settings")
    async def frontend_settings() -> messages.FrontendSettings:
        """Give the limits that a client should know."""
        keyed, pair = bool(settings.api_key), {"source": source, "target": target}
        return messages.FrontendSettings(
            charLimit=settings.max_characters, keyRequired=keyed, apiKeys=keyed, language=pair
        )

    @app.get("/health")
    async def health() -> messages.Health:
        """Answer at once, however long the queue is."""
        return messages.Health(pending=translator.batcher.pending)

    @cache
    def page(name: str) -> str:
        values = {"source": source, "target": target, "settings": settings, "api": app.openapi()}
        return render(_HERE / name, translator.languages, **values)

    @app.get("/", include_in_schema=False)
    async def home() -> HTMLResponse:
        return HTMLResponse(page("home.html"))

    @app.get("/docs", include_in_schema=False)
    async def docs() -> HTMLResponse:
        return HTMLResponse(page("docs.html"))

    return app


def _takes(question: type[messages.Question]) -> dict[str, Any]:
    """What OpenAPI is to say of a route that reads its own body."""
    content = {kind: {"schema": question.model_json_schema()} for kind in (JSON, FORM, MULTIPART)}
    return {
        "openapi_extra": {"requestBody": {"required": True, "content": content}},
        "responses": {status: {"model": messages.Refusal, "description": why} for status, why in _REFUSALS.items()},
    }
