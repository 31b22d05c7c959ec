# cython: boundscheck=True, show_performance_hints=False
"""Writes a PhraseTable as the lines of Moses's text tables, in byte order.

Two lines compare as their first different words do, if each word ends in its space and "||| " counts as a word. So
sorting needs only each word's rank. The table may come from disk, which is why bounds are checked.
"""

import numpy as np

from libc.string cimport memcpy
from libcpp.algorithm cimport sort
from libcpp.utility cimport pair
from libcpp.vector cimport vector

from smt._ext.table_text_numbers cimport put_count, put_exp
from smt._ext.widths cimport i32, i64, u8

cdef enum:
    LONGEST_PHRASE = 255
    NUMBER_ROOM = 24

cdef struct Target:
    const i32* ranks
    i64 length
    i32 end_rank
    i64 entry


cdef bint _precedes(const Target& ours, const Target& theirs) noexcept nogil:
    cdef i64 n
    cdef i32 first, second
    for n in range(min(ours.length, theirs.length) + 1):
        first = ours.ranks[n] if n < ours.length else ours.end_rank
        second = theirs.ranks[n] if n < theirs.length else theirs.end_rank
        if first != second:
            return first < second
    return ours.entry < theirs.entry


cdef class Spelling:
    """The bytes of each word with its space, by rank in byte order. `ranks` gives the rank of each of `words`."""

    cdef const u8[::1] text
    cdef const i64[::1] offsets
    cdef readonly object ranks
    cdef i32 end_rank

    def __init__(self, words):
        spelt = [f"{word} ".encode() for word in [*words, "|||"]]
        order = sorted(range(len(spelt)), key=spelt.__getitem__)
        self.text = b"".join([spelt[n] for n in order])
        self.offsets = np.cumsum([0] + [len(spelt[n]) for n in order], dtype=np.int64)
        self.ranks = np.argsort(order).astype(np.int32)
        self.end_rank = self.ranks[len(words)]


cdef class _Lines:
    """A buffer that grows."""

    cdef vector[char] memory
    cdef char* end

    cdef int make_room(self, i64 size) except -1 nogil:
        cdef i64 used = self.end - self.memory.data()
        if used + size > <i64>self.memory.size():
            self.memory.resize(2 * (used + size))
            self.end = self.memory.data() + used
        return 0

    cdef int put(self, const void* text, i64 size) except -1 nogil:
        self.make_room(size)
        memcpy(self.end, text, size)
        self.end += size
        return 0

    cdef int put_word(self, Spelling spelling, i32 rank) except -1 nogil:
        return self.put(&spelling.text[spelling.offsets[rank]], spelling.offsets[rank + 1] - spelling.offsets[rank])

    cdef int put_integer(self, i64 count, char after) except -1 nogil:
        self.make_room(NUMBER_ROOM)
        self.end = put_count(self.end, count)
        return self.put(&after, 1)

    cdef int put_probability(self, float logarithm) except -1 nogil:
        self.make_room(NUMBER_ROOM)
        self.end = put_exp(self.end, logarithm)
        return self.put(b" ", 1)


