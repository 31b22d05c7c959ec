"""The weights of a trained tagger."""

cimport cython
from libc.stdint cimport int16_t
from libcpp.vector cimport vector

from smt._ext.widths cimport i32, i64, prefetch, u16, u32, u64

cdef enum:
    BATCH = 64
    LONG_RUN = 16


cdef class Weights:
    """Weights that are all zero."""

    cdef void add(self, const u32* features, i64 count, i32* scores) noexcept nogil:
        pass


@cython.final
cdef class StoredWeights(Weights):
    """Feature `features[i]` has `values[j]` for `parts[j]`, for j from `starts[i]` to `starts[i + 1]`.

    `features` is sorted. Being hashes they are evenly spread, so their top bits say where to look for one.
    """

    cdef const u32[::1] features
    cdef const u32[::1] starts
    cdef const u16[::1] parts
    cdef const int16_t[::1] values
    cdef vector[u32] buckets  # bucket b holds features[buckets[b]:buckets[b + 1]]
    cdef int shift
    # A run of at least `dense_from` weights is also kept with its zeros, since vector code adds that faster.
    cdef i64 dense_from
    cdef vector[int16_t] dense
    cdef vector[u32] dense_rows  # by the run's start over LONG_RUN, which no two long runs share

    def __init__(self, features, starts, parts, values, i32 part_count):
        self.features, self.starts, self.parts, self.values = features, starts, parts, values
        self.part_count = part_count
        if len(starts) != len(features) + 1 or len(parts) != len(values) or starts[len(features)] > len(parts):
            raise ValueError("the weight arrays disagree in length")
        if (starts[1:] < starts[:len(features)]).any():
            raise ValueError("the weights are out of order")
        if len(parts) and parts.max() >= part_count:
            raise ValueError("a weight belongs to no label")
        self.shift = 32 - len(features).bit_length()
        self.buckets.resize((<u64>1 << (32 - self.shift)) + 1)
        cdef i64 i
        for i in range(self.features.shape[0]):
            self.buckets[(<u64>self.features[i] >> self.shift) + 1] += 1
        for i in range(1, <i64>self.buckets.size()):
            self.buckets[i] += self.buckets[i - 1]
        self._spread_long_runs()

    cdef int _spread_long_runs(self) except -1:
        cdef i64 i, j, row = 0
        self.dense_from = max(<i32>LONG_RUN, self.part_count // 8)
        self.dense_rows.resize(self.parts.shape[0] // LONG_RUN)
        for i in range(self.features.shape[0]):
            if self.starts[i + 1] - self.starts[i] >= self.dense_from:
                self.dense_rows[self.starts[i] // LONG_RUN] = row
                self.dense.resize((row + 1) * self.part_count)
                for j in range(self.starts[i], self.starts[i + 1]):
                    self.dense[row * self.part_count + self.parts[j]] += self.values[j]
                row += 1

    cdef void add(self, const u32* features, i64 count, i32* scores) noexcept nogil:
        cdef i64 done = 0
        while done < count:
            self._add_batch(features + done, min(count - done, <i64>BATCH), scores)
            done += BATCH

    cdef inline void _add_batch(self, const u32* wanted, i64 count, i32* scores) noexcept nogil:
        """A feature is three cache misses away from its weights, so each step is taken for all before the next."""
        cdef const u32* buckets = self.buckets.data()
        cdef const u32* features = &self.features[0] if self.features.shape[0] else NULL
        cdef const u32* starts = &self.starts[0]
        cdef const u16* parts = &self.parts[0] if self.parts.shape[0] else NULL
        cdef const int16_t* values = &self.values[0] if self.parts.shape[0] else NULL
        cdef u32 firsts[BATCH]
        cdef u32 ends[BATCH]
        cdef const int16_t* rows[BATCH]
        cdef i64 n, i, sparse = 0, dense = 0, size = self.part_count
        for n in range(count):
            firsts[n], ends[n] = buckets[<u64>wanted[n] >> self.shift], buckets[(<u64>wanted[n] >> self.shift) + 1]
            prefetch(features + firsts[n])
            prefetch(starts + firsts[n])
        for n in range(count):
            for i in range(firsts[n], ends[n]):
                if features[i] != wanted[n]:
                    continue
                if starts[i + 1] - starts[i] >= self.dense_from:
                    rows[dense] = &self.dense[self.dense_rows[starts[i] // LONG_RUN] * size]
                    prefetch(rows[dense])
                    dense += 1
                else:
                    firsts[sparse], ends[sparse] = starts[i], starts[i + 1]
                    prefetch(parts + starts[i])
                    prefetch(values + starts[i])
                    sparse += 1
                break
        for n in range(dense):
            for i in range(size):
                scores[i] += rows[n][i]
        for n in range(sparse):
            for i in range(firsts[n], ends[n]):
                scores[parts[i]] += values[i]
