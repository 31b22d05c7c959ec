"""The four metrics. Each keeps its statistics per segment apart from the score of their sum, for resampling."""

import math
from abc import ABC, abstractmethod
from dataclasses import dataclass
from itertools import accumulate

import numpy as np
from sacrebleu.metrics.bleu import BLEU
from sacrebleu.metrics.chrf import CHRF

from smt._ext.metric_ter import count_edits
from smt.arrays import Doubles
from smt.metrics.results import NgramTable
from smt.metrics.segments import ORDERS, Segments

# NIST's length penalty halves the score of output that is two thirds as long as the references.
_NIST_BETA = math.log(0.5) / math.log(2 / 3) ** 2


class Metric(ABC):
    higher_is_better = True

    @abstractmethod
    def statistics(self, segments: Segments) -> Doubles:
        """A row per segment. The rows of any set of segments add up to the statistics of that set."""

    @abstractmethod
    def score(self, sums: Doubles) -> float:
        """The score of a sum of rows."""


class NgramMetric(Metric):
    @abstractmethod
    def table(self, sums: Doubles) -> NgramTable:
        """The score of a sum of rows at each order."""


@dataclass(frozen=True)
class Bleu(NgramMetric):
    """Papineni et al. 2002. A row is the matches and the n-grams of each order, then the closest reference's length.

    sacrebleu gives 0 to output with no match or no n-gram of some order. mteval smooths the first and skips the second.
    """

    like_mteval: bool = False

    def statistics(self, segments: Segments) -> Doubles:
        lengths = np.sort(segments.lengths[1:], axis=0)  # so that the shorter of two wins a tie
        closest = np.abs(lengths - segments.lengths[0]).argmin(axis=0)
        return np.column_stack(
            [segments.matches.counts, segments.matches.totals, lengths[closest, range(len(segments))]]
        )

    def score(self, sums: Doubles) -> float:
        return self._up_to(4, sums)[0]

    def table(self, sums: Doubles) -> NgramTable:
        cumulative, individual = zip(*(self._up_to(order, sums) for order in range(1, ORDERS + 1)), strict=True)
        return NgramTable(individual, cumulative)

    def _up_to(self, order: int, sums: Doubles) -> tuple[float, float]:
        """BLEU over the orders up to `order`, and the precision of that order."""
        matches, totals = sums[:order], sums[ORDERS : ORDERS + order]
        if self.like_mteval:
            halved = 0.5 ** np.cumsum(matches == 0)
            matches, totals = np.where(totals == 0, 1, np.where(matches == 0, halved, matches)), totals.clip(1)
        result = BLEU.compute_bleu(
            matches.tolist(), totals.tolist(), int(sums[ORDERS]), int(sums[-1]), "exp", max_ngram_order=order
        )
        return min(result.score, 100.0), result.precisions[-1]  # exp(log(100)) rounds up


class Nist(NgramMetric):
    """Doddington 2002. A row is the information matched and the n-grams of each order, then the references' length."""

    def statistics(self, segments: Segments) -> Doubles:
        matches = segments.matches
        return np.column_stack([matches.information, matches.totals, segments.lengths[1:].mean(axis=0)])

    def score(self, sums: Doubles) -> float:
        return self.table(sums).cumulative[4]

    def table(self, sums: Doubles) -> NgramTable:
        length, expected = sums[ORDERS], sums[-1]
        penalty = math.exp(_NIST_BETA * math.log(length / expected) ** 2) if 0 < length < expected else 1.0
        individual = (penalty * sums[:ORDERS] / sums[ORDERS:-1].clip(1)).tolist()
        return NgramTable(tuple(individual), tuple(accumulate(individual)))


class Chrf(Metric):
    """Popović 2015, by sacrebleu: character 6-grams, beta 2, spaces ignored."""

    def __init__(self) -> None:
        self._chrf = CHRF()

    def statistics(self, segments: Segments) -> Doubles:
        # One segment a call, because sacrebleu holds the n-grams of all the references that it is given.
        rows = []
        for sentences in zip(*segments.sides, strict=True):
            hypothesis, *references = ([" ".join(tokens)] for tokens in sentences)
            rows += self._chrf._extract_corpus_statistics(hypothesis, references)
        return np.array(rows, np.float64)

    def score(self, sums: Doubles) -> float:
        return self._chrf._compute_score_from_stats(sums.tolist()).score


class Ter(Metric):
    """Snover et al. 2006. A row is the fewest edits to any reference, and the references' mean length."""

    higher_is_better = False

    def statistics(self, segments: Segments) -> Doubles:
        references = range(1, len(segments.sides))
        edits = [count_edits(segments.text.ids, segments.offsets(0), segments.offsets(side)) for side in references]
        return np.column_stack([np.min(edits, axis=0), segments.lengths[1:].mean(axis=0)])

    def score(self, sums: Doubles) -> float:
        edits, length = sums
        return 100 * float(edits / length if length else edits > 0)
