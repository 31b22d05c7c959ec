"""The best target words for source words."""

from collections.abc import Sequence

import numpy as np

from smt.arrays import Floats
from smt.errors import SmtError, nearest
from smt.lexicon.maps import CrossLingualMap
from smt.lexicon.neighbours import NEIGHBOURHOOD, Best, tiles
from smt.work import ordered_map, thread_count, without_blas_threads

MEASURES = ("csls", "cosine")
_BATCH = 1024


def induce(
    mapping: CrossLingualMap,
    words: Sequence[str],
    n: int = 10,
    *,
    measure: str = "csls",
    weight: float = 1.0,
    threads: int | None = None,
) -> list[list[tuple[str, float]]]:
    """For each normalised, lower-case word, its `n` best target words and their scores, best first.

    A score is `weight` × the measure + (1 − `weight`) × edit similarity. CSLS is halved, to the scale of a cosine.
    At weight 1, a word without a vector has no candidates.
    """
    [best], targets = rank(mapping, words, n, measure, [weight], threads), mapping.target.words
    return [
        [(targets[i], score) for i, score in zip(ids, scores, strict=True) if score > -np.inf]
        for ids, scores in zip(best.ids.tolist(), best.scores.tolist(), strict=True)
    ]


@without_blas_threads()
def rank(
    mapping: CrossLingualMap, words: Sequence[str], n: int, measure: str, weights: Sequence[float], threads: int | None
) -> list[Best]:
    """The best targets under each weight, from one pass over all of them."""
    if measure not in MEASURES:
        raise SmtError(f"{measure!r} is not a measure. {nearest(measure, MEASURES)}")
    if n < 1 or not all(0 <= weight <= 1 for weight in weights):
        raise SmtError("Ask for at least one candidate, with a weight (λ) from 0 to 1.")
    results = {weight: Best.empty(len(words), min(n, len(mapping.target))) for weight in weights}

    def rank_batch(rows: slice) -> None:
        parts = {weight: Best(best.scores[rows], best.ids[rows]) for weight, best in results.items()}
        _fill(parts, mapping, words[rows], measure == "csls")

    batches = [slice(start, start + _BATCH) for start in range(0, len(words), _BATCH)]
    list(ordered_map(rank_batch, batches, min(thread_count(threads), max(len(batches), 1))))
    return [results[weight] for weight in weights]


def _fill(results: dict[float, Best], mapping: CrossLingualMap, words: Sequence[str], csls: bool) -> None:
    queries, targets = mapping.project(words), mapping.target.vectors
    spellings = mapping.spellings(words) if min(results) < 1 else None
    closest = Best.empty(len(words), min(NEIGHBOURHOOD, len(targets)))
    lacking = np.count_nonzero(queries, axis=1) == 0
    for rows, columns in tiles(len(words), len(targets)):
        scores = queries[rows] @ targets[columns].T
        if csls:
            closest.add_rows(scores, rows, columns)
            scores -= mapping.density[columns] / 2
            scores[lacking[rows]] = 0
        if spellings is not None:
            alike = edit_similarity(spellings[rows], mapping.target_spellings[columns])
            gap = scores - alike
        for weight, best in results.items():
            best.add_rows(scores if weight == 1 else gap * np.float32(weight) + alike, rows, columns)
    for weight, best in results.items():
        if csls:
            best.scores[:] -= weight * closest.density[:, None] / 2
        if weight == 1:
            best.scores[lacking] = -np.inf


def edit_similarity(words: Sequence[str], others: Sequence[str]) -> Floats:
    """For every pair, 1 − the Levenshtein distance over the longer length."""
    from rapidfuzz.distance import Levenshtein
    from rapidfuzz.process import cdist

    return np.asarray(cdist(words, others, scorer=Levenshtein.normalized_similarity), np.float32)
