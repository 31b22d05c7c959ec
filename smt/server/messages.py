"""What requests and answers hold. The names are LibreTranslate's, and the descriptions appear in the OpenAPI file."""

from typing import Annotated, Literal

from pydantic import BaseModel, Field

MOST_ALTERNATIVES = 10
_Alternatives = Annotated[int, Field(ge=0, le=MOST_ALTERNATIVES, description="Further translations to list.")]


class Question(BaseModel):
    q: str = Field(description="The text.")
    api_key: str | None = Field(None, description="If the server has a key. Or send Authorization: Bearer KEY.")


class TranslateQuestion(Question):
    q: str | list[str] = Field(description="The text, or a list of texts.")  # type: ignore[assignment]
    source: str = Field("auto", description="The model's source language, or auto.")
    target: str = Field(description="The model's target language.")
    format: Literal["text", "html"] = Field("text", description="In html, the markup is kept.")
    alternatives: _Alternatives = 0


class PhrasesQuestion(Question):
    alternatives: _Alternatives = 0


class Detection(BaseModel):
    language: str
    confidence: float = Field(description="The percentage of the words that the model knows in this language.")


class Translated(BaseModel):
    translatedText: str | list[str] = Field(description="A list if q is one, like the other fields.")
    detectedLanguage: Detection | list[Detection] | None = Field(None, description="Only if source is auto.")
    alternatives: list[str] | list[list[str]] | None = Field(None, description="Only if some were asked for.")


class LinkedTranslation(BaseModel):
    text: str
    score: float
    links: list[tuple[int, int, int, int, str]] = Field(
        description="Each phrase's start and end in the source and in the text, in code points, and its origin."
    )


class MemoryMatch(BaseModel):
    source: str
    target: str
    similarity: float
    exact: bool


class LinkedSentence(BaseModel):
    source: str
    translations: list[LinkedTranslation] = Field(description="The best first.")
    match: MemoryMatch | None = Field(description="The nearest pair in the model's memory.")


class Phrases(BaseModel):
    translatedText: str
    sentences: list[LinkedSentence]


class Language(BaseModel):
    code: str
    name: str
    targets: list[str] = Field(description="The languages that it can be translated into.")


class FrontendSettings(BaseModel):
    charLimit: int
    keyRequired: bool
    apiKeys: bool
    language: dict[str, Language] = Field(description="The source and the target.")
    frontendTimeout: int = 500
    suggestions: bool = False
    filesTranslation: bool = False
    supportedFilesFormat: list[str] = []


class Health(BaseModel):
    status: Literal["ok"] = "ok"
    pending: int = Field(description="The requests that are waiting or being translated.")


class Refusal(BaseModel):
    error: str = Field(description="The cause and the remedy.")
