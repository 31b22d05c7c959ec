"""Precision, recall and alignment error rate (Och and Ney 2003)."""

from dataclasses import dataclass

from smt.corpus.links import Links
from smt.errors import SmtError


@dataclass(frozen=True)
class Gold:
    """Reference links for the first pairs of a corpus. The possible links include the sure ones."""

    sure: Links
    possible: Links


@dataclass(frozen=True)
class Accuracy:
    """In percent."""

    precision: float
    recall: float
    aer: float

    def __str__(self) -> str:
        return f"precision {self.precision:.2f}  recall {self.recall:.2f}  AER {self.aer:.2f}"


def evaluate(links: Links, gold: Gold) -> Accuracy:
    """Score the pairs that `gold` covers."""
    if len(links) < len(gold.sure):
        raise SmtError(
            f"The gold links cover {len(gold.sure)} pairs, but only {len(links)} are aligned. Give them all."
        )
    found = sure_found = possible_found = 0
    for sure, possible, ours in zip(gold.sure, gold.possible, map(set, links), strict=False):
        found += len(ours)
        sure_found += len(ours.intersection(sure))
        possible_found += len(ours.intersection(possible))
    wanted = len(gold.sure.pairs)
    return Accuracy(
        precision=100 * possible_found / max(found, 1),
        recall=100 * sure_found / max(wanted, 1),
        aer=100 * (1 - (sure_found + possible_found) / max(found + wanted, 1)),
    )
