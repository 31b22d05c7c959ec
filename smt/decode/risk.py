"""Minimum-Bayes-risk output: the translation that agrees best with the others that the model finds likely."""

import numpy as np

from smt._ext.decode_risk import consensus_bleu
from smt.arrays import Doubles
from smt.decode.results import NBest


def expected_bleu(found: NBest, size: int, scale: float) -> Doubles:
    """Of each of the first `size` translations, whose probabilities are in proportion to exp(`scale` * score)."""
    scores = found.scores[:size].astype(np.float64)
    odds = np.exp(scale * (scores - scores.max()))
    return consensus_bleu(found.words[:, 0], found.starts[:, 0], odds / odds.sum())


def safest_first(found: NBest, size: int, scale: float, count: int) -> NBest:
    """`count` translations: the one with the best `expected_bleu`, then the others in their order."""
    safest = np.argmax(expected_bleu(found, size, scale))
    return found.select(np.argsort(np.arange(len(found)) != safest, kind="stable")[:count])
