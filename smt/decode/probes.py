"""Questions to a decoder beyond its best translations: a phrase's options, and the best way to a given translation."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from smt._ext import feature_forced, options_listed
from smt._ext.decode_feature import Scorer
from smt.arrays import Hashes, Ids
from smt.decode.decoder import Decoder
from smt.decode.features import Feature, Workplace
from smt.decode.results import NBest
from smt.decode.sentence import Sentence
from smt.errors import SmtError

_NO_THRESHOLD = 1e30


class Option(NamedTuple):
    """`words` are ids, factor by factor. `estimate` ranks a phrase's options: their score out of context."""

    words: list[list[int]]
    values: list[float]
    links: list[tuple[int, int]]
    estimate: float


class Goal:
    """A translation of at least one word, and how near to it the search came. Slots have the marks of their values.

    Attributes:
        offered: By word of the goal, whether some option writes it there.
        usable: By source word, 1 plus the last place in the goal at which one of its options begins, or 0.
        reached: By count, whether some hypothesis wrote just that many of the goal's words.
    """

    def __init__(self, words: Ids, marks: Hashes, source_marks: Hashes) -> None:
        self.words, self.marks, self.source_marks = words, marks, source_marks
        self.offered, self.usable = np.zeros(len(words), np.uint8), np.zeros(len(source_marks), np.int32)
        self.reached = np.eye(1, len(words) + 1, dtype=np.uint8)[0]

    @property
    def has_options(self) -> bool:
        return bool(self.offered.all() and self.usable.all())


class _Probe(Feature):
    tunable = False

    def default_weights(self) -> list[float]:
        return [1.0]

    def added_to(self, decoder: Decoder, **search: object) -> Decoder:
        model = replace(decoder.model, features=[*decoder.model.features, self])
        settings = replace(decoder.settings, mbr=0, **search)  # type: ignore[arg-type]
        return Decoder(model, np.append(decoder.weights, self.default_weights()), settings)


@dataclass(frozen=True, eq=False)
class _Listing(_Probe):
    options: list[Option]

    def source(self, scorer: Scorer, column: int, workplace: Workplace) -> options_listed.ListedOptions:
        return options_listed.ListedOptions(scorer, lambda *fields: self.options.append(Option(*fields)))


@dataclass(frozen=True, eq=False)
class _Forcing(_Probe):
    goal: Callable[[], Goal]

    def kernel(self, column: int, workplace: Workplace) -> feature_forced.Forced:
        return feature_forced.Forced(column, self.goal)

    def source(self, scorer: Scorer, column: int, workplace: Workplace) -> feature_forced.FittingOptions:
        return feature_forced.FittingOptions(self.goal)


def options_of(decoder: Decoder, phrase: Sentence) -> list[Option]:
    """What the tables offer the search for the whole of `phrase`, best first."""
    listing = _Listing("", [])
    next(listing.added_to(decoder, beam=1).decode([replace(phrase, hints=())], threads=1))
    return listing.options


class ForcedDecoder:
    """Searches the translations that have given words, with no pruning but the `beam`. It serves one thread."""

    _goal: Goal

    def __init__(self, decoder: Decoder, beam: int) -> None:
        forcing = _Forcing("", lambda: self._goal)
        self._decoder = forcing.added_to(decoder, algorithm="stack", beam=beam, threshold=_NO_THRESHOLD)

    def decode(self, sentence: Sentence, goal: Goal) -> NBest | None:
        """The best way to the goal, if there is one."""
        self._goal = goal
        try:
            found = next(self._decoder.decode([sentence], threads=1))
        except SmtError:  # no hypothesis came to the end
            return None
        reached = np.isfinite(found.scores[0]) and len(found.words) == len(goal.words)
        return replace(found, features=found.features[:, :-1]) if reached else None
