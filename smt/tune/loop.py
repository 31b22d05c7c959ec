"""Tuning's outer loop: decode, merge, optimise, and keep the weights that really translated best."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from smt._ext.tune_bleu import corpus_bleu
from smt.arrays import Bools, Doubles
from smt.corpus.text import Text
from smt.errors import SmtError
from smt.tune import mert, pairwise
from smt.tune.pool import Candidates, Pool, References
from smt.tune.settings import TuneSettings
from smt.tune.weights import rescaled
from smt.work import Progress, silent

_STEP = "Tuning"
_DEFAULTS = TuneSettings()
_STILL = 1e-5  # weights that each move by less have stopped


@dataclass(frozen=True)
class TuneResult:
    """The best weights, their BLEU (0 to 100) on the development set, and that of every decoding from the first."""

    weights: Doubles
    bleu: float
    history: tuple[float, ...]


def tune(
    decode: Callable[[Doubles], Candidates],
    references: Sequence[Text],
    weights: Doubles,
    tunable: Bools,
    settings: TuneSettings = _DEFAULTS,
    *,
    seed: int = 0,
    threads: int | None = None,
    progress: Progress = silent,
) -> TuneResult:
    """Improve `weights` for `decode`, which translates the development set under the weights that it is given.

    The magnitudes of the tunable weights sum to 1, from the first decoding on. The others keep their values.
    If the candidates have indicators, their weights follow those of the features that `tunable` describes.
    """
    if len(weights) < len(tunable) or not np.isfinite(weights).all():
        raise SmtError(f"Tuning needs {len(tunable)} finite starting weights, one for each feature, not {weights}.")
    targets, random = References(references), np.random.default_rng(seed)
    optimise = mert.optimise if settings.method == "mert" else pairwise.optimise
    tried: list[Doubles] = []
    history: list[float] = []

    def try_out(weights: Doubles) -> Pool:
        progress(_STEP, len(tried), settings.iterations + 1)
        candidates = decode(weights.copy())
        dense, sparse = candidates.features.shape[1], candidates.indicators.size if candidates.indicators else 0
        if (dense, dense + sparse) != (len(tunable), len(weights)):
            raise SmtError(f"There are {len(weights)} weights for {dense + sparse} features. Give each one.")
        if sparse and settings.method == "mert":
            raise SmtError("MERT cannot tune a weight for each sparse feature. Choose the method mira or pro.")
        decoded = Pool.of(candidates, targets)
        tried.append(weights)
        history.append(corpus_bleu(decoded.statistics[decoded.lists[:-1]]))
        return decoded

    pool = try_out(rescaled(weights, tunable, 1))
    for _ in range(settings.iterations):
        proposed = rescaled(optimise(pool, tried[-1], tunable, settings, random, threads), tunable, 1)
        if np.allclose(proposed, tried[-1], rtol=0, atol=_STILL):
            break
        known, pool = len(pool), pool.merged(try_out(proposed))
        if len(pool) == known or len(history) - 1 - np.argmax(history) >= settings.patience:
            break
    progress(_STEP, len(tried), len(tried))
    best = int(np.argmax(history))
    return TuneResult(tried[best], history[best], tuple(history))
