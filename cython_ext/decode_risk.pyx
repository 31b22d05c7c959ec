"""Each translation's BLEU against the expected n-gram counts of its list (DeNero, Chiang and Knight 2009)."""

import numpy as np

from libc.math cimport exp, pow
from libcpp.unordered_map cimport unordered_map
from libcpp.vector cimport vector

from smt._ext.tune_bleu cimport ORDER
from smt._ext.widths cimport i32, i64, u32, u64


cdef class _Expectations:
    cdef unordered_map[u64, i32] numbers  # from 1, by the number of the n-gram without its last token, and that token
    cdef vector[i32] found                # the n-gram of length n + 1 at token i is found[ORDER * i + n]
    cdef vector[double] expected          # by number
    cdef vector[i32] seen                 # by number; all 0 between calls

    cdef int add(self, const i32[:] tokens, i64 start, i64 end, double probability) except -1 nogil:
        cdef i64 i, n
        cdef i32 context
        cdef i32* number
        self.found.resize(ORDER * end)
        self.expected.resize(self.numbers.size() + ORDER * (end - start) + 1)
        for i in range(start, end):
            context = 0
            for n in range(min(<i64>ORDER, end - i)):
                number = &self.numbers[<u64>context << 32 | <u32>tokens[i + n]]
                if not number[0]:
                    number[0] = self.numbers.size()
                context = self.found[ORDER * i + n] = number[0]
                self.expected[context] += probability
        return 0

    cdef double precision(self, i64 start, i64 end, i64 n) except -1 nogil:
        """The share of a translation's n-grams of length n + 1 that remain when each is clipped to its expectation."""
        cdef double matches = 0
        cdef i64 i
        cdef i32 number
        self.seen.resize(self.expected.size())
        for i in range(start, end - n):
            number = self.found[ORDER * i + n]
            matches += min(1.0, max(0.0, self.expected[number] - self.seen[number]))
            self.seen[number] += 1
        for i in range(start, end - n):
            self.seen[self.found[ORDER * i + n]] = 0
        return matches / (end - start - n)


def consensus_bleu(const i32[:] tokens, const i64[:] offsets, const double[::1] posterior):
    """From 0 to 1 for each translation `tokens[offsets[c]:offsets[c + 1]]`. An empty one matches the empty ones."""
    result = np.empty(posterior.shape[0])
    cdef double[::1] bleu = result
    cdef _Expectations counts = _Expectations()
    cdef double expected_length = 0, empty = 0, product
    cdef i64 c, n, length, orders
    with nogil:
        for c in range(bleu.shape[0]):
            counts.add(tokens, offsets[c], offsets[c + 1], posterior[c])
            expected_length += posterior[c] * (offsets[c + 1] - offsets[c])
            empty += posterior[c] * (offsets[c + 1] == offsets[c])
        for c in range(bleu.shape[0]):
            length = offsets[c + 1] - offsets[c]
            product, orders = 1, min(<i64>ORDER, length)
            for n in range(orders):
                product *= counts.precision(offsets[c], offsets[c + 1], n)
            bleu[c] = pow(product, 1.0 / orders) * exp(min(0.0, 1 - expected_length / length)) if length else empty
    return result
