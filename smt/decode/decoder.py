"""Sets up the search for a model, and runs it on threads."""

import math
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain
from typing import Literal, TypeAlias

import numpy as np

from smt._ext.decode_feature import Feature as Kernel
from smt._ext.decode_feature import Scorer
from smt._ext.decode_table import Table
from smt._ext.decode_worker import Worker
from smt._ext.feature_ngram import NgramFeature
from smt._ext.options_direct import GivenOptions, UnknownWords
from smt._ext.options_paths import MappedOptions
from smt._ext.search_beam import Beam, Strategy
from smt._ext.search_cube import CubePruning
from smt._ext.search_refine import StateRefinement
from smt._ext.search_screen import Screening
from smt._ext.search_stacks import LONGEST_JUMP, Search
from smt.arrays import Doubles
from smt.decode.features import Step, TableFeature, UnknownPenalty, Workplace
from smt.decode.model import LogLinearModel
from smt.decode.python_features import SentenceFunction
from smt.decode.results import NBest
from smt.decode.risk import safest_first
from smt.decode.sentence import Sentence
from smt.errors import SmtError
from smt.work import IN_MEMORY, Workspace, batched

Algorithm: TypeAlias = Literal["cube", "screen", "refine", "stack"]

_AHEAD = 32  # sentences per thread, so that a long one keeps no other thread waiting
_RESCORED = 100  # translations that sentence features choose among


@dataclass(frozen=True)
class SearchSettings:
    """How hard to search.

    Attributes:
        algorithm: "stack" tries every option on every hypothesis; the others try the promising ones.
        beam: The hypotheses that a stack keeps; for "cube" and "refine", the pop limit.
        threshold: Hypotheses further below a stack's best are dropped. The unit is the sum of the absolute tunable
            weights, so scaling the weights changes nothing.
        distortion_limit: The most source words that one step may jump over.
        max_phrase_length: The longest source phrase that is looked up.
        step_limit: The options of a span that go on after each step of a path but the first; 0 keeps all.
        mbr: Of this many translations, put first the one with the best expected BLEU; 0 puts the best score first.
        mbr_scale: A translation whose score is higher by 1, in the unit of `threshold`, is exp(this) times as likely.
    """

    algorithm: Algorithm = "cube"
    beam: int = 200
    threshold: float = 2.5
    distortion_limit: int = 6
    max_phrase_length: int = 20
    step_limit: int = 20
    mbr: int = 0
    mbr_scale: float = 5.0

    def __post_init__(self) -> None:
        if not 0 <= self.distortion_limit <= LONGEST_JUMP:
            raise SmtError(f"The distortion limit is {self.distortion_limit}. Choose one from 0 to {LONGEST_JUMP}.")
        if not (0 < self.beam < 2**30 and 0 < self.max_phrase_length < 2**30 and self.threshold > 0 <= self.step_limit):
            raise SmtError("The search's beam, threshold and max_phrase_length must be above 0, step_limit 0 or more.")
        if not (0 <= self.mbr < 2**30 and 0 < self.mbr_scale < math.inf):
            raise SmtError("The search's mbr must be 0 (off) or a list size such as 100, and its mbr_scale above 0.")


def weight_scale(model: LogLinearModel, weights: Doubles) -> float:
    """The unit of SearchSettings.threshold."""
    return math.fsum(np.abs(weights[model.tunable])) or 1.0


