"""From counts to smoothed probabilities, by Moses's formulas."""

from typing import Literal, TypeAlias

import numpy as np

from smt.arrays import Array, Doubles, Floats
from smt.phrases.orientation import ReorderingModel

Smoothing: TypeAlias = Literal["none", "good-turing", "kneser-ney"]

_GOOD_TURING_COUNTS = 8
_ORIENTATION_PRIOR = 0.5
# The column that monotone, swap, discontinuous left and discontinuous right each count towards.
_COLUMN_OF = {"msd": [0, 1, 2, 2], "mslr": [0, 1, 2, 3], "monotonicity": [0, 1, 1, 1], "leftright": [0, 1, 1, 0]}
_DIRECTIONS = {"backward": [0], "forward": [1], "bidirectional": [0, 1]}


def discounts(smoothing: Smoothing, pairs_by_count: Doubles) -> Doubles:
    """What to take off each count, given how many pairs have it. The last place stands for all higher counts."""
    amounts = np.zeros(len(pairs_by_count))
    if smoothing == "good-turing":
        counts = np.arange(1, _GOOD_TURING_COUNTS + 1)
        kept = (counts + 1) / counts * (pairs_by_count[counts + 1] + 0.1) / (pairs_by_count[counts] + 0.1)
        amounts[counts] = counts * (1 - np.maximum.accumulate(kept.clip(0.01, 1)))
    elif smoothing == "kneser-ney":
        counts = np.arange(1, 4)
        with np.errstate(divide="ignore", invalid="ignore"):
            ratio = pairs_by_count[1] / (pairs_by_count[1] + 2 * pairs_by_count[2])
            estimates = counts - (counts + 1) * ratio * pairs_by_count[counts + 1] / pairs_by_count[counts]
        # A corpus too small to give a discount gets none.
        amounts[counts] = np.nan_to_num(estimates).clip(0, counts - 0.1)
        amounts[4:] = amounts[3]
    return amounts


def orientation_scores(counts: Array, model: ReorderingModel) -> Floats:
    """The model's log probabilities for `counts`, which is (rows, backward and forward, four orientations)."""
    column_of = _COLUMN_OF[model.orientations]
    merged = counts[:, _DIRECTIONS[model.direction]] @ np.eye(max(column_of) + 1, dtype=np.int64)[column_of]
    smoothed = merged + _ORIENTATION_PRIOR
    scores: Floats = np.log(smoothed / smoothed.sum(axis=2, keepdims=True)).astype(np.float32)
    return scores.reshape(-1, model.columns)
