"""Interpolated modified Kneser-Ney estimation (Chen and Goodman 1998), with the conventions of KenLM's lmplz."""

from collections.abc import Iterator, Sequence

import numpy as np

from smt._ext.ngram_query import END, HIGHEST_ORDER, START, UNKNOWN
from smt.arrays import Doubles, Ids, Offsets
from smt.corpus.text import Text
from smt.errors import SmtError
from smt.lm.index import build_index
from smt.lm.model import LanguageModel
from smt.lm.trie import Ngrams, NgramTrie, ScoredNgrams
from smt.work import Progress, ordered_map, silent

FALLBACK_DISCOUNTS = (0.5, 1.0, 1.5)
_STEP = "Estimating the language model"


def estimate(text: Text, order: int, *, threads: int | None = None, progress: Progress = silent) -> LanguageModel:
    """A model of `text` over the word ids of its vocabulary. Words that do not occur in it are unknown."""
    if not 1 <= order <= HIGHEST_ORDER:
        raise SmtError(f"A language model cannot have order {order}. Choose one from 1 to {HIGHEST_ORDER}.")
    if not len(text):
        raise SmtError("A language model cannot be estimated from no text. Give at least one sentence.")
    progress(_STEP, 0, 3)
    seen = text.counts() > 0
    tokens = np.where(seen, END + np.cumsum(seen), UNKNOWN).astype(np.int32)
    orders, counts = _count(tokens[text.ids], text.offsets, END + 1 + int(seen.sum()), order)
    progress(_STEP, 1, 3)
    scored = list(_interpolate(orders, counts, threads))
    progress(_STEP, 2, 3)
    model = build_index(tokens, scored)
    progress(_STEP, 3, 3)
    return model


def _count(tokens: Ids, offsets: Offsets, token_count: int, order: int) -> tuple[list[Ngrams], list[Offsets]]:
    """The n-grams of each order with their adjusted counts.

    Those of the highest order, and those that begin with <s>, count their occurrences. The others count the distinct
    tokens that come before them.
    """
    bounds = np.repeat(offsets, 2)[1:-1]
    stream = np.insert(tokens, bounds, np.tile([START, END], len(offsets) - 1))
    starts = offsets[:-1] + 2 * np.arange(len(offsets) - 1)
    predicted = stream.copy()
    predicted[starts] = -1  # so no n-gram runs on into the next sentence

    trie = NgramTrie(order)
    rows = stream  # of the n-gram that begins at each position, or -1
    openings = []
    for n in range(2, order + 1):
        openings.append(rows[starts[starts < len(rows)]])
        rows = trie.add(n, rows[:-1], predicted[n - 1 :])
    orders = trie.close(token_count)

    counted = [*(np.concatenate([o, longer.suffix]) for o, longer in zip(openings, orders[1:], strict=True)), rows]
    counts = [np.bincount(c + 1, minlength=len(ngrams) + 1)[1:] for c, ngrams in zip(counted, orders, strict=True)]
    counts[0][START] = 0
    return orders, counts


def _discounts(counts: Offsets) -> Doubles:
    """What is taken from an adjusted count of 0, 1, 2, and 3 or more."""
    n = np.bincount(np.minimum(counts, 5), minlength=6)
    if n[1:4].all():
        k = np.arange(1, 4)
        amounts = k - (k + 1) * n[1] / (n[1] + 2 * n[2]) * n[2:5] / n[1:4]
        if np.all(amounts > 0):
            return np.array([0, *amounts])
    return np.array([0, *FALLBACK_DISCOUNTS])


def _discount(ngrams: Ngrams, counts: Offsets, context_count: int) -> tuple[Doubles, Doubles]:
    """The probability that each n-gram keeps, and the share that each context leaves to the order below."""
    context = ngrams.context.astype(np.intp)
    taken = _discounts(counts).take(counts, mode="clip")
    totals = np.bincount(context, counts, context_count)
    left = np.divide(np.bincount(context, taken, context_count), totals, out=np.ones(context_count), where=totals > 0)
    return (counts - taken) / totals[context], left


def _interpolate(orders: Sequence[Ngrams], counts: Sequence[Offsets], threads: int | None) -> Iterator[ScoredNgrams]:
    jobs = zip(orders, counts, [1, *map(len, orders)], strict=False)
    kept, left = zip(*ordered_map(lambda job: _discount(*job), jobs, threads), strict=True)
    backoffs = [*left[1:], np.ones(len(orders[-1]))]
    probability = np.array([1 / (len(orders[0]) - 1)])  # uniform over every token but <s>
    for n, ngrams in enumerate(orders):
        probability = kept[n] + left[n][ngrams.context] * probability[ngrams.suffix]
        if n == 0:
            probability[START] = 1
        yield ScoredNgrams(ngrams, np.log(probability).astype(np.float32), np.log(backoffs[n]).astype(np.float32))
