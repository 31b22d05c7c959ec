"""Turns counted phrase pairs into the entries of a table."""

import numpy as np

from libc.math cimport log
from libc.string cimport memcpy
from libcpp.algorithm cimport partial_sort, sort
from libcpp.vector cimport vector

from smt._ext.phrase_count cimport Level
from smt._ext.phrase_numbering cimport KeyNumbers
from smt._ext.phrase_tally cimport Pair
from smt._ext.widths cimport i32, i64, u8

cdef enum:
    LOOKAHEAD = 16
    TOP_COUNT = 10

# Moses's order.
cdef enum:
    SOURCE_PROBABILITY = 0
    SOURCE_LEXICAL = 1
    TARGET_PROBABILITY = 2
    TARGET_LEXICAL = 3
    SCORES = 4

cdef struct Totals:
    i64 occurrences
    i64 pairs

cdef struct Scored:
    float scores[SCORES]
    const Pair* pair


cdef inline float _tie_break(const Scored& entry) noexcept nogil:
    return entry.scores[SOURCE_PROBABILITY] + entry.scores[SOURCE_LEXICAL] + entry.scores[TARGET_LEXICAL]


cdef bint _is_better(const Scored& ours, const Scored& theirs) noexcept nogil:
    if ours.scores[TARGET_PROBABILITY] != theirs.scores[TARGET_PROBABILITY]:
        return ours.scores[TARGET_PROBABILITY] > theirs.scores[TARGET_PROBABILITY]
    if _tie_break(ours) != _tie_break(theirs):
        return _tie_break(ours) > _tie_break(theirs)
    return ours.pair < theirs.pair


cdef class Columns:
    """The per-entry arrays of a table, to be filled. `counts` has no rows if counts are not wanted."""

    cdef i64[::1] target_start
    cdef u8[::1] target_length
    cdef float[:, ::1] scores
    cdef i32[::1] link_set, orientation_set
    cdef i64[:, ::1] counts
    cdef readonly dict arrays

    def __init__(self, i64 entries, bint with_counts):
        self.arrays = {}
        self.target_start = self.arrays["target_start"] = np.empty(entries, np.int64)
        self.target_length = self.arrays["target_length"] = np.empty(entries, np.uint8)
        self.scores = self.arrays["scores"] = np.empty((entries, SCORES), np.float32)
        self.link_set = self.arrays["link_set"] = np.empty(entries, np.int32)
        self.orientation_set = self.arrays["orientation_set"] = np.empty(entries, np.int32)
        self.counts = self.arrays["counts"] = np.empty((entries if with_counts else 0, 3), np.int64)


cdef class Scorer:
    """Takes every Level, then the smoothing, and then scores Levels on any number of threads."""

    cdef KeyNumbers numbers
    cdef vector[Totals] targets
    cdef i64 pairs
    cdef i64 pairs_by_count[TOP_COUNT + 1]
    cdef double discounts[TOP_COUNT + 1]
    cdef double returned_share

    def __cinit__(self):
        self.numbers = KeyNumbers()

    def add(self, Level level not None):
        """Count the pairs of `level` towards their target phrases, whose numbers replace their hashes."""
        cdef size_t n, size = level.pairs.size()
        cdef Pair* pairs = level.pairs.data()
        with nogil:
            for n in range(size):
                if n + LOOKAHEAD < size:
                    self.numbers.announce(pairs[n + LOOKAHEAD].target)
                pairs[n].target = self.numbers.number(pairs[n].target)
            self.targets.resize(self.numbers.count)
            for n in range(size):
                self.targets[pairs[n].target].occurrences += pairs[n].count
                self.targets[pairs[n].target].pairs += 1
                self.pairs_by_count[min(pairs[n].count, <size_t>TOP_COUNT)] += 1
            self.pairs += size

    def counts_of_counts(self):
        """How many pairs occur 0, 1, ... 9 times, and last how many occur more often."""
        return np.array(self.pairs_by_count, np.float64)

    def smooth(self, discounts, bint interpolated):
        """Take `discounts`, laid out like counts_of_counts, off the counts. Kneser-Ney hands that mass back."""
        self.discounts = discounts
        self.returned_share = 1.0 / self.pairs if interpolated and self.pairs else 0
        self.numbers = KeyNumbers()  # only `add` needs the hashes

    def score(
        self,
        Level level not None,
        const i32[::1] link_sets,
        const i32[::1] orientation_sets,
        i64 keep,
        Columns columns not None,
        i64 row,
    ):
        """Fill `columns` from `row` on with each node's `keep` best pairs. The level is used up.

        The two arrays give the table's number for each of the shard's sets.
        """
        cdef vector[Scored] ranked
        cdef const Pair* pairs = level.pairs.data()
        cdef const Pair* pair
        cdef size_t node
        cdef i64 n
        cdef Totals source
        with nogil:
            for node in range(level.node_list.size()):
                ranked.resize(level.node_list[node].pairs)
                source = self.rank(pairs, keep, ranked)
                pairs += source.pairs
                for n in range(min(keep, source.pairs)):
                    pair = ranked[n].pair
                    columns.target_start[row] = pair.target_start
                    columns.target_length[row] = pair.target_length
                    columns.link_set[row] = link_sets[pair.link_set]
                    columns.orientation_set[row] = orientation_sets[pair.orientation_set]
                    memcpy(&columns.scores[row, 0], ranked[n].scores, sizeof(ranked[n].scores))
                    if columns.counts.shape[0]:
                        columns.counts[row, 0] = self.targets[pair.target].occurrences
                        columns.counts[row, 1] = source.occurrences
                        columns.counts[row, 2] = pair.count
                    row += 1
            level.pairs.clear()
            level.pairs.shrink_to_fit()

    cdef Totals rank(self, const Pair* pairs, i64 keep, vector[Scored]& ranked) noexcept nogil:
        """Score one source phrase's pairs into `ranked`, with the `keep` best first, and give the phrase's totals."""
        cdef i64 size = ranked.size(), n
        cdef Totals source = Totals(0, size), target
        cdef double discount, count
        for n in range(size):
            source.occurrences += pairs[n].count
        for n in range(size):
            target = self.targets[pairs[n].target]
            discount = self.discounts[min(pairs[n].count, <size_t>TOP_COUNT)]
            count = pairs[n].count - discount * (1 - self.returned_share * source.pairs * target.pairs)
            ranked[n].scores[SOURCE_PROBABILITY] = log(count / target.occurrences)
            ranked[n].scores[SOURCE_LEXICAL] = pairs[n].source_lexical
            ranked[n].scores[TARGET_PROBABILITY] = log(count / source.occurrences)
            ranked[n].scores[TARGET_LEXICAL] = pairs[n].target_lexical
            ranked[n].pair = pairs + n
        if keep < size:
            partial_sort(ranked.begin(), ranked.begin() + keep, ranked.end(), _is_better)
        else:
            sort(ranked.begin(), ranked.end(), _is_better)
        return source
