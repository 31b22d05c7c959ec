from itertools import pairwise

import numpy as np
import pytest

from smt._ext.tune_bleu import corpus_bleu
from smt._ext.tune_line import line_search
from smt.arrays import offsets_of


def rows_with(matches):
    """The statistics of ten-word candidates that match so many n-grams of each length."""
    return np.array([[m] * 4 + [10, 9, 8, 7, 10] for m in matches], np.int32)


@pytest.mark.parametrize("seed", range(40))
def test_line_search_equals_a_dense_scan(seed):
    # Small whole numbers make parallel lines, repeated lines and shared corners, and keep corners 1/72 apart.
    random = np.random.default_rng(seed)
    lists = offsets_of(random.integers(1, 25, 8))
    slopes = random.integers(-4, 5, lists[-1]).astype(np.float32)
    scores = (random.integers(-3, 4, lists[-1]) - seed % 2 * (slopes**2 // 3)).astype(np.float64)
    statistics = rows_with(random.integers(0, 8, lists[-1]))

    def bleu_at(steps):
        heights = scores + np.multiply.outer(steps, slopes)
        chosen = np.column_stack([start + heights[:, start:end].argmax(axis=1) for start, end in pairwise(lists)])
        return [corpus_bleu(statistics[rows]) for rows in chosen]

    step, bleu = line_search(scores, slopes, statistics, lists, -2, 3)
    assert -2 < step < 3
    assert bleu == max(bleu_at(np.arange(-2 + np.pi / 1000, 3, 0.005)))
    assert bleu == bleu_at(np.array([step + 1e-9]))[0]


def test_the_step_is_the_middle_of_the_whole_best_plateau():
    scores, slopes = np.array([0.0, -1, -3, -8]), np.array([0, 1, 2, 3], np.float32)  # corners at 1, 2 and 5
    statistics, lists = rows_with([1, 5, 5, 2]), np.array([0, 4])
    assert line_search(scores, slopes, statistics, lists, -10, 10)[0] == 3
    assert line_search(scores, slopes, statistics, lists, -10, 4)[0] == 2.5