cdef class Writer:
    """`node_ranks` and `target_ranks` spell the table's nodes and its pool. `links` replaces the table's own."""

    cdef Spelling source, target
    cdef const i32[::1] node_ranks, target_ranks, link_set, orientation_set
    cdef const i64[::1] node_children, node_entries, target_start, link_offsets
    cdef const u8[::1] target_length
    cdef const u8[:, ::1] links
    cdef const float[:, ::1] values
    cdef const i64[:, ::1] counts
    cdef i64[::1] parents
    cdef vector[i64] order  # the nodes that have entries
    cdef bint oriented, with_target, with_bars, with_links

    def __init__(self, table, str layout, Spelling source, node_ranks, Spelling target, target_ranks, links, counts):
        self.source, self.node_ranks, self.target, self.target_ranks = source, node_ranks, target, target_ranks
        self.node_children, self.node_entries = table.node_children, table.node_entries
        self.target_start, self.target_length = table.target_start, table.target_length
        self.link_set, self.link_offsets, self.links = table.link_set, table.link_offsets, links
        self.oriented, self.orientation_set = layout in ("fe", "f"), table.orientation_set
        self.with_target, self.with_bars, self.with_links = layout != "f", layout != "generation", layout == "phrases"
        self.values = table.orientations if self.oriented else table.scores
        self.counts = counts
        self.parents = np.zeros(len(node_ranks), np.int64)
        with nogil:
            self.visit(0, 0)

    def __len__(self):
        """How many source phrases there are."""
        return self.order.size()

    def lines(self, size_t start, size_t stop):
        """The text of source phrases `start` to `stop`."""
        cdef _Lines lines = _Lines()
        cdef vector[Target] targets
        cdef size_t n, m
        with nogil:
            lines.make_room(1 << 16)
            for n in range(start, min(stop, self.order.size())):
                self.sort_entries(self.order[n], targets)
                for m in range(targets.size() if self.with_target else 1):
                    self.put_source(lines, self.order[n])
                    self.put_entry(lines, targets[m])
        return lines.memory.data()[:lines.end - lines.memory.data()]

    cdef int visit(self, i64 node, int depth) except -1 nogil:
        """Put the phrases at and below `node` into `order`."""
        cdef vector[pair[i32, i64]] branches
        cdef i64 child
        cdef size_t n
        if self.node_entries[node] < self.node_entries[node + 1]:
            branches.push_back(pair[i32, i64](self.source.end_rank, node))
        if depth < LONGEST_PHRASE:
            for child in range(max(self.node_children[node], node + 1), self.node_children[node + 1]):
                self.parents[child] = node
                branches.push_back(pair[i32, i64](self.node_ranks[child], child))
        sort(branches.begin(), branches.end())
        for n in range(branches.size()):
            if branches[n].second == node:
                self.order.push_back(node)
            else:
                self.visit(branches[n].second, depth + 1)
        return 0

    cdef int sort_entries(self, i64 node, vector[Target]& targets) except -1 nogil:
        cdef i64 entry, length
        cdef const i32* ranks = NULL
        targets.clear()
        for entry in range(self.node_entries[node], self.node_entries[node + 1]):
            length = self.target_length[entry]
            if length:  # from the last word, so that the whole phrase is in bounds
                ranks = &self.target_ranks[self.target_start[entry] + length - 1] - (length - 1)
            targets.push_back(Target(ranks, length, self.target.end_rank, entry))
        sort(targets.begin(), targets.end(), _precedes)
        return 0

    cdef int put_source(self, _Lines lines, i64 node) except -1 nogil:
        if node:
            self.put_source(lines, self.parents[node])
            lines.put_word(self.source, self.node_ranks[node])
        return 0

    cdef int put_entry(self, _Lines lines, const Target& target) except -1 nogil:
        """The rest of a line, after its source phrase."""
        cdef i64 n, row = self.orientation_set[target.entry] if self.oriented else target.entry
        if self.with_bars:
            lines.put(b"||| ", 4)
        if self.with_target:
            for n in range(target.length):
                lines.put_word(self.target, target.ranks[n])
            if self.with_bars:
                lines.put(b"||| ", 4)
        for n in range(self.values.shape[1]):
            lines.put_probability(self.values[row, n])
        if self.with_links:
            self.put_links_and_counts(lines, target.entry)
        lines.end -= 1
        return lines.put(b"\n", 1)

    cdef int put_links_and_counts(self, _Lines lines, i64 entry) except -1 nogil:
        cdef i64 n, link_set = self.link_set[entry]
        lines.put(b"||| ", 4)
        for n in range(self.link_offsets[link_set], self.link_offsets[link_set + 1]):
            lines.put_integer(self.links[n, 0], c"-")
            lines.put_integer(self.links[n, 1], c" ")
        lines.put(b"||| ", 4)
        for n in range(self.counts.shape[1]):
            lines.put_integer(self.counts[entry, n], c" ")
        return lines.put(b"||| ||| ", 8)
