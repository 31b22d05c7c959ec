"""Fitting a map to a dictionary, and inducing a dictionary from a map, in turn.

The rows of `source` and `target` are centred, of length 1, and in order of frequency.
"""

from dataclasses import dataclass

import numpy as np

from smt.arrays import Array, Floats, Offsets
from smt.lexicon.neighbours import NEIGHBOURHOOD, Best, nearest_both_ways, unit


@dataclass(frozen=True)
class Pairs:
    """Rows of the source, and the rows of the target that translate them."""

    source: Offsets
    target: Offsets

    def __len__(self) -> int:
        return len(self.source)

    def __getitem__(self, which: Array) -> "Pairs":
        return Pairs(self.source[which], self.target[which])

    def share_in(self, other: "Pairs") -> float:
        """How much of these pairs `other` has too."""
        return float(np.isin(self.source << 32 | self.target, other.source << 32 | other.target).mean())

    def __add__(self, other: "Pairs") -> "Pairs":
        return Pairs(np.concatenate([self.source, other.source]), np.concatenate([self.target, other.target]))


def reweighted(source: Floats, target: Floats, pairs: Pairs) -> tuple[Floats, Floats]:
    """A matrix for each side into the shared space.

    This is orthogonal Procrustes between the whitened sides, with each axis then scaled by how well the pairs
    correlate on it, and the whitening undone (Artetxe, Labaka and Agirre 2018).
    """
    sides = source[pairs.source], target[pairs.target]
    roots = []
    for side in sides:
        variances, axes = np.linalg.eigh((side.T @ side).astype(np.float64))
        ridge = variances.sum() / max(len(pairs), 1) + 1e-12  # the fewer the pairs, the less they are whitened
        spread = np.sqrt(variances.clip(min=0) + ridge)
        roots.append((axes / spread @ axes.T, axes * spread @ axes.T))
    left, correlations, right = np.linalg.svd(roots[0][0] @ (sides[0].T @ sides[1]) @ roots[1][0], full_matrices=False)
    first, second = (
        np.asarray(whiten @ turn * np.sqrt(correlations) @ turn.T @ restore @ turn, np.float32)
        for (whiten, restore), turn in zip(roots, (left, right.T), strict=True)
    )
    return first, second


def match(source: Floats, target: Floats, threads: int | None, mutual: bool) -> Pairs:
    """Each word with its best by CSLS, of the ten nearest by cosine; or only those that are each other's best."""

    def choose(best: Best, other: Best) -> Offsets:
        places = (2 * best.scores - other.density[best.ids]).argmax(axis=1)
        return np.asarray(best.ids[np.arange(len(places)), places], np.int64)

    near = nearest_both_ways(source, target, NEIGHBOURHOOD, threads)
    forward, backward = choose(*near), choose(*near[::-1])
    if not mutual:
        return Pairs(np.arange(len(forward)), forward) + Pairs(backward, np.arange(len(backward)))
    rows = np.flatnonzero(backward[forward] == np.arange(len(forward)))
    return Pairs(rows, forward[rows])


def refine(source: Floats, target: Floats, pairs: Pairs, words: int, threads: int | None, mutual: bool) -> Pairs:
    """One round of self-learning, among the most frequent `words` of each side."""
    first, second = reweighted(source, target, pairs)
    return match(unit(source[:words] @ first), unit(target[:words] @ second), threads, mutual)
