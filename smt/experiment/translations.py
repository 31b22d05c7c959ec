"""What a model says about a translation, beyond its text."""

from dataclasses import dataclass

from smt.decode import LogLinearModel, NBest, Origin
from smt.experiment.memory import Match
from smt.experiment.pipeline import Input, Pipeline
from smt.text.clitics import join_clitics


@dataclass(frozen=True)
class PhrasePair:
    """One phrase of a translation. `origin` is "table", "unknown", "given" (by the glossary) or "memory".

    `start` is the place of its first token in the source. An unknown word's `handling` is "copied", "dropped", or
    the source of the guess that stands for it: "stem", "lexicon" or "name". A guess has a `confidence` from 0 to 1.
    """

    source: str
    target: str
    origin: str
    start: int = 0
    handling: str | None = None
    confidence: float | None = None


@dataclass(frozen=True)
class Translation:
    """`score` is the weighted sum of the `features`, and `phrases` stand in the translation's order.

    `match` is the nearest pair in the memory. If it is exact, the first translation is the stored one, and carries the
    score and features of the search's best.
    """

    text: str
    score: float
    features: dict[str, list[float]]
    phrases: list[PhrasePair]
    match: Match | None = None

    @property
    def unknown(self) -> list[str]:
        return [phrase.source for phrase in self.phrases if phrase.origin == "unknown"]


def describe(
    pipeline: Pipeline, model: LogLinearModel, item: Input, found: NBest, stored: Match | None
) -> list[Translation]:
    """A sentence's translations with different texts, any `stored` one first."""
    translations: dict[str, Translation] = {}

    def add(text: str, rank: int, phrases: list[PhrasePair]) -> None:
        values = model.by_name(found.features[rank])
        translations.setdefault(
            text, Translation(text, float(found.scores[rank]), values, phrases, stored or item.match)
        )

    source_words = join_clitics if pipeline.source_reader.segmenter else list

    def pair(phrase: list[int], ids: list[int], tokens: list[str]) -> PhrasePair:
        start, end, first, last, origin = phrase
        texts = " ".join(source_words(item.typed[start:end])), " ".join(pipeline.typist.whole_words(tokens))
        if origin == Origin.GIVEN and (guess := item.guesses.get((start, *ids[first:last]))):
            return PhrasePair(*texts, "unknown", start, *guess)
        handling = ("copied" if tokens else "dropped") if origin == Origin.UNKNOWN else None
        return PhrasePair(*texts, Origin(origin).name.lower(), start, handling)

    if stored:
        add(stored.target, 0, [PhrasePair(stored.source, stored.target, "memory")])
    for rank in range(len(found)):
        ids = found.words_of(rank)[:, 0].tolist()
        spelt = zip(found.phrases_of(rank).tolist(), pipeline.spell(item, found, rank), strict=True)
        add(pipeline.type(item, found, rank), rank, [pair(phrase, ids, tokens) for phrase, tokens in spelt])
    return list(translations.values())
