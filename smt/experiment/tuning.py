"""Joins the decoder to the optimiser."""

from collections.abc import Sequence

import numpy as np

from smt.arrays import Doubles, gather_runs, offsets_of
from smt.corpus.text import Text
from smt.corpus.vocabulary import Vocabulary
from smt.decode import Decoder, LogLinearModel, SearchSettings, Sentence
from smt.metrics.tokens import canonical_tokens
from smt.text import normalize
from smt.tune import Candidates, TuneResult, TuneSettings, tune
from smt.work import Progress


def _scored_tokens(word: str) -> list[str]:
    """What a token counts as in BLEU."""
    return canonical_tokens(normalize(word))


def tune_weights(
    model: LogLinearModel,
    weights: Doubles,
    search: SearchSettings,
    sentences: Sequence[Sentence],
    reference: Text,
    settings: TuneSettings,
    *,
    seed: int,
    threads: int | None,
    progress: Progress,
) -> TuneResult:
    """Tune on `sentences`, which were encoded together, against the tokens of their translations."""
    scored = reference.expand_types(_scored_tokens)
    target = sentences[0].target[0]
    pieces = Text.from_sentences(map(_scored_tokens, [*target.base, *target.local]), Vocabulary(scored.vocabulary))

    def decode(weights: Doubles) -> Candidates:
        lists = list(Decoder(model, weights, search).decode(sentences, settings.n_best, [0], threads))
        positions, ends = gather_runs(pieces.offsets, np.concatenate([found.words[:, 0] for found in lists]))
        starts = offsets_of(np.concatenate([np.diff(found.starts[:, 0]) for found in lists]))
        return Candidates(
            features=np.concatenate([found.features for found in lists]),
            ids=pieces.ids[positions],
            offsets=ends[starts],
            lists=offsets_of([len(found) for found in lists]),
        )

    return tune(decode, [scored], weights, model.tunable, settings, seed=seed, threads=threads, progress=progress)
