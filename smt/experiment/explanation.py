"""Why a model translates a sentence as it does, and why not as its reference does."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import compress
from typing import Literal

import numpy as np

from smt.arrays import Hashes
from smt.corpus.files import require_same_length
from smt.corpus.text import Text
from smt.decode import Decoder, NBest, Sentence
from smt.decode.features import Translation as TranslationStep
from smt.decode.probes import ForcedDecoder, Goal
from smt.experiment.lines import Lines
from smt.experiment.model import Model, Terms
from smt.experiment.pipeline import Input
from smt.experiment.slots import marks_of
from smt.experiment.translations import describe
from smt.text.slots import SLOTS

Verdict = Literal["produced", "scored lower", "lost in search", "unreachable"]
_ROUNDING = 1e-5  # the search sums in single precision
_FAR = 20  # a distortion limit that seldom binds
_MORE_OPTIONS, _LONGER_JUMPS = "limit = 0 for its translation table", f"a distortion limit of {_FAR}"
_VERDICT_BEAM, _REMEDY_BEAM = 50_000, 1000


@dataclass(frozen=True)
class Phrase:
    """A phrase pair as typed, and as the decoder's tokens by factor. It translates source tokens `start` to `end`.

    `origin` is a PhrasePair's or, for an unknown word, its `handling`.
    """

    start: int
    end: int
    source: str
    target: str
    origin: str
    source_factors: dict[str, Sequence[str]]
    target_factors: dict[str, Sequence[str]]


@dataclass(frozen=True)
class Derivation:
    """One way to a translation. `weighted` is each feature's part of the `score`."""

    text: str
    score: float
    phrases: list[Phrase]
    features: dict[str, list[float]]
    weighted: dict[str, float]


@dataclass(frozen=True)
class Diagnosis:
    """What became of a reference. Either it has a `derivation`, the best one, or the later fields say why not.

    Attributes:
        tokens: The reference as the model reads it.
        reached: How many of them, from the start, the search got through.
        unwritten: Those that no option for this sentence writes.
        untranslated: The source tokens of which no option occurs in the reference.
        remedy: The settings with which the model would reach it, if any were found.
    """

    text: str
    verdict: Verdict
    tokens: list[str]
    derivation: Derivation | None = None
    reached: int = 0
    unwritten: list[str] = field(default_factory=list)
    untranslated: list[str] = field(default_factory=list)
    remedy: str | None = None


@dataclass(frozen=True)
class Explanation:
    """`best` is what the search finds. Where the memory holds the line, `smt translate` gives the `stored` text."""

    line: int
    source: str
    best: Derivation
    weights: dict[str, list[float]]
    stored: str | None
    reference: Diagnosis | None


