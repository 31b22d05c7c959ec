"""The answers to the service's questions, apart from HTTP."""

import asyncio
import re
from collections.abc import Sequence
from typing import Any

from smt.experiment.model import Model, Terms
from smt.experiment.passages import read_passages
from smt.experiment.phrase_links import phrase_links
from smt.experiment.reader import SURFACE
from smt.experiment.translations import Translation
from smt.server.batcher import Batcher
from smt.server.messages import Detection, LinkedSentence, LinkedTranslation, MemoryMatch, Phrases
from smt.text import normalize
from smt.text.passage import Passage
from smt.work import thread_count

_WORD = re.compile(r"[^\W\d_]+")
_TEXT_ONLY = 0  # the kind of a line that needs no list of translations


class Translator:
    """With `markup`, plain text keeps its tags and placeholders. Up to `max_queue` requests are in hand at once."""

    def __init__(self, model: Model, terms: Terms, markup: bool, threads: int | None, max_queue: int) -> None:
        self._model, self._glossary, self._markup = model, model.glossary(terms), markup
        self.languages = model.pipeline.source_reader.lang, model.pipeline.target_reader.lang
        self.batcher = Batcher(self._work, thread_count(threads), max_queue)

    async def translate(self, texts: Sequence[str], is_html: bool, alternatives: int) -> list[list[str]]:
        """Each text's translation and then its alternatives, of which the nth takes each sentence's nth."""
        passages, answers = await self._ask(texts, is_html, alternatives + 1 if alternatives else _TEXT_ONLY)

        def version(passage: Passage, rank: int) -> str:
            if not alternatives:
                return passage.join([answers[line] for line in passage.lines])
            return passage.join(
                [answers[line][rank if rank < len(answers[line]) else 0].text for line in passage.lines]
            )

        return [list(dict.fromkeys(version(p, rank) for rank in range(alternatives + 1))) for p in passages]

    async def phrases(self, text: str, alternatives: int) -> Phrases:
        (passage,), answers = await self._ask([text], False, alternatives + 1)
        translated = passage.join([answers[line][0].text for line in passage.lines])
        return Phrases(translatedText=translated, sentences=[_linked(s, answers[s]) for s in passage.sentences])

    def detect(self, text: str) -> list[Detection]:
        """For the source language and then the target's."""
        pipeline, words = self._model.pipeline, _WORD.findall(normalize(text).lower())
        known = (
            sum(word in side.vocabularies[SURFACE] for word in words) for side in (pipeline.source, pipeline.target)
        )
        return [
            Detection(language=language, confidence=round(100 * count / max(len(words), 1), 1))
            for language, count in zip(self.languages, known, strict=True)
        ]

    async def _ask(self, texts: Sequence[str], is_html: bool, count: int) -> tuple[list[Passage], dict[str, Any]]:
        passages = read_passages(self._model, texts, markup=self._markup, is_html=is_html)
        lines = list(dict.fromkeys(line for passage in passages for line in passage.lines))
        return passages, dict(zip(lines, await asyncio.wrap_future(self.batcher.submit(lines, count)), strict=True))

    def _work(self, lines: list[str], count: int) -> Sequence[str | list[Translation]]:
        if count == _TEXT_ONLY:
            return self._model.translate(lines, glossary=self._glossary, threads=1)
        return self._model.n_best(lines, count, glossary=self._glossary, threads=1)


def _linked(source: str, found: Sequence[Translation]) -> LinkedSentence:
    translations = [LinkedTranslation(text=t.text, score=t.score, links=list(phrase_links(source, t))) for t in found]
    match = MemoryMatch(**vars(found[0].match)) if found[0].match else None
    return LinkedSentence(source=source, translations=translations, match=match)
