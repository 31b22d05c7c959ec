"""The first stage of self-learning, which finds a rough dictionary from a few pairs or none.

It works on the most frequent words and their first principal components, where an iteration is cheap.
Each word is matched softly with all others, which keeps the search out of poor local optima.
"""

import numpy as np

from smt.arrays import Floats, Offsets
from smt.lexicon.neighbours import unit
from smt.lexicon.self_learning import Pairs, match

_WORDS = 4000
_STAGES = ((50, 10.0, 30), (100, 14.0, 10), (200, 18.0, 8))  # components, inverse temperature, iterations
_PROFILE_SHARPNESS = 10.0
_RANK_PENALTY, _RANK_OFFSET = 0.5, 20  # a word and its translation tend to be about as frequent
ITERATIONS = sum(stage[2] for stage in _STAGES)


def anneal(source: Floats, target: Floats, seeds: Pairs) -> Pairs:
    """Start from `seeds` or, if there are none, from the words whose similarities are distributed alike."""
    count = min(_WORDS, len(source), len(target))
    sides = [_components(source, seeds.source, count), _components(target, seeds.target, count)]
    ranks = np.log(np.arange(count, dtype=np.float32) + _RANK_OFFSET)
    prior = -_RANK_PENALTY * np.abs(ranks[:, None] - ranks)
    scores = None if seeds else prior + _PROFILE_SHARPNESS * _profiles(source[:count]) @ _profiles(target[:count]).T
    column_scales = np.ones(count, np.float32)
    for components, sharpness, iterations in _STAGES:
        (x, seed_x), (z, seed_z) = ([unit(part[:, :components]) for part in side] for side in sides)
        for _ in range(iterations):
            covariance = seed_x.T @ seed_z
            if scores is not None:
                scores -= scores.max(axis=1, keepdims=True)
                weights = np.exp(scores, out=scores)
                for _ in range(3):  # Sinkhorn's scaling gives every word the same total, so that none is a hub
                    row_scales = 1 / (weights @ column_scales)
                    column_scales = 1 / (row_scales @ weights)
                covariance += (x * row_scales[:, None]).T @ (weights @ (z * column_scales[:, None]))
            left, values, right = np.linalg.svd(covariance, full_matrices=False)
            stretch = np.sqrt(values / (values.mean() + 1e-12))
            scores = x @ (left * (sharpness * stretch) @ right) @ z.T
            scores += prior
    return match(x @ left @ right, z, 1, mutual=True)


def _components(vectors: Floats, seeds: Offsets, count: int) -> tuple[Floats, Floats]:
    """The first `count` rows, and those of the seeds, on the former's principal axes."""
    centre = vectors[:count].mean(axis=0)
    frequent = vectors[:count] - centre
    axes = np.linalg.eigh(frequent.T @ frequent)[1][:, ::-1]
    return frequent @ axes, (vectors[seeds] - centre) @ axes


def _profiles(vectors: Floats) -> Floats:
    """Each word's sorted similarities to the others, which no rotation changes (Artetxe, Labaka and Agirre 2018)."""
    left, values, _ = np.linalg.svd(vectors, full_matrices=False)
    profiles = unit(np.sort(left * values @ left.T, axis=1))
    return unit(profiles - profiles.mean(axis=0))