class Explainer:
    """It serves one caller, and searches on `threads`."""

    def __init__(self, model: Model, glossary: Terms = None, threads: int | None = 1) -> None:
        self._threads = threads
        self._model, self._glossary = model.with_search(mbr=0), model.glossary(glossary)

    def explain(self, source: Lines, references: Lines | None = None) -> Iterator[Explanation]:
        """One for each line. A blank line or reference gets no diagnosis."""
        pipeline = self._model.pipeline
        tokens = pipeline.analyse(source)
        inputs = self._model.prepare(tokens, self._glossary, self._threads)
        if references is not None:
            require_same_length({source.name: source, references.name: references})
            target = pipeline.read_pairs(source, references)[1]
            surface, typed = list(target.surface.sentences()), list(target.typed.sentences())
            marks = _slot_marks(target.surface, target.typed), _slot_marks(tokens.surface, tokens.typed)
        found = self._model.decoder.decode([item.sentence for item in inputs], threads=self._threads)
        for row, (item, stored) in enumerate(zip(inputs, pipeline.exact_matches(source.lines, inputs), strict=True)):
            best, diagnosis = self._derivation(item, next(found)), None
            if references is not None and surface[row] and item.typed:
                goal = Goal(item.sentence.target[0].add(surface[row]), marks[0][row], marks[1][row])
                diagnosis = self._diagnose(item, best, goal, references.lines[row], typed[row])
            line, weights = source.first_line + row, self._model.weights
            yield Explanation(line, source.lines[row], best, weights, stored.target if stored else None, diagnosis)

    def _derivation(self, item: Input, found: NBest) -> Derivation:
        model, pipeline = self._model, self._model.pipeline
        (translation,) = describe(pipeline, model.features, item, found, None)
        words = [v.spell(ids) for v, ids in zip(item.sentence.target, found.words.T.tolist(), strict=True)]
        phrases = [
            Phrase(
                *(start, end, pair.source, pair.target, pair.handling or pair.origin),
                {name: run[start:end] for name, run in zip(pipeline.source.factors, item.sentence.tokens, strict=True)},
                {name: run[first:last] for name, run in zip(pipeline.target.factors, words, strict=True)},
            )
            for pair, (start, end, first, last, _) in zip(translation.phrases, found.phrases.tolist(), strict=True)
        ]
        parts = model.features.by_name(found.features[0] * model.decoder.weights)
        weighted = {name: sum(values) for name, values in parts.items()}
        return Derivation(translation.text, translation.score, phrases, translation.features, weighted)

    def _diagnose(self, item: Input, best: Derivation, goal: Goal, text: str, tokens: list[str]) -> Diagnosis:
        found = self._forced.decode(item.sentence, goal)
        forced = self._derivation(item, found) if found else None
        if best.text.split() == text.split() or (forced and forced.text == best.text):
            return Diagnosis(text, "produced", tokens, best, len(tokens))
        if forced:
            better = forced.score > best.score + _ROUNDING * (1 + abs(best.score))
            return Diagnosis(text, "lost in search" if better else "scored lower", tokens, forced, len(tokens))
        reached = int(np.flatnonzero(goal.reached)[-1])
        lacking = list(compress(tokens, goal.offered == 0)), list(compress(item.typed, goal.usable == 0))
        return Diagnosis(text, "unreachable", tokens, None, reached, *lacking, self._remedy(item.sentence, goal))

    def _remedy(self, sentence: Sentence, goal: Goal) -> str | None:
        """Longer jumps take long to try, and are no use while a word lacks options."""
        unlimited, far, both = self._loosened
        needs_options = not goal.has_options
        if unlimited.decode(sentence, goal):
            return _MORE_OPTIONS
        if not needs_options and far.decode(sentence, goal):
            return _LONGER_JUMPS
        return f"{_MORE_OPTIONS} and {_LONGER_JUMPS}" if goal.has_options and both.decode(sentence, goal) else None

    @cached_property
    def _forced(self) -> ForcedDecoder:
        return ForcedDecoder(self._model.decoder, _VERDICT_BEAM)

    @cached_property
    def _loosened(self) -> list[ForcedDecoder]:
        decoder = self._model.decoder
        unlimited, far = without_limits(decoder), replace(decoder.settings, distortion_limit=_FAR)
        jumping = (Decoder(model, decoder.weights, far) for model in (decoder.model, unlimited.model))
        return [ForcedDecoder(loosened, _REMEDY_BEAM) for loosened in (unlimited, *jumping)]


def without_limits(decoder: Decoder) -> Decoder:
    """With every entry of the tables that begin a path and write the surface. The others' entries would multiply."""
    model, first = decoder.model, {path.steps[0] for path in decoder.model.paths}
    for feature in decoder.model.features:
        if isinstance(feature, TranslationStep) and feature.name in first and 0 in feature.outputs:
            model = model.with_feature(replace(feature, limit=0))
    return Decoder(model, decoder.weights, decoder.settings)


def _slot_marks(surface: Text, typed: Text) -> list[Hashes]:
    """For each sentence, the mark of each slot's value, and 0 for each word."""
    is_slot = np.isin(surface.ids, surface.vocabulary.lookup(SLOTS))
    return np.split(marks_of(typed) * is_slot, typed.offsets[1:-1])
