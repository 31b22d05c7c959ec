"""Interpolated modified Kneser-Ney estimation (Chen and Goodman 1998), with the conventions of KenLM's lmplz."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from smt._ext.ngram_query import END, HIGHEST_ORDER, START, UNKNOWN
from smt.arrays import Array, Bools, Doubles, Floats, Ids, Offsets, offsets_of, slices
from smt.corpus.text import Text
from smt.errors import SmtError
from smt.lm.counting import Order, Shard, Sharding, count_shards, own_states, tally
from smt.lm.index import Continuations, IndexPiece, Layout, assemble, index_piece
from smt.lm.model import LanguageModel
from smt.work import IN_MEMORY, Progress, Workspace, counted, silent

FALLBACK_DISCOUNTS = (0.5, 1.0, 1.5)
_STEP = "Estimating the language model"


def least_counts(order: int, prune: Sequence[int]) -> list[int]:
    """For each order from 1, the occurrences that an n-gram needs. Refuses settings that give no model."""
    if not 1 <= order <= HIGHEST_ORDER:
        raise SmtError(f"A language model cannot have order {order}. Choose one from 1 to {HIGHEST_ORDER}.")
    if prune and (prune[0] or len(prune) > order or any(first > second for first, second in pairwise(prune))):
        raise SmtError(
            f"prune is {list(prune)}. Give at most {order} counts, one for each order, that start with 0 and never "
            "fall, such as 0, 0, 1."
        )
    return [1 + max(prune[: n + 1], default=0) for n in range(order)]


def estimate(
    text: Text,
    order: int,
    prune: Sequence[int] = (),
    *,
    threads: int | None = None,
    workspace: Workspace = IN_MEMORY,
    progress: Progress = silent,
) -> LanguageModel:
    """A model of `text` over the word ids of its vocabulary. Words that do not occur in it are unknown.

    An n-gram of order n is dropped if it occurs at most `prune[n - 1]` times; the last count serves higher orders too.
    """
    least = least_counts(order, prune)
    if not len(text):
        raise SmtError("A language model cannot be estimated from no text. Give at least one sentence.")
    counts = text.counts()
    tokens = np.where(counts, END + np.cumsum(counts > 0), UNKNOWN).astype(np.int32)
    occurrences = np.concatenate([np.zeros(END + 1, np.int64), counts[counts > 0]])
    occurrences[START] = len(text)
    sharding = Sharding.of(occurrences, least)
    shards = count_shards(text, tokens, sharding, workspace, threads, progress) if order > 1 else []

    unigrams = _unigrams(occurrences, shards)
    sizes = [shard.orders[n].states.max(initial=0) for n in range(order - 1) for shard in shards]
    firsts = 1 + offsets_of(np.array(sizes, np.int64))
    layout = Layout.of(firsts[:: sharding.count].tolist(), sum(shard.slots for shard in shards))
    firsts = firsts[:-1].reshape(order - 1, sharding.count)
    states = np.zeros(len(unigrams), np.int32)
    for shard, first in zip(shards, firsts[:1].ravel().tolist(), strict=True):
        states[shard.last_tokens] = _numbered(shard.orders[0].states, first)
    discounts = [_discounts(np.sum([shard.by_count[n] for shard in shards], axis=0)) for n in range(order - 1)]

    jobs = (
        _Job(shard.orders, number, [slices((s.messages[n] for s in shards), number) for n in range(order - 2)])
        for number, shard in enumerate(shards)
    )
    whole = _Whole(sharding, layout, firsts, discounts, unigrams, states)
    pieces = counted(workspace.collect(partial(_index_ngrams, whole), jobs, threads), progress, _STEP, len(shards))
    return assemble(tokens, _logs(unigrams), states, layout, list(pieces))


@dataclass(frozen=True)
class _Whole:
    """What a shard needs to know of the others. `first_states` is by the length of the history and by shard."""

    sharding: Sharding
    layout: Layout
    first_states: Offsets
    discounts: Sequence[Doubles]
    unigrams: Doubles
    unigram_states: Ids


class _Job(NamedTuple):
    orders: Sequence[Order]
    number: int
    messages: Sequence[Sequence[Ids]]


def _unigrams(occurrences: Offsets, shards: Sequence[Shard]) -> Doubles:
    counts = np.zeros_like(occurrences) if shards else occurrences.copy()
    for shard in shards:
        counts += np.bincount(shard.orders[0].ngrams.token, minlength=len(counts))
    counts[END], counts[START] = counts[END] + counts[START], 0
    everything = np.zeros(len(counts), np.int32), np.ones(len(counts), bool)
    own, left = _discounted(counts, _discounts(tally(counts)), *everything, 1)
    probabilities: Doubles = own + left * (1 / (len(counts) - 1))  # uniform over every token but <s>
    probabilities[START] = 1
    return probabilities


def _discounts(n: Array) -> Doubles:
    """What is taken from an adjusted count of 0, 1, 2, and 3 or more, given how many n-grams have each count."""
    if n[1:4].all():
        k = np.arange(1, 4)
        amounts = k - (k + 1) * n[1] / (n[1] + 2 * n[2]) * n[2:5] / n[1:4]
        if np.all(amounts > 0):
            return np.array([0, *amounts])
    return np.array([0, *FALLBACK_DISCOUNTS])


def _discounted(counts: Array, discounts: Doubles, contexts: Ids, kept: Bools, size: int) -> tuple[Doubles, Doubles]:
    """The probability that each n-gram keeps, and the share that each context leaves to the order below."""
    context = contexts.astype(np.intp)
    taken = np.where(kept, discounts.take(counts, mode="clip"), counts)
    totals = np.bincount(context, counts, size)
    return (counts - taken) / totals[context], np.bincount(context, taken, size) / totals


def _index_ngrams(whole: _Whole, job: _Job) -> IndexPiece:
    return index_piece(_interpolated(whole, job), whole.unigram_states, whole.layout)


def _interpolated(whole: _Whole, job: _Job) -> Iterator[Continuations]:
    probability = whole.unigrams
    for n, (ngrams, counts, kept, shorter, states) in enumerate(job.orders):
        own, left = _discounted(counts, whole.discounts[n], ngrams.context, kept, len(shorter))
        probability = own + left[ngrams.context] * probability[ngrams.suffix]
        is_state = np.zeros(len(ngrams), np.int32)
        if n < len(job.messages):
            is_state = own_states(ngrams, whole.sharding, job.messages[n], whole.first_states[n + 1])
        history_states = _numbered(states, whole.first_states[n, job.number])
        yield Continuations(history_states, shorter, _logs(left), ngrams, _logs(probability), is_state, kept)


def _numbered(states: Ids, first: int) -> Ids:
    return np.where(states, states + (int(first) - 1), 0)


def _logs(probabilities: Doubles) -> Floats:
    return np.log(probabilities).astype(np.float32)
