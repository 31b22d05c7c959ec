"""Counting n-grams in shards.

An n-gram belongs to the shard of its last token but one. So does its history, by its last token, and so do its suffixes
down to the bigram. A shard thus has all that Kneser-Ney needs, apart from the unigrams and the discounts.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np

from smt._ext.ngram_query import END, START
from smt._ext.ngram_table import NgramTable
from smt._ext.ngram_windows import windows_of
from smt.arrays import Array, Bools, Ids, Offsets, even_ranges, grouping, offsets_of, part_of, slices
from smt.corpus.text import Text
from smt.lm.index import slots_needed
from smt.lm.trie import Ngrams
from smt.work import Progress, Workspace, counted

_JOB_IDS = 1 << 22  # in the windows that a job holds at once
DISCOUNTED = 5  # counts of this and more are tallied together


class Order(NamedTuple):
    """A shard's n-grams of one order from 2 up, and the histories that are their contexts.

    Attributes:
        counts: Occurrences for the highest order and after <s>; otherwise the distinct tokens that come before.
        kept: Which n-grams outlive pruning.
        shorter: For each history, the row one order below of that history without its first token.
        states: Each history's number from 1 among those that some kept n-gram continues, or 0.
    """

    ngrams: Ngrams
    counts: Array
    kept: Bools
    shorter: Ids
    states: Ids


class Shard(NamedTuple):
    """Attributes:
    last_tokens: The histories of one token.
    by_count: For each order, how many n-grams have each count up to DISCOUNTED.
    slots: The kept n-grams that are not their history's only one.
    messages: For each order from 3, the `states` of its histories, grouped by the shard that has them as n-grams.
        Both shards meet them in the order of the text, so nothing more is needed to pair them up.
    """

    orders: list[Order]
    last_tokens: Ids
    by_count: Offsets
    slots: int
    messages: list[tuple[Ids, Offsets]]


@dataclass(frozen=True)
class Sharding:
    """`least_counts` has, for each order from 1, the occurrences that an n-gram needs to be kept."""

    shard_of: Ids
    count: int
    least_counts: Sequence[int]

    @classmethod
    def of(cls, occurrences: Offsets, least_counts: Sequence[int]) -> "Sharding":
        """Ranges of tokens that occur about equally often."""
        ranges = even_ranges(offsets_of(occurrences), _JOB_IDS // len(least_counts), spread=4)
        shard_of = np.repeat(np.arange(len(ranges), dtype=np.int32), [end - start for start, end in ranges])
        return cls(shard_of, len(ranges), least_counts)


def count_shards(
    text: Text, tokens: Ids, sharding: Sharding, workspace: Workspace, threads: int | None, progress: Progress
) -> list[Shard]:
    """For an order of 2 or more. Word id `w` is the token `tokens[w]`."""
    ranges = even_ranges(text.offsets + np.arange(len(text) + 1), _JOB_IDS // len(sharding.least_counts), spread=2)
    parts = (part_of(text.ids, text.offsets, *rows) for rows in ranges)
    windows = list(workspace.collect(partial(_cut_windows, tokens, sharding), parts, threads))
    own = (slices(windows, shard) for shard in range(sharding.count))
    shards = workspace.collect(partial(_count_ngrams, sharding), own, threads)
    return list(counted(shards, progress, "Counting n-grams", sharding.count))


def _cut_windows(tokens: Ids, sharding: Sharding, part: tuple[Ids, Offsets]) -> tuple[Ids, Offsets]:
    ids, offsets = part
    return windows_of(tokens[ids], offsets, len(sharding.least_counts), sharding.shard_of, sharding.count)


class _Counter:
    """The n-grams of one order, as windows bring them."""

    def __init__(self) -> None:
        self.histories, self.ngrams = NgramTable(), NgramTable()
        # One place more than there are n-grams, the first, takes the windows that are too short.
        self.occurrences, self.suffixes = np.zeros(1, np.int64), np.zeros(1, np.int32)

    def add(self, shorter_histories: Ids, earlier: Ids, shorter_ngrams: Ids, predicted: Ids) -> tuple[Ids, Ids]:
        histories = self.histories.add(shorter_histories, earlier)
        rows = self.ngrams.add(histories, predicted)
        places, new = np.add(rows, 1, dtype=np.intp), (0, len(self.ngrams) + 1 - len(self.suffixes))
        self.occurrences = np.pad(self.occurrences, new) + np.bincount(places, minlength=len(self.ngrams) + 1)
        self.suffixes = np.pad(self.suffixes, new)
        self.suffixes[places] = shorter_ngrams
        return histories, rows


def _count_ngrams(sharding: Sharding, windows: Sequence[Ids]) -> Shard:
    counters = [_Counter() for _ in sharding.least_counts[1:]]
    for first, end in even_ranges(offsets_of([some.size for some in windows]), 2 * _JOB_IDS, spread=1):
        predicted, *before = np.concatenate(windows[first:end]).T
        histories, rows = np.zeros(len(predicted), np.int32), predicted
        for counter, earlier in zip(counters, before, strict=True):
            histories, rows = counter.add(histories, earlier, rows, predicted)
    last_tokens = counters[0].histories.columns()[1].copy()
    orders: list[Order] = []
    messages, slots = [], 0
    for order, first_tokens, fanout in _orders(counters, sharding.least_counts[1:]):
        slots += slots_needed(fanout)
        if len(orders) == 1:
            homes = sharding.shard_of[first_tokens]
        elif orders:
            homes = homes[order.shorter]
        if orders:
            places, offsets = grouping(homes, sharding.count)
            messages.append((order.states[places], offsets))
        orders.append(order)
    by_count = np.array([tally(order.counts) for order in orders])
    return Shard(orders, last_tokens, by_count, slots, messages)


def _orders(counters: list[_Counter], least_counts: Sequence[int]) -> Iterator[tuple[Order, Ids, Offsets]]:
    """Each Order, its histories' first tokens, and how many kept n-grams continue each. Uses the counters up."""
    for least in least_counts:
        counter = counters.pop(0)
        contexts, tokens = map(np.ascontiguousarray, counter.ngrams.columns())
        ngrams = Ngrams(contexts, tokens, counter.suffixes[1:])
        shorter, first_tokens = counter.histories.columns()
        counts = occurrences = counter.occurrences[1:]
        if counters:
            preceded = np.bincount(counters[0].suffixes[1:], minlength=len(ngrams))
            counts = np.where((first_tokens == START)[ngrams.context], occurrences, preceded)
        kept = occurrences >= least
        fanout = np.bincount(ngrams.context[kept], minlength=len(shorter))
        states = np.cumsum(fanout > 0, dtype=np.int32) * (fanout > 0)
        narrow = counts.astype(np.min_scalar_type(counts.max(initial=0)))
        yield Order(ngrams, narrow, kept, shorter.copy(), states), first_tokens, fanout


def tally(counts: Array) -> Offsets:
    return np.bincount(np.minimum(counts, DISCOUNTED), minlength=DISCOUNTED + 1)


def own_states(ngrams: Ngrams, sharding: Sharding, messages: Sequence[Ids], first_states: Offsets) -> Ids:
    """The state that each n-gram is, or 0, from every shard's message and the number of its first state."""
    continued = np.flatnonzero(ngrams.token != END)
    local = np.concatenate(messages)
    states = np.zeros(len(ngrams), np.int32)
    numbers = np.where(local, local - 1 + np.repeat(first_states, list(map(len, messages))), 0)
    states[continued[grouping(sharding.shard_of[ngrams.token[continued]], sharding.count)[0]]] = numbers
    return states
