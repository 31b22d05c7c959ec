"""The BLEU statistics of n-best lists."""

import numpy as np

from libc.stdlib cimport llabs
from libcpp.vector cimport vector

from smt._ext.widths cimport i32, mix, u32, u64

cdef struct Ngram:
    i32 context   # the slot of the n-gram without its last token, or NO_CONTEXT, or FREE
    i32 token
    i32 allowed   # its highest count in one reference
    i32 count     # its count in the text numbered `reader`
    i64 reader

cdef enum:
    NO_CONTEXT = -1
    FREE = -2


cdef class _References:
    """The n-grams of one sentence's references, in a hash table."""

    cdef vector[Ngram] slots
    cdef vector[i64] lengths
    cdef i64 reader

    cdef int clear(self, i64 token_count) except -1 nogil:
        cdef size_t size = 1
        while size <= <size_t>(2 * ORDER * token_count):
            size *= 2
        self.slots.assign(size, Ngram(FREE, 0, 0, 0, 0))
        self.lengths.clear()
        return 0

    cdef inline i32 visit(self, i32 context, i32 token) noexcept nogil:
        """Count an n-gram for the current reader. Gives its slot, or the free one where it would go."""
        cdef size_t mask = self.slots.size() - 1, at = mix(0, <u64><u32>context << 32 | <u32>token) & mask
        while self.slots[at].context != FREE and (self.slots[at].context != context or self.slots[at].token != token):
            at = (at + 1) & mask
        self.slots[at].count = self.slots[at].count + 1 if self.slots[at].reader == self.reader else 1
        self.slots[at].reader = self.reader
        return at

    cdef int add(self, const i32* tokens, i64 length) except -1 nogil:
        cdef i64 start, end
        cdef i32 context, at
        self.reader += 1
        self.lengths.push_back(length)
        for start in range(length):
            context = NO_CONTEXT
            for end in range(start, min(start + ORDER, length)):
                if tokens[end] < 0:
                    break
                at = self.visit(context, tokens[end])
                self.slots[at].context = context
                self.slots[at].token = tokens[end]
                self.slots[at].allowed = max(self.slots[at].allowed, self.slots[at].count)
                context = at
        return 0

    cdef void compare(self, const i32* tokens, i64 length, i32* row) noexcept nogil:
        cdef i64 start, n
        cdef i32 at
        self.reader += 1
        for start in range(length):
            at = NO_CONTEXT
            for n in range(min(<i64>ORDER, length - start)):
                at = self.visit(at, tokens[start + n])
                if self.slots[at].context == FREE:
                    break
                row[MATCHES + n] += self.slots[at].count <= self.slots[at].allowed
        for n in range(ORDER):
            row[TOTALS + n] = max(length - n, 0)
        row[<int>REFERENCE_LENGTH] = self.closest_length(length)

    cdef i64 closest_length(self, i64 length) noexcept nogil:
        cdef i64 other, best = self.lengths[0]
        for other in self.lengths:
            if llabs(other - length) < llabs(best - length) or (other + best == 2 * length and other < best):
                best = other
        return best


def bleu_statistics(
    const i32[::1] ids,
    const i64[::1] offsets,
    const i64[::1] lists,
    const i32[::1] reference_ids,
    const i64[::1] reference_offsets,
    i64 reference_count,
):
    """A row for each candidate. Sentence `s` has the `reference_count` references from `s * reference_count` on."""
    statistics = np.zeros((offsets.shape[0] - 1, COLUMNS), np.int32)
    cdef i32[:, ::1] rows = statistics
    cdef _References references = _References()
    cdef const i32* tokens = &ids[0] if ids.shape[0] else NULL
    cdef const i32* reference_tokens = &reference_ids[0] if reference_ids.shape[0] else NULL
    cdef const i64* bounds
    cdef i64 sentence, i
    with nogil:
        for sentence in range(lists.shape[0] - 1):
            bounds = &reference_offsets[sentence * reference_count]
            references.clear(bounds[reference_count] - bounds[0])
            for i in range(reference_count):
                references.add(reference_tokens + bounds[i], bounds[i + 1] - bounds[i])
            for i in range(lists[sentence], lists[sentence + 1]):
                references.compare(tokens + offsets[i], offsets[i + 1] - offsets[i], &rows[i, 0])
    return statistics


def corpus_bleu(statistics):
    """The BLEU of some candidates together, given their rows."""
    cdef const i64[::1] sums = statistics.sum(axis=0, dtype=np.int64)
    return bleu_of(&sums[0])


def bleu_in_context(const i32[:, ::1] statistics, const i64[::1] context, i64 copies):
    """For each candidate, the BLEU of some `copies` of it together with a text whose rows add up to `context`."""
    scores = np.empty(statistics.shape[0])
    cdef double[::1] bleu = scores
    cdef vector[i64] sums = vector[i64](<size_t>COLUMNS)
    cdef i64 candidate, column
    with nogil:
        for candidate in range(statistics.shape[0]):
            for column in range(COLUMNS):
                sums[column] = context[column] + copies * statistics[candidate, column]
            bleu[candidate] = bleu_of(sums.data())
    return scores
