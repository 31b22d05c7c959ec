"""The averaged structured perceptron, with a margin and feature dropout."""

import numpy as np

cimport cython
from libcpp.vector cimport vector

from smt._ext.tagger_search cimport OUTSIDE, Search, Template
from smt._ext.tagger_weights cimport Weights
from smt._ext.widths cimport i32, i64, mix, prefetch, u32, u64

cdef struct Entry:
    i32 part
    i32 weight
    i64 delayed  # the sum of each change times the step at which it was made; it gives the average

cdef struct Slot:
    u32 feature
    u32 row      # 0 marks a free slot, and rows[0] stays empty


@cython.final
cdef class Perceptron(Weights):
    """Weights that learn. Each sentence hides a share `dropout` of the features, so that none is relied on alone."""

    cdef vector[Slot] slots  # linear probing; a power of two, at most half full
    cdef vector[vector[Entry]] rows
    cdef i64 step
    cdef u32 hidden_below

    def __init__(self, i32 part_count, double dropout):
        self.part_count, self.hidden_below, self.step = part_count, <u32>(dropout * 0xFFFFFFFFU), 1
        self.slots.resize(1024)
        self.rows.resize(1)

    def learn(self, Search search, const i32[::1] words, const i64[::1] offsets, const i32[::1] gold,
              const i64[::1] order, i32 margin):
        """One pass over the sentences that `order` numbers. `search` must use these weights.

        A negative gold label is unknown, and the search's own choice stands for it.
        """
        cdef vector[i32] guess, truth
        cdef i64 i, at, start, length
        with nogil:
            for i in range(order.shape[0]):
                start, length = offsets[order[i]], offsets[order[i] + 1] - offsets[order[i]]
                if length:
                    guess.resize(length)
                    truth.resize(length)
                    search.run(&words[start], length, guess.data(), &gold[start], margin)
                    for at in range(length):
                        truth[at] = gold[start + at] if gold[start + at] >= 0 else guess[at]
                        self._correct(search, at, truth.data(), guess.data())
                    self.step += 1

    def averages(self):
        """Arrays of each weight's feature, its part and its mean over all steps."""
        cdef i64 i, count = 0
        for i in range(<i64>self.rows.size()):
            count += self.rows[i].size()
        cdef u32[::1] features = np.empty(count, np.uint32)
        cdef i32[::1] parts = np.empty(count, np.int32)
        cdef double[::1] means = np.empty(count)
        cdef Slot slot
        cdef Entry entry
        i = 0
        for slot in self.slots:
            for entry in self.rows[slot.row]:
                features[i], parts[i] = slot.feature, entry.part
                means[i] = entry.weight - <double>entry.delayed / self.step
                i += 1
        return np.asarray(features), np.asarray(parts), np.asarray(means)

    cdef void add(self, const u32* features, i64 count, i32* scores) noexcept nogil:
        cdef i64 n
        for n in range(count):
            prefetch(&self.slots[features[n] & (self.slots.size() - 1)])
        for n in range(count):
            prefetch(&self.rows[self._slot(features[n]).row])
        for n in range(count):
            self._add_one(features[n], scores)

    cdef inline void _add_one(self, u32 feature, i32* scores) noexcept nogil:
        if self._hidden(feature):
            return
        cdef vector[Entry]* row = &self.rows[self._slot(feature).row]
        cdef const Entry* entries = row.data()
        cdef size_t i
        for i in range(row.size()):
            scores[entries[i].part] += entries[i].weight

    cdef inline bint _hidden(self, u32 feature) noexcept nogil:
        return <u32>mix(<u64>self.step << 32, feature) < self.hidden_below

    cdef inline Slot* _slot(self, u32 feature) noexcept nogil:
        """The slot of `feature`, or the free one where it belongs."""
        cdef size_t mask = self.slots.size() - 1, at = feature & mask
        while self.slots[at].row and self.slots[at].feature != feature:
            at = (at + 1) & mask
        return &self.slots[at]

    cdef vector[Entry]* _row(self, u32 feature) except NULL nogil:
        cdef vector[Slot] old
        cdef Slot slot
        if not self._slot(feature).row:
            self._slot(feature)[0] = Slot(feature, self.rows.size())
            self.rows.resize(self.rows.size() + 1)
            if 2 * self.rows.size() > self.slots.size():
                old.swap(self.slots)
                self.slots.resize(2 * old.size())
                for slot in old:
                    if slot.row:
                        self._slot(slot.feature)[0] = slot
        return &self.rows[self._slot(feature).row]

    cdef int _correct(self, Search search, i64 at, const i32* truth, const i32* guess) except -1 nogil:
        """Move the weights at one position towards `truth` and away from `guess`."""
        cdef size_t side
        if truth[at] != guess[at]:
            for side in range(search.single.size()):
                self._move(search, search.single[side], at, truth, guess)
            self._move(search, search.joint, at, truth, guess)
        if truth[at] != guess[at] or _back(truth, at, 1) != _back(guess, at, 1) or (
            _back(truth, at, 2) != _back(guess, at, 2)
        ):
            self._move(search, search.history, at, truth, guess)

    cdef int _move(self, Search search, vector[Template]& shapes, i64 at, const i32* truth,
                   const i32* guess) except -1 nogil:
        cdef size_t i
        cdef u32 feature
        for i in range(shapes.size()):
            feature = search.feature(&shapes[i], at, _back(truth, at, 1), _back(truth, at, 2))
            self._change(search, feature, truth[at], 1)
            feature = search.feature(&shapes[i], at, _back(guess, at, 1), _back(guess, at, 2))
            self._change(search, feature, guess[at], -1)

    cdef int _change(self, Search search, u32 feature, i32 label, i32 amount) except -1 nogil:
        if self._hidden(feature):
            return 0
        cdef vector[Entry]* row = self._row(feature)
        cdef size_t at
        cdef i64 i
        for i in range(search.part_offsets[label], search.part_offsets[label + 1]):
            at = 0
            while at < row.size() and row[0][at].part != search.parts[i]:
                at += 1
            if at == row.size():
                row.push_back(Entry(search.parts[i], 0, 0))
            row[0][at].weight += amount
            row[0][at].delayed += amount * self.step


cdef inline i32 _back(const i32* labels, i64 at, i64 distance) noexcept nogil:
    return labels[at - distance] if at >= distance else OUTSIDE
