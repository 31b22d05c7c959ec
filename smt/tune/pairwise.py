"""Batch MIRA (Cherry and Foster 2012) and PRO (Hopkins and May 2011), which learn from pairs of candidates.

Both work in standard units, in which every feature, the gains and the current scores vary alike within a list. So
one set of constants serves features of any scale, and the size of the decoder's weights does not matter.
"""

from dataclasses import dataclass

import numpy as np

from smt._ext.tune_bleu import bleu_in_context
from smt._ext.tune_line import line_search, winners
from smt._ext.tune_pairs import Learner
from smt.arrays import Array, Bools, Doubles, Floats
from smt.tune.pool import Pool
from smt.tune.settings import TuneSettings
from smt.tune.weights import reach_of, rescaled
from smt.work import ordered_map

_CONTEXT = 10  # average sentences, beside which a candidate's BLEU is taken
_RUNS = 2  # with different random choices; their mean is the result
_EPOCHS = 10
_MIRA_STEP = 0.001  # the longest, which is C in the paper
_PRO_PAIRS = 100  # for each sentence and run
_PRO_COST = 0.1  # of all the pairs of an average sentence
_SPARSE_RATE = 0.1  # an indicator is seen in few sentences, so it must move less readily than a dense feature
_SHARPNESS = 0.5  # the spread of the starting scores, that of the gains being 1


@dataclass(frozen=True)
class _Problem:
    """A pool in standard units. `rows` holds the features that can move, and `fixed` the score of the others."""

    pool: Pool
    rows: Floats
    fixed: Doubles
    gains: Doubles
    start: Doubles
    settings: TuneSettings

    def mira(self, random: np.random.Generator) -> Doubles:
        visits = _epochs(len(self.pool.lists) - 1, random)
        longest_step = _MIRA_STEP / self.settings.regularisation
        return self._learner(self.start.copy()).mira(self.pool.lists, self.gains, visits, longest_step)

    def pro(self, random: np.random.Generator) -> Doubles:
        """Pairs are drawn evenly and cost as much as their gains differ: the widest alone would be freaks."""
        lists, weights = self.pool.lists, self.start.copy()
        one, other = random.integers(lists[:-1], lists[1:], (2, _PRO_PAIRS, len(lists) - 1)).reshape(2, -1)
        lead = self.gains[one] - self.gains[other]
        costs = np.abs(lead) * (_PRO_COST / _PRO_PAIRS / self.settings.regularisation)
        better, worse = np.where(lead > 0, one, other), np.where(lead > 0, other, one)
        self._learner(weights).rank(better, worse, costs, _epochs(len(costs), random))
        return weights

    def _learner(self, weights: Doubles) -> Learner:
        rate = _SPARSE_RATE * self.settings.regularisation / self.settings.sparse_regularisation
        return Learner(self.rows, self.fixed, self.pool.indicators, self.pool.spans, weights, rate)


def _epochs(count: int, random: np.random.Generator) -> Array:
    return np.concatenate([random.permutation(count) for _ in range(_EPOCHS)])


def optimise(
    pool: Pool,
    weights: Doubles,
    tunable: Bools,
    settings: TuneSettings,
    random: np.random.Generator,
    threads: int | None,
) -> Doubles:
    """Weights that rank `pool` better, within reach of `weights`. Those that move keep the sum of their magnitudes.

    The indicators' weights start from 0 in every round, or they would fit the pool ever more closely.
    """
    spreads, gains = pool.spreads(), _gains(pool, weights)
    free = tunable & (spreads > 0)
    if not free.any() or not gains.any():
        return weights
    dense, indicators = weights[: len(free)], np.zeros(len(weights) - len(free))
    moving = np.concatenate([dense * free, indicators])
    sharpness = _SHARPNESS / (_spread(pool, pool.scores(moving)) or np.median(spreads[free]))
    problem = _Problem(
        pool,
        np.ascontiguousarray((pool.columns[free] / spreads[free, None].astype(np.float32)).T),
        sharpness * pool.scores(np.concatenate([dense * ~free, indicators])),
        gains,
        sharpness * np.concatenate([(dense * spreads)[free], indicators]),
        settings,
    )
    run = problem.mira if settings.method == "mira" else problem.pro
    learnt = np.mean(list(ordered_map(run, random.spawn(_RUNS), threads)), axis=0) / sharpness
    proposed = np.concatenate([dense, learnt[free.sum() :]])
    proposed[np.flatnonzero(free)] = learnt[: free.sum()] / spreads[free]
    size, reach = np.abs(dense[free]).sum(), reach_of(spreads, free, settings.max_step)
    step = (rescaled(proposed, free, size) if size else proposed) - weights
    proposed = weights + step / max(1, np.max(np.abs(step[: len(free)][free]) / reach[free]))
    return rescaled(_with_best_length(pool, proposed, reach), free, size or 1)


def _centred(pool: Pool, values: Array) -> Doubles:
    """Each candidate's value less the mean of its list."""
    lengths = np.diff(pool.lists)
    shifted = values.astype(np.float64) - np.repeat(values[pool.lists[:-1]], lengths)  # equal values give exactly 0
    centred: Doubles = shifted - np.repeat(np.add.reduceat(shifted, pool.lists[:-1]) / lengths, lengths)
    return centred


def _spread(pool: Pool, values: Array) -> float:
    return float(np.sqrt(np.square(_centred(pool, values)).mean()))


def _gains(pool: Pool, weights: Doubles) -> Doubles:
    """What each candidate does for the BLEU of a text like the current winners, with a spread of 1.

    Unlike a sentence's own BLEU this needs no smoothing, counts long sentences for more, and rewards length while the
    winners are too short.
    """
    context = pool.statistics[winners(pool.scores(weights), pool.lists)].sum(axis=0, dtype=np.int64)
    bleu = bleu_in_context(pool.statistics, _CONTEXT * context, len(pool.lists) - 1)
    return _centred(pool, bleu) / (_spread(pool, bleu) or 1)


def _with_best_length(pool: Pool, weights: Doubles, reach: Doubles) -> Doubles:
    """`weights` after an exact line search on the feature that follows the output's length most closely.

    The brevity penalty belongs to the whole text, so no comparison within a sentence can settle the length.
    """
    lengths, movable = _centred(pool, pool.lengths), np.flatnonzero(reach)
    if not lengths.any():
        return weights
    likeness = [abs((lengths * pool.columns[f]).sum()) / _spread(pool, pool.columns[f]) for f in movable]
    feature = movable[np.argmax(likeness)]
    limit = reach[feature]
    step, bleu = line_search(pool.scores(weights), pool.columns[feature], pool.statistics, pool.lists, -limit, limit)
    return weights + step * (np.arange(len(weights)) == feature) if bleu > pool.bleu(weights) else weights
