"""The heuristics that merge two directions' links, in the order in which Moses applies them."""

import numpy as np

from libcpp.algorithm cimport lower_bound, sort, unique
from libcpp.vector cimport vector

from smt._ext.widths cimport i32, i64, u8

cdef enum:
    FORWARD = 1
    REVERSE = 2
    CHOSEN = 4

cdef int[8] TARGET_STEPS = [-1, 0, 1, 0, -1, -1, 1, 1]
cdef int[8] SOURCE_STEPS = [0, -1, 0, 1, -1, 1, -1, 1]
cdef i64 ROW = 1LL << 32


cdef class Union:
    """The links that either direction gives one pair. Memory follows their number, however large the positions are."""

    cdef vector[i64] keys                  # by link: target * ROW + source, rising
    cdef vector[u8] marks                  # by link
    cdef vector[i32] sources               # the links' source positions, rising
    cdef vector[i32] source_of, target_of  # by link: its words' places in `covered`
    cdef vector[u8] covered

    cdef int open(self, const i32[:, ::1] forward, const i32[:, ::1] reverse, i64* bounds) except -1 nogil:
        """Take forward[bounds[0]:bounds[1]] and reverse[bounds[2]:bounds[3]]."""
        cdef Py_ssize_t n
        self.keys.clear()
        for n in range(bounds[0], bounds[1]):
            self.keys.push_back(forward[n, 1] * ROW + forward[n, 0])
        for n in range(bounds[2], bounds[3]):
            self.keys.push_back(reverse[n, 1] * ROW + reverse[n, 0])
        sort(self.keys.begin(), self.keys.end())
        self.keys.erase(unique(self.keys.begin(), self.keys.end()), self.keys.end())
        self.marks.assign(self.keys.size(), 0)
        for n in range(bounds[0], bounds[1]):
            self.marks[self.first_from(forward[n, 1] * ROW + forward[n, 0])] |= FORWARD
        for n in range(bounds[2], bounds[3]):
            self.marks[self.first_from(reverse[n, 1] * ROW + reverse[n, 0])] |= REVERSE
        return self.number_words()

    cdef int number_words(self) except -1 nogil:
        cdef size_t n, count = self.keys.size()
        cdef bint same_target
        self.sources.resize(count)
        self.source_of.resize(count)
        self.target_of.resize(count)
        self.covered.assign(2 * count, 0)
        for n in range(count):
            self.sources[n] = <i32>self.keys[n]
        sort(self.sources.begin(), self.sources.end())
        for n in range(count):
            self.source_of[n] = (
                lower_bound(self.sources.begin(), self.sources.end(), <i32>self.keys[n]) - self.sources.begin()
            )
            same_target = n and self.keys[n] >> 32 == self.keys[n - 1] >> 32
            self.target_of[n] = self.target_of[n - 1] if same_target else count + n
        return 0

    cdef inline size_t first_from(self, i64 key) noexcept nogil:
        return lower_bound(self.keys.begin(), self.keys.end(), key) - self.keys.begin()

    cdef inline bint choose(self, size_t n, int free_words) noexcept nogil:
        """Choose link n if at least `free_words` of its two words have no link yet."""
        if 2 - self.covered[self.source_of[n]] - self.covered[self.target_of[n]] < free_words:
            return False
        self.marks[n] |= CHOSEN
        self.covered[self.source_of[n]] = self.covered[self.target_of[n]] = 1
        return True

    cdef void choose_marked(self, u8 marks, int free_words) noexcept nogil:
        cdef size_t n
        for n in range(self.keys.size()):
            if self.marks[n] == marks:
                self.choose(n, free_words)

    cdef void grow(self, int neighbours) noexcept nogil:
        """Add the neighbours of chosen links until none is left that has a free word."""
        cdef size_t n, at
        cdef int step
        cdef i64 key
        cdef vector[u8] visited
        cdef bint added = neighbours > 0
        visited.assign(self.keys.size(), 0)
        while added:
            added = False
            for n in range(self.keys.size()):
                if visited[n] or not self.marks[n] & CHOSEN:
                    continue
                visited[n] = True
                for step in range(neighbours):
                    key = self.keys[n] + TARGET_STEPS[step] * ROW + SOURCE_STEPS[step]
                    at = self.first_from(key)
                    if at < self.keys.size() and self.keys[at] == key:
                        added |= self.choose(at, 1)

    cdef Py_ssize_t write(self, i32[:, ::1] links, Py_ssize_t end) noexcept nogil:
        """Put the chosen links after links[:end], by source position, and give the new end."""
        cdef size_t n, count = 0
        for n in range(self.keys.size()):
            if self.marks[n] & CHOSEN:
                self.keys[count] = <i32>self.keys[n] * ROW + (self.keys[n] >> 32)
                count += 1
        sort(self.keys.begin(), self.keys.begin() + count)
        for n in range(count):
            links[end + n, 0], links[end + n, 1] = self.keys[n] >> 32, <i32>self.keys[n]
        return end + count


def merge(
    const i32[:, ::1] forward, const i64[::1] forward_offsets,
    const i32[:, ::1] reverse, const i64[::1] reverse_offsets, int neighbours, int free_words,
):
    """The links and offsets of the intersection, grown through 0, 4 or 8 neighbours.

    Last, each remaining link is added if `free_words` of its words have no link: 0 adds all, and 3 none.
    """
    links_array = np.empty((len(forward) + len(reverse), 2), np.int32)
    offsets_array = np.zeros(len(forward_offsets), np.int64)
    cdef i32[:, ::1] links = links_array
    cdef i64[::1] offsets = offsets_array
    cdef Union both = Union()
    cdef i64 bounds[4]
    cdef Py_ssize_t pair
    with nogil:
        for pair in range(offsets.shape[0] - 1):
            bounds[0], bounds[1] = forward_offsets[pair], forward_offsets[pair + 1]
            bounds[2], bounds[3] = reverse_offsets[pair], reverse_offsets[pair + 1]
            both.open(forward, reverse, bounds)
            both.choose_marked(FORWARD | REVERSE, 0)
            both.grow(neighbours)
            both.choose_marked(FORWARD, free_words)
            both.choose_marked(REVERSE, free_words)
            offsets[pair + 1] = both.write(links, offsets[pair])
    return links_array[:offsets[offsets.shape[0] - 1]].copy(), offsets_array