class Decoder:
    """Translates with fixed weights. Any number of threads may use it, and their number changes no result."""

    def __init__(self, model: LogLinearModel, weights: Doubles, settings: SearchSettings) -> None:
        self.model, self.weights, self.settings = model, weights, settings
        self._rescorers = [feature for feature in model.features if isinstance(feature, SentenceFunction)]
        self._mbr_scale = settings.mbr_scale / weight_scale(model, weights)
        self._idle = deque([_Thread(self)])

    def __reduce__(self) -> tuple[type["Decoder"], tuple[object, ...]]:
        return Decoder, (self.model, self.weights, self.settings)

    def decode(
        self,
        sentences: Iterable[Sentence],
        count: int = 1,
        distinct: Sequence[int] = (),
        threads: int | None = None,
        workspace: Workspace = IN_MEMORY,
    ) -> Iterator[NBest]:
        """Up to `count` translations of each sentence, no two equal in all the target factors `distinct`, if any."""
        if not any(feature.spells for feature in self.model.features):
            sentences = (Sentence(s.words, s.copies, given=s.given, hints=s.hints) for s in sentences)  # less to send
        job = partial(self._decode_sentences, count, sum(1 << factor for factor in set(distinct)))
        return chain.from_iterable(workspace.map(job, batched(sentences, workspace.sentences_per_job), threads, _AHEAD))

    def _decode_sentences(self, count: int, distinct: int, sentences: Sequence[Sentence]) -> list[NBest]:
        return [self._decode(sentence, count, distinct) for sentence in sentences]

    def _decode(self, sentence: Sentence, count: int, distinct: int) -> NBest:
        try:
            thread = self._idle.pop()
        except IndexError:
            thread = _Thread(self)
        listed = max(count, self.settings.mbr)
        if self._rescorers:
            found = self._rescore(sentence, thread.decode(sentence, max(listed, _RESCORED), distinct), listed)
        else:
            found = thread.decode(sentence, listed, distinct)
        self._idle.append(thread)
        return safest_first(found, self.settings.mbr, self._mbr_scale, count) if self.settings.mbr else found

    def _rescore(self, sentence: Sentence, found: NBest, count: int) -> NBest:
        features = found.features.copy()
        for rank in range(len(found)):
            target = found.words_of(rank).T.tolist()
            for feature in self._rescorers:
                values = feature.values(sentence, 0, sentence.words.shape[1], target)
                features[rank, self.model.columns[feature.name]] = values
        scores = (features @ self.weights).astype(np.float32)
        return replace(found, scores=scores, features=features).select(np.argsort(-scores, kind="stable")[:count])


class _Thread:
    """The kernels that one thread decodes with. They keep scratch memory and the options of phrases met before."""

    def __init__(self, decoder: Decoder) -> None:
        model, settings = decoder.model, decoder.settings
        current: list[Sentence] = []
        tables: dict[object, Table] = {}

        def table(feature: TableFeature) -> Table:
            key = id(feature.table), tuple(feature.inputs), tuple(feature.outputs)
            return tables.setdefault(key, Table(feature.table, feature.inputs, feature.outputs))

        workplace = Workplace(model.target_factors, lambda: current[0], table)
        placed = [(feature, model.columns[feature.name].start) for feature in model.features]
        kernels = [kernel for feature, column in placed if (kernel := feature.kernel(column, workplace))]
        scorer = Scorer(kernels, decoder.weights.tolist(), model.target_factors)
        steps = {f.name: f.step(scorer, column, workplace) for f, column in placed if isinstance(f, Step)}
        paths = [([steps[name] for name in path.steps], path.backoff) for path in model.paths]
        beam = Beam(scorer, settings.beam, settings.threshold * weight_scale(model, decoder.weights))

        self._current = current
        self._given = GivenOptions(scorer)
        sources = [
            self._given,
            MappedOptions(scorer, paths, model.source_factors, settings.max_phrase_length, settings.step_limit),
            *(source for feature, column in placed if (source := feature.source(scorer, column, workplace))),
            UnknownWords(scorer, {type(feature): column for feature, column in placed}[UnknownPenalty]),
        ]
        search = Search(_strategy(settings, scorer, beam, kernels), settings.distortion_limit)
        self._worker = Worker(scorer, sources, search, model.source_factors)

    def decode(self, sentence: Sentence, count: int, distinct: int) -> NBest:
        self._current[:] = [sentence]
        self._given.offer(sentence.given)
        found = NBest(*self._worker.decode(sentence.words, sentence.copies, count, distinct))
        if not len(found):
            raise SmtError("The search found no translation, so the model's scores are damaged. Train it again.")
        return found


def _strategy(settings: SearchSettings, scorer: Scorer, beam: Beam, kernels: Sequence[Kernel]) -> Strategy:
    if settings.algorithm == "stack":
        return Strategy(scorer, beam)
    guide = next((kernel for kernel in kernels if isinstance(kernel, NgramFeature)), None)
    if settings.algorithm == "cube" or not guide:
        return CubePruning(scorer, beam)
    return (Screening if settings.algorithm == "screen" else StateRefinement)(scorer, beam, guide)
