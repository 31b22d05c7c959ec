"""Growing a dictionary and the rotation that fits it from each other.

The rows of `source` and `target` are centred, of length 1, and in order of frequency.
"""

from dataclasses import dataclass

import numpy as np

from smt.arrays import Floats, Offsets
from smt.lexicon.neighbours import NEIGHBOURHOOD, Best, nearest_both_ways, unit


@dataclass(frozen=True)
class Pairs:
    """Rows of the source, and the rows of the target that translate them."""

    source: Offsets
    target: Offsets

    def __len__(self) -> int:
        return len(self.source)

    def __add__(self, other: "Pairs") -> "Pairs":
        return Pairs(np.concatenate([self.source, other.source]), np.concatenate([self.target, other.target]))


def procrustes(source: Floats, target: Floats, pairs: Pairs) -> Floats:
    """The orthogonal matrix that takes each pair's source vector closest to its target's."""
    left, _, right = np.linalg.svd(source[pairs.source].T @ target[pairs.target], full_matrices=False)
    return np.asarray(left @ right, np.float32)


def reweighted(source: Floats, target: Floats, pairs: Pairs, ridge: float = 0.0) -> tuple[Floats, Floats]:
    """A matrix for each side: Procrustes between the whitened sides, with each axis scaled by how well they
    correlate on it, and the whitening then undone (Artetxe, Labaka and Agirre 2018, AAAI)."""
    sides = source[pairs.source], target[pairs.target]
    roots = []
    for side in sides:
        variances, axes = np.linalg.eigh((side.T @ side).astype(np.float64))
        spread = np.sqrt(variances.clip(min=0) + (ridge + 1e-6) * variances.mean())
        roots.append((axes / spread @ axes.T, axes * spread @ axes.T))
    left, correlations, right = np.linalg.svd(roots[0][0] @ (sides[0].T @ sides[1]) @ roots[1][0], full_matrices=False)
    first, second = (
        np.asarray(whiten @ turn * np.sqrt(correlations) @ turn.T @ restore @ turn, np.float32)
        for (whiten, restore), turn in zip(roots, (left, right.T), strict=True)
    )
    return first, second


@dataclass(frozen=True)
class Matching:
    forward: Offsets
    backward: Offsets
    similarity: float

    @property
    def union(self) -> Pairs:
        return Pairs(np.arange(len(self.forward)), self.forward) + Pairs(self.backward, np.arange(len(self.backward)))

    @property
    def mutual(self) -> Pairs:
        rows = np.flatnonzero(self.backward[self.forward] == np.arange(len(self.forward)))
        return Pairs(rows, self.forward[rows])


def match(source, target, threads, keep=1.0, random=None):
    forward, backward = nearest_both_ways(source, target, NEIGHBOURHOOD if keep > 0.3 else 20, threads)

    def choose(best: Best, other: Best) -> Offsets:
        scores = 2 * best.scores - other.density[best.ids]
        if keep < 1:
            scores -= 4 * (random.random(scores.shape, np.float32) >= keep)
        return best.ids[np.arange(len(scores)), scores.argmax(axis=1)].astype(np.int64)

    similarity = float(forward.scores[:, 0].mean() + backward.scores[:, 0].mean()) / 2
    return Matching(choose(forward, backward), choose(backward, forward), similarity)


def similarity_profiles(vectors: Floats) -> Floats:
    left, values, _ = np.linalg.svd(vectors, full_matrices=False)
    profiles = unit(np.sort(left * values @ left.T, axis=1))
    return unit(profiles - profiles.mean(axis=0))
