"""The weights of a trained tagger."""

cimport cython
from libc.stdint cimport int16_t
from libcpp.vector cimport vector

from smt._ext.widths cimport i32, i64, u16, u32, u64


cdef class Weights:
    """Weights that are all zero."""

    cdef void add(self, u32 feature, i32* scores) noexcept nogil:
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

    def __init__(self, features, starts, parts, values, i32 part_count):
        self.features, self.starts, self.parts, self.values = features, starts, parts, values
        self.part_count = part_count
        if len(starts) != len(features) + 1 or len(parts) != len(values) or starts.max() > len(parts):
            raise ValueError("the weight arrays disagree in length")
        if len(parts) and parts.max() >= part_count:
            raise ValueError("a weight belongs to no label")
        self.shift = 32 - len(features).bit_length()
        self.buckets.resize((<u64>1 << (32 - self.shift)) + 1)
        cdef i64 i
        for i in range(self.features.shape[0]):
            self.buckets[(<u64>self.features[i] >> self.shift) + 1] += 1
        for i in range(1, <i64>self.buckets.size()):
            self.buckets[i] += self.buckets[i - 1]

    cdef void add(self, u32 feature, i32* scores) noexcept nogil:
        cdef u64 bucket = <u64>feature >> self.shift
        cdef i64 i, j
        for i in range(self.buckets[bucket], self.buckets[bucket + 1]):
            if self.features[i] == feature:
                for j in range(self.starts[i], self.starts[i + 1]):
                    scores[self.parts[j]] += self.values[j]
                return
