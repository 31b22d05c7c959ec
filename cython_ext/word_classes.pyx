"""Exchange clustering of words under a class bigram model (Kneser and Ney 1993; Martin, Liermann and Ney 1998)."""

import numpy as np

cimport cython
from libc.math cimport log
from libcpp.vector cimport vector

from smt._ext.widths cimport i32, i64

cdef enum:
    TABULATED = 1 << 16

cdef double[TABULATED] N_LOG_N
N_LOG_N[0] = 0
for _count in range(1, TABULATED):
    N_LOG_N[_count] = _count * log(_count)


cdef inline double n_log_n(i64 n) noexcept nogil:
    return N_LOG_N[n] if n < TABULATED else n * log(n)


@cython.final
cdef class Side:
    """The bigrams seen from one of their two words. Word w has `neighbours[offsets[w]:offsets[w + 1]]`."""

    cdef const i64[::1] offsets
    cdef const i32[::1] neighbours
    cdef const i64[::1] counts
    cdef i64[:, ::1] pairs      # bigram counts by the neighbour's class, then the word's
    cdef vector[i64] by_class   # the current word's neighbours, itself aside
    cdef vector[i32] present    # the classes that by_class holds
    cdef i64 repeats            # how often the current word is its own neighbour

    def __init__(self, offsets, neighbours, counts, classes, i32 class_count):
        self.offsets, self.neighbours, self.counts = offsets, neighbours, counts
        pairs = np.zeros((class_count, class_count), np.int64)
        np.add.at(pairs, (classes[neighbours], np.repeat(classes, np.diff(offsets))), counts)
        self.pairs = pairs
        self.by_class.resize(class_count)
        self.present.reserve(class_count)

    cdef i64 gather(self, i32 word, const i32* classes) except -1 nogil:
        """Make `word` the current word, and give its frequency."""
        cdef i64 i, total = 0
        cdef i32 other
        for other in self.present:
            self.by_class[other] = 0
        self.present.clear()
        self.repeats = 0
        for i in range(self.offsets[word], self.offsets[word + 1]):
            total += self.counts[i]
            if self.neighbours[i] == word:
                self.repeats = self.counts[i]
                continue
            other = classes[self.neighbours[i]]
            if not self.by_class[other]:
                self.present.push_back(other)
            self.by_class[other] += self.counts[i]
        return total

    cdef void count(self, Side opposite, i32 own, i64 sign) noexcept nogil:
        """Add the current word's bigrams on this side to class `own`, or take them out."""
        cdef i32 other
        for other in self.present:
            self.pairs[other, own] += sign * self.by_class[other]
            opposite.pairs[own, other] += sign * self.by_class[other]
        self.pairs[own, own] += sign * self.repeats

    cdef void add_gains(self, double* gains, i32 choices) noexcept nogil:
        """What the cells off the diagonal gain if the current word joins each class."""
        cdef i32 other, own
        cdef i64 added
        cdef const i64* row
        for other in self.present:
            row, added = &self.pairs[other, 0], self.by_class[other]
            for own in range(choices):
                if own != other:
                    gains[own] += n_log_n(row[own] + added) - n_log_n(row[own])


@cython.final
cdef class Exchange:
    """Moves words between the classes below `choices`, in place. Class `choices` is the sentence boundary's.

    The objective is the sum of N log N over class bigrams, less twice that over classes.
    """

    cdef Side after, before
    cdef i32[::1] classes
    cdef i64[::1] sizes
    cdef i32 choices
    cdef vector[double] gains

    def __init__(self, after, before, classes, i32 choices):
        self.after, self.before = Side(*after, classes, choices + 1), Side(*before, classes, choices + 1)
        self.classes, self.choices = classes, choices
        self.sizes = np.asarray(self.after.pairs).sum(axis=0)
        self.gains.resize(choices)

    def sweep(self, const i32[::1] words):
        """Move each of `words` in turn to its best class, and give the number that moved."""
        cdef i64 i, frequency, moved = 0
        cdef i32 word, best
        with nogil:
            for i in range(words.shape[0]):
                word = words[i]
                frequency = self.after.gather(word, &self.classes[0])
                self.before.gather(word, &self.classes[0])
                self._count(self.classes[word], frequency, -1)
                best = self._best_class(self.classes[word], frequency)
                self._count(best, frequency, 1)
                moved += best != self.classes[word]
                self.classes[word] = best
        return moved

    cdef void _count(self, i32 own, i64 frequency, i64 sign) noexcept nogil:
        self.after.count(self.before, own, sign)
        self.before.count(self.after, own, sign)
        self.sizes[own] += sign * frequency

    cdef i32 _best_class(self, i32 current, i64 frequency) noexcept nogil:
        cdef i32 own, best = current
        cdef i64 inner, added
        for own in range(self.choices):
            inner = self.after.pairs[own, own]
            added = self.after.by_class[own] + self.before.by_class[own] + self.after.repeats
            self.gains[own] = n_log_n(inner + added) - n_log_n(inner) if added else 0
            self.gains[own] -= 2 * (n_log_n(self.sizes[own] + frequency) - n_log_n(self.sizes[own]))
        self.after.add_gains(self.gains.data(), self.choices)
        self.before.add_gains(self.gains.data(), self.choices)
        for own in range(self.choices):
            if self.gains[own] > self.gains[best] + 1e-6:  # rounding must not move a word
                best = own
        return best
