"""Minimum error rate training (Och 2003): the weights under which a pool's winners have the highest BLEU."""

from dataclasses import dataclass

import numpy as np

from smt._ext.tune_line import line_search, take_step
from smt.arrays import Bools, Doubles, Floats
from smt.tune.pool import Pool
from smt.tune.settings import TuneSettings
from smt.tune.weights import reach_of, rescaled
from smt.work import ordered_map

_SMALLEST_GAIN = 0.01  # in BLEU, for which a search follows all its directions once more


@dataclass(frozen=True)
class _Search:
    """Hill climbing by exact line searches, inside the box of weights from `lowest` to `highest`.

    Each direction comes with the candidates' slopes along it, which every restart shares.
    """

    pool: Pool
    lowest: Doubles
    highest: Doubles
    directions: list[tuple[Doubles, Floats]]

    def climb(self, weights: Doubles, random: np.random.Generator) -> Doubles:
        scores, bleu, before = self.pool.scores(weights), self.pool.bleu(weights), -np.inf
        while bleu - before >= _SMALLEST_GAIN:
            before = bleu
            for choice in random.permutation(len(self.directions)):
                direction, slopes = self.directions[choice]
                low, high = self._range(weights, direction)
                step, reached = line_search(scores, slopes, self.pool.statistics, self.pool.lists, low, high)
                if reached > bleu:
                    weights, bleu = weights + step * direction, reached
                    take_step(scores, slopes, step)
        return weights

    def _range(self, weights: Doubles, direction: Doubles) -> tuple[float, float]:
        """The steps along `direction` that stay in the box."""
        moving = direction != 0
        walls = (np.stack([self.lowest, self.highest]) - weights)[:, moving] / direction[moving]
        return walls.min(axis=0).max(), walls.max(axis=0).min()


def optimise(
    pool: Pool,
    weights: Doubles,
    tunable: Bools,
    settings: TuneSettings,
    random: np.random.Generator,
    threads: int | None,
) -> Doubles:
    """Weights near `weights` that do better on `pool`, or `weights` themselves if none are found.

    The weights that move keep the sum of their magnitudes.
    """
    spreads = pool.spreads()
    free = tunable & (spreads > 0)
    if not free.any():
        return weights
    reach = reach_of(spreads, free, settings.max_step)
    search = _Search(pool, weights - reach, weights + reach, _directions(pool, reach, settings.directions, random))
    starts = [weights, *(weights + reach * random.uniform(-1, 1, (settings.restarts, len(weights))))]
    ends = ordered_map(lambda job: search.climb(*job), zip(starts, random.spawn(len(starts)), strict=True), threads)
    size = np.abs(weights[free]).sum() or 1
    return _consensus(pool, weights, [rescaled(end, free, size) for end in ends], free, size)


def _directions(pool: Pool, reach: Doubles, count: int, random: np.random.Generator) -> list[tuple[Doubles, Floats]]:
    """The axis of each weight that can move, and `count` random directions, each with its slopes."""
    axes = [(np.eye(len(reach))[feature], pool.columns[feature]) for feature in np.flatnonzero(reach)]
    drawn = reach * random.standard_normal((count, len(reach)))
    return axes + [(direction, pool.scores(direction).astype(np.float32)) for direction in drawn]


def _consensus(pool: Pool, current: Doubles, ends: list[Doubles], free: Bools, size: float) -> Doubles:
    """The mean of the better half of the searches, or of as many of the best as together beat `current`.

    Each search fits some noise of its own, which the mean cancels.
    """
    ranked, to_beat = sorted(ends, key=pool.bleu, reverse=True), pool.bleu(current)
    for count in range((len(ranked) + 1) // 2, 0, -1):
        mean = rescaled(np.where(free, np.mean(ranked[:count], axis=0), current), free, size)
        if pool.bleu(mean) > to_beat:
            return mean
    return current
