"""Finds the stored sentences that are nearest to a new one, by shared trigrams and then by edit distance."""

from libcpp.algorithm cimport lower_bound, partial_sort, sort
from libcpp.utility cimport pair
from libcpp.vector cimport vector

from smt._ext.widths cimport i32, i64, mix, u32, u64

import numpy as np

cdef i64 NEWEST_PER_TRIGRAM = 1000   # bounds the work for a sentence, however large the memory grows
cdef size_t CANDIDATES = 24          # whose edit distance is worked out
cdef i32 BORDER = -2

ctypedef pair[float, i32] Ranked     # minus a score and minus a row: the best sorts first, the newer of equals


cdef inline u64 trigram(const i32* words, i64 length, i64 middle) noexcept nogil:
    """A hash of the word at `middle` with its neighbours, in the upper half of a posting."""
    cdef u64 digest = mix(0x51ED270B9F3CULL, <u32>(words[middle - 1] if middle else BORDER))
    digest = mix(mix(digest, <u32>words[middle]), <u32>(words[middle + 1] if middle + 1 < length else BORDER))
    return digest >> 32 << 32


def postings_of(const i32[::1] ids, const i64[::1] offsets):
    """For each word, its trigram's hash above the number of its sentence."""
    result = np.empty(ids.shape[0], np.uint64)
    cdef u64[::1] postings = result
    cdef i64 row, i
    with nogil:
        for row in range(offsets.shape[0] - 1):
            for i in range(offsets[row], offsets[row + 1]):
                postings[i] = trigram(&ids[offsets[row]], offsets[row + 1] - offsets[row], i - offsets[row]) | row
    return result


cdef i32 edit_distance(const i32* first, i32 n, const i32* second, i32 m, vector[i32]& table) except -1 nogil:
    """Leaves the distance of the first i and the first j words at table[i * (m + 1) + j]."""
    cdef i32 i, j
    cdef i32* row
    table.resize(<size_t>(n + 1) * (m + 1))
    for i in range(n + 1):
        row = table.data() + <size_t>i * (m + 1)
        row[0] = i
        for j in range(1, m + 1):
            if i == 0:
                row[j] = j
            else:
                row[j] = min(row[j - m - 2] + (first[i - 1] != second[j - 1]), min(row[j - 1], row[j - m - 1]) + 1)
    return table.back()


cdef class Finder:
    """`postings` is sorted. The arrays come from disk, so a row or an offset is checked before it is used."""

    cdef const i32[::1] ids
    cdef const i64[::1] offsets
    cdef const u64[::1] postings

    def __init__(self, ids, offsets, postings):
        self.ids, self.offsets, self.postings = ids, offsets, postings

    cdef inline i32 length_of(self, i64 row) noexcept nogil:
        if 0 <= row < self.offsets.shape[0] - 1:
            if 0 <= self.offsets[row] <= self.offsets[row + 1] <= self.ids.shape[0]:
                return self.offsets[row + 1] - self.offsets[row]
        return 0

    def nearest(self, const i32[::1] words, float least):
        """(row, similarity) of candidates, nearest first. Similarity is 1 - edit distance / the greater length."""
        cdef vector[Ranked] ranked, found
        cdef vector[i32] table
        cdef i32 length, longer, n = words.shape[0]
        cdef float similarity
        if n == 0 or self.postings.shape[0] == 0:
            return []
        with nogil:
            self.shortlist(&words[0], n, ranked)
            for candidate in ranked:
                length = self.length_of(-candidate.second)
                longer = max(n, length)
                if length and min(n, length) >= least * longer:
                    similarity = 1 - edit_distance(
                        &words[0], n, &self.ids[self.offsets[-candidate.second]], length, table
                    ) / <float>longer
                    if similarity >= least:
                        found.push_back(Ranked(-similarity, candidate.second))
            sort(found.begin(), found.end())
        return [(-candidate.second, -candidate.first) for candidate in found]

    cdef int shortlist(self, const i32* words, i32 n, vector[Ranked]& ranked) except -1 nogil:
        cdef u64* postings = <u64*>&self.postings[0]
        cdef u64* end = postings + self.postings.shape[0]
        cdef u64* first
        cdef u64* last
        cdef vector[i32] rows
        cdef vector[pair[i32, i32]] shared   # a hash table of row and count
        cdef size_t place, size = 16
        cdef u64 key
        cdef i32 i
        for i in range(n):
            key = trigram(words, n, i)
            first, last = lower_bound(postings, end, key), lower_bound(postings, end, key | 0xFFFFFFFFU)
            for place in range(max(0, min(last - first, NEWEST_PER_TRIGRAM))):
                rows.push_back(<i32>(last - 1 - place)[0])
        while size < 2 * rows.size():
            size *= 2
        shared.resize(size)
        for row in rows:
            place = mix(0, <u32>row) & (size - 1)
            while shared[place].second and shared[place].first != row:
                place = (place + 1) & (size - 1)
            shared[place].first = row
            shared[place].second += 1
        for entry in shared:
            if entry.second:
                ranked.push_back(Ranked(-entry.second / <float>max(n, self.length_of(entry.first)), -entry.first))
        size = min(CANDIDATES, ranked.size())
        partial_sort(ranked.begin(), ranked.begin() + size, ranked.end())
        ranked.resize(size)
        return 0

    def pairing(self, const i32[::1] words, i64 row):
        """For each word, the place in a sentence that `nearest` found of the word that it equals, or -1."""
        result = np.full(words.shape[0], -1, np.int32)
        cdef i32[::1] places = result
        cdef i32 i = words.shape[0], j = self.length_of(row), width = j + 1
        cdef const i32* stored = &self.ids[self.offsets[row]]
        cdef vector[i32] table
        cdef size_t cell
        with nogil:
            edit_distance(&words[0], i, stored, j, table)
            while i and j:
                cell = <size_t>i * width + j
                if words[i - 1] == stored[j - 1]:
                    places[i - 1] = j - 1
                    i, j = i - 1, j - 1
                elif table[cell] == table[cell - width] + 1:
                    i -= 1
                elif table[cell] == table[cell - 1] + 1:
                    j -= 1
                else:
                    i, j = i - 1, j - 1
        return result
