"""Joins the decoder to the optimiser."""

from collections.abc import Sequence
from copy import copy
from dataclasses import replace
from functools import cache

import numpy as np

from smt.arrays import Doubles, Floats, offsets_of
from smt.corpus.text import Text
from smt.corpus.vocabulary import Vocabulary
from smt.decode import Decoder, LogLinearModel, NBest, SearchSettings, Sentence
from smt.decode.sparse import Sparse
from smt.experiment.segments import rejoin
from smt.metrics.tokens import canonical_tokens
from smt.text import normalize
from smt.tune import Candidates, Indicators, TuneResult, TuneSettings, tune
from smt.work import Progress, Workspace


def _scored_tokens(word: str) -> list[str]:
    """What a token counts as in BLEU."""
    return canonical_tokens(normalize(word))


class _Columns:
    """The optimiser's view of a model: one weight for each column."""

    def __init__(self, model: LogLinearModel) -> None:
        self.model = model

    def vector(self, weights: Doubles) -> Doubles:
        return weights

    def system(self, vector: Doubles) -> tuple[LogLinearModel, Doubles]:
        return self.model, vector

    def values(self, sentences: Sequence[Sentence], lists: Sequence[NBest]) -> tuple[Floats, Indicators | None]:
        return np.concatenate([found.features for found in lists]), None


class _WithIndicators(_Columns):
    """The indicators take the place of the sparse column, each weighing its own weight times the column's."""

    def __init__(self, model: LogLinearModel, sparse: Sparse) -> None:
        super().__init__(model)
        self.sparse, self.column = sparse, model.columns[sparse.name].start

    def vector(self, weights: Doubles) -> Doubles:
        vector = np.concatenate([weights, weights[self.column] * self.sparse.model.weights])
        vector[self.column] = weights[self.column] or self.sparse.default_weights()[0]
        return vector

    def system(self, vector: Doubles) -> tuple[LogLinearModel, Doubles]:
        weights, indicators = np.split(vector, [len(self.model.tunable)])
        return self.model.with_feature(self.sparse.with_weights(indicators / weights[self.column])), weights

    def values(self, sentences: Sequence[Sentence], lists: Sequence[NBest]) -> tuple[Floats, Indicators | None]:
        features, _ = super().values(sentences, lists)
        features[:, self.column] = 0
        return features, Indicators(*self.sparse.model.fired(sentences, lists), len(self.sparse.model.weights))


def tune_weights(
    model: LogLinearModel,
    weights: Doubles,
    search: SearchSettings,
    sentences: Sequence[Sentence],
    reference: Text,
    settings: TuneSettings,
    *,
    segmented: bool,
    seed: int,
    threads: int | None,
    workspace: Workspace,
    progress: Progress,
) -> tuple[LogLinearModel, TuneResult]:
    """Tune on `sentences`, which were encoded together, against the tokens of their translations.

    Gives the model with its sparse feature's own weights tuned, unless by MERT, and the weights of its columns.
    """
    target, tokens_of = sentences[0].target[0], cache(_scored_tokens)
    vocabulary = Vocabulary([*target.base, *target.local])

    def counted(text: Text) -> Text:
        return (rejoin(text) if segmented else text).expand_types(tokens_of)

    scored = counted(reference)
    search = replace(search, mbr=0)
    layout = _WithIndicators(model, model.sparse) if model.sparse and settings.method != "mert" else _Columns(model)
    shared = copy(layout)
    shared.model = workspace.share(model)

    def decode(weights: Doubles) -> Candidates:
        lists = list(
            Decoder(*shared.system(weights), search).decode(sentences, settings.n_best, [0], threads, workspace)
        )
        starts = offsets_of(np.concatenate([np.diff(found.starts[:, 0]) for found in lists]))
        text = counted(Text(np.concatenate([found.words[:, 0] for found in lists]), starts, vocabulary))
        features, indicators = layout.values(sentences, lists)
        return Candidates(
            features,
            scored.vocabulary.lookup(text.vocabulary)[text.ids],
            text.offsets,
            offsets_of(list(map(len, lists))),
            indicators,
        )

    start = layout.vector(weights)
    result = tune(decode, [scored], start, model.tunable, settings, seed=seed, threads=threads, progress=progress)
    tuned, weights = layout.system(result.weights)
    return tuned, replace(result, weights=weights)
