"""Turns a band's counted phrase pairs into the nodes and entries of a table."""

import numpy as np

from libc.math cimport log
from libc.string cimport memcpy
from libcpp.algorithm cimport partial_sort, sort
from libcpp.vector cimport vector

from smt._ext.phrase_pairs cimport TOP_COUNT, Node, Pair, Totals
from smt._ext.phrase_significance cimport significance
from smt._ext.widths cimport i32, i64, u8, u32

# Moses's order.
cdef enum:
    SOURCE_PROBABILITY = 0
    SOURCE_LEXICAL = 1
    TARGET_PROBABILITY = 2
    TARGET_LEXICAL = 3
    SCORES = 4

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


cdef class Scorer:
    """Scores one band.

    Args:
        discounts: What comes off a count of 0, 1, ... TOP_COUNT or more.
        returned_share: For Kneser-Ney, which hands that mass back, one over the number of pairs; otherwise 0.
        keep: The most entries of a source phrase.
        threshold: The least significance of an entry, in `trials`; 0 for none. Each single word keeps its best entry.
    """

    cdef double discounts[TOP_COUNT + 1]
    cdef double returned_share, threshold, trials
    cdef i64 keep
    cdef const Totals* targets
    cdef vector[Scored] ranked
    cdef i64[::1] target_start
    cdef u8[::1] target_length
    cdef float[:, ::1] scores
    cdef i32[::1] link_set, orientation_set
    cdef i64[:, ::1] counts

    def __init__(self, discounts, double returned_share, i64 keep, double threshold, double trials):
        self.discounts, self.returned_share, self.keep = discounts, returned_share, keep
        self.threshold, self.trials = threshold, trials

    def score(self, const u8[::1] node_bytes, const u8[::1] pair_bytes, const u8[::1] totals, i32 depths, with_counts):
        """For each depth from 1: rows of a node's key, children and entries; and the entries' arrays by name.

        Last, the number of nodes of depth 2 whose parent is in a later band. `counts` has no rows unless it is wanted.
        """
        cdef const Node* nodes = <const Node*>&node_bytes[0] if node_bytes.shape[0] else NULL
        cdef const Pair* pairs = <const Pair*>&pair_bytes[0] if pair_bytes.shape[0] else NULL
        cdef const Node* node
        cdef i64 n, kept, node_count = node_bytes.shape[0] // sizeof(Node)
        cdef i64[:, ::1] places = np.zeros((depths + 1, 2), np.int64)  # by depth from 1: of its next node and entry
        cdef vector[i32] children = vector[i32](depths + 2)
        self.targets = <const Totals*>&totals[0] if totals.shape[0] else NULL
        for n in range(node_count):
            places[nodes[n].depth, 0] += 1
            places[nodes[n].depth, 1] += min(self.keep, <i64>nodes[n].pairs)
        firsts = np.cumsum(places, axis=0)
        places = firsts.copy()
        cdef i32[:, ::1] rows = np.empty((node_count, 3), np.int32)
        columns = self.columns(firsts[depths, 1], with_counts)
        with nogil:
            for n in range(node_count):
                node = nodes + n
                kept = self.add_entries(node, pairs, places[node.depth - 1, 1])
                pairs += node.pairs
                places[node.depth - 1, 1] += kept
                if kept or children[node.depth + 1] or node.depth == 1:
                    rows[places[node.depth - 1, 0], 0] = node.key
                    rows[places[node.depth - 1, 0], 1] = children[node.depth + 1]
                    rows[places[node.depth - 1, 0], 2] = kept
                    places[node.depth - 1, 0] += 1
                    children[node.depth] += 1
                children[node.depth + 1] = 0
        levels = [
            (rows.base[first[0] : end[0]], {name: column[first[1] : end[1]] for name, column in columns.items()})
            for first, end in zip(firsts[:depths], places.base)
        ]
        return levels, children[2]

    cdef dict columns(self, i64 entries, bint with_counts):
        arrays = {}
        self.target_start = arrays["target_start"] = np.empty(entries, np.int64)
        self.target_length = arrays["target_length"] = np.empty(entries, np.uint8)
        self.scores = arrays["scores"] = np.empty((entries, SCORES), np.float32)
        self.link_set = arrays["link_set"] = np.empty(entries, np.int32)
        self.orientation_set = arrays["orientation_set"] = np.empty(entries, np.int32)
        self.counts = arrays["counts"] = np.empty((entries if with_counts else 0, 3), np.int64)
        return arrays

    cdef i64 add_entries(self, const Node* node, const Pair* pairs, i64 row) except -1 nogil:
        """Write a source phrase's best pairs from `row` on, and count them."""
        cdef const Pair* pair
        cdef i64 n, kept, occurrences = 0
        for n in range(node.pairs):
            occurrences += pairs[n].count
        kept = self.rank(node, pairs, occurrences)
        for n in range(kept):
            pair = self.ranked[n].pair
            self.target_start[row + n] = pair.target_start
            self.target_length[row + n] = pair.target_length
            self.link_set[row + n] = pair.link_set
            self.orientation_set[row + n] = pair.orientation_set
            memcpy(&self.scores[row + n, 0], self.ranked[n].scores, sizeof(self.ranked[n].scores))
            if self.counts.shape[0]:
                self.counts[row + n, 0] = self.targets[pair.use].occurrences
                self.counts[row + n, 1] = occurrences
                self.counts[row + n, 2] = pair.count
        return kept

    cdef i64 rank(self, const Node* node, const Pair* pairs, i64 occurrences) except -1 nogil:
        """Score the pairs into `ranked`, with those that are kept first and in order, and count those."""
        cdef i64 n, size = 0
        cdef Totals target
        cdef double discount, count
        self.ranked.resize(node.pairs)
        for n in range(node.pairs):
            target = self.targets[pairs[n].use]
            discount = self.discounts[min(pairs[n].count, <u32>TOP_COUNT)]
            count = pairs[n].count - discount * (1 - self.returned_share * node.pairs * target.pairs)
            self.ranked[n].scores[SOURCE_PROBABILITY] = log(count / target.occurrences)
            self.ranked[n].scores[SOURCE_LEXICAL] = pairs[n].source_lexical
            self.ranked[n].scores[TARGET_PROBABILITY] = log(count / occurrences)
            self.ranked[n].scores[TARGET_LEXICAL] = pairs[n].target_lexical
            self.ranked[n].pair = pairs + n
            if not self.threshold or (
                significance(pairs[n].count, node.sightings, target.sightings, self.trials) > self.threshold
            ):
                self.ranked[size], self.ranked[n] = self.ranked[n], self.ranked[size]
                size += 1
        cdef i64 kept = min(size, self.keep)
        if not size and node.depth == 1:
            size, kept = node.pairs, node.pairs > 0
        if kept < size:
            partial_sort(self.ranked.begin(), self.ranked.begin() + kept, self.ranked.begin() + size, _is_better)
        else:
            sort(self.ranked.begin(), self.ranked.begin() + size, _is_better)
        return kept
