"""Confidence intervals and paired significance by resampling segments (Koehn 2004)."""

from collections.abc import Callable

import numpy as np

from smt.arrays import Doubles

SAMPLES = 1000


def resample(statistics: Doubles, score: Callable[[Doubles], float], seed: int) -> Doubles:
    """The scores of SAMPLES test sets drawn with replacement.

    The draws depend only on the seed and the number of segments, so two systems' results are paired.
    """
    random, size = np.random.default_rng(seed), len(statistics)
    draws = (np.bincount(random.integers(size, size=size), minlength=size) for _ in range(SAMPLES))
    # einsum adds in a fixed order, which a threaded matrix product does not promise.
    return np.array([score(np.einsum("i,ij", times.astype(np.float64), statistics)) for times in draws])


def interval(samples: Doubles) -> tuple[float, float]:
    """The central 95%."""
    low, high = np.percentile(samples, [2.5, 97.5])
    return float(low), float(high)


def p_value(first: Doubles, second: Doubles, higher_is_better: bool) -> float:
    """The share of paired samples in which the first system does not beat the second."""
    return float(np.mean(first <= second if higher_is_better else first >= second))
