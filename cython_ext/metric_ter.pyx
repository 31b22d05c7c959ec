"""The edit count of TER (Snover et al. 2006): greedy block shifts, then insertions, deletions and substitutions.

The true minimum is NP-hard, so TER is defined by its search. The limits and tie-breaks here are those of sacrebleu,
whose counts these must equal.
"""

cimport cython
from libc.math cimport ceil
from libcpp.algorithm cimport copy, rotate
from libcpp.vector cimport vector

from smt._ext.widths cimport i32, i64, u8

import numpy as np

cdef enum:
    LONGEST_BLOCK = 10
    FARTHEST_MATCH = 50  # between a block's places in the hypothesis and in the reference
    MOST_TRIALS = 1000  # shifts tried on one segment
    HALF_BAND = 25
    UNREACHABLE = 1 << 29


cdef struct Row:
    # The columns [first, end) of one row of the edit matrix are kept, column j at `origin + j`.
    i64 first
    i64 end
    i64 origin


cdef struct Shift:
    # Moving the `length` words at `start` to before the word at `target` saves `gain` edits.
    i64 gain
    i64 length
    i64 start
    i64 target


cdef inline bint outranks(Shift a, Shift b) noexcept nogil:
    if a.gain != b.gain:
        return a.gain > b.gain
    if a.length != b.length:
        return a.length > b.length
    if a.start != b.start:
        return a.start < b.start
    return a.target < b.target


cdef void apply_shift(vector[i32]& words, Shift shift) noexcept nogil:
    cdef i32* at = words.data()
    cdef i64 end = shift.start + shift.length
    if shift.target < shift.start:
        rotate(at + shift.target, at + shift.start, at + end)
    elif shift.target > end:
        rotate(at + shift.start, at + end, at + shift.target)
    else:  # a target that touches the block counts from the words that remain without it
        rotate(at + shift.start, at + end, at + min(shift.target + shift.length, <i64>words.size()))


cdef inline i32 cost_at(const i32* costs, Row row, i64 column) noexcept nogil:
    return costs[row.origin + column] if row.first <= column < row.end else UNREACHABLE


@cython.final
cdef class ShiftSearch:
    """Working memory for one segment at a time. Row i and column j of a matrix stand for prefixes of those lengths."""

    cdef vector[i32] words, reference
    cdef vector[Row] rows  # a band along the diagonal, so that memory is linear in a segment's length
    cdef vector[i32] costs  # the edit matrix of `words`
    cdef vector[i32] trial_words, trial_costs
    cdef vector[u8] word_wrong, reference_wrong
    cdef vector[i64] consumed  # how many of `words` the best path has used on reaching each column
    cdef i64 trials

    cdef i64 count_edits(self, const i32* words, i64 size, const i32* reference, i64 width) except -1 nogil:
        cdef i64 shifts = 0, distance
        cdef Shift best
        if size == 0 or width == 0:
            return size + width
        self.words.assign(words, words + size)
        self.reference.assign(reference, reference + width)
        self.lay_out()
        self.trials = 0
        while True:
            distance = self.fill(self.words.data(), self.costs.data(), 0)
            self.trace()
            best = self.best_shift(distance)
            if best.gain <= 0 or self.trials >= MOST_TRIALS:
                return shifts + distance
            apply_shift(self.words, best)
            shifts += 1

    cdef int lay_out(self) except -1 nogil:
        """Size the arrays, place the band and fill row 0."""
        cdef i64 size = self.words.size(), width = self.reference.size(), cells = width + 1, i, diagonal
        cdef double slope = <double>width / size
        cdef i64 reach = <i64>ceil(slope / 2 + <double>HALF_BAND) if slope / 2 > <double>HALF_BAND else HALF_BAND
        cdef Row row
        row.first, row.end, row.origin = 0, width + 1, 0
        self.rows.assign(size + 1, row)
        for i in range(1, size + 1):
            diagonal = <i64>(i * slope)
            row.first, row.end = max(0, diagonal - reach), min(width + 1, diagonal + reach)
            row.origin = cells - row.first
            cells += row.end - row.first
            self.rows[i] = row
        self.costs.resize(cells)
        self.trial_costs.resize(cells)
        self.trial_words.resize(size)
        self.word_wrong.resize(size)
        self.reference_wrong.resize(width)
        self.consumed.assign(width + 1, 0)
        for i in range(width + 1):
            self.costs[i] = i
        return 0

    cdef i64 fill(self, const i32* words, i32* costs, i64 known) noexcept nogil:
        """Fill the rows after row `known`, and give the edit distance."""
        cdef const i32* reference = self.reference.data()
        cdef Row above, row = self.rows[known]
        cdef i64 i, j
        cdef i32 cost
        for i in range(known + 1, <i64>self.rows.size()):
            above, row = row, self.rows[i]
            cost = UNREACHABLE
            for j in range(row.first, row.end):
                cost = min(cost, cost_at(costs, above, j)) + 1
                if j:
                    cost = min(cost, cost_at(costs, above, j - 1) + (words[i - 1] != reference[j - 1]))
                costs[row.origin + j] = cost
        return costs[row.origin + row.end - 1]

    cdef void trace(self) noexcept nogil:
        """Walk the best path back, marking the words it edits. On a tie it pairs words, or else drops one of ours."""
        cdef const i32* costs = self.costs.data()
        cdef i64 i = self.words.size(), j = self.reference.size()
        cdef i32 cost
        cdef bint differ
        while i or j:
            cost = cost_at(costs, self.rows[i], j)
            differ = i and j and self.words[i - 1] != self.reference[j - 1]
            if i and j and cost == cost_at(costs, self.rows[i - 1], j - 1) + differ:
                self.consumed[j] = i
                i, j = i - 1, j - 1
                self.word_wrong[i] = self.reference_wrong[j] = differ
            elif i and cost == cost_at(costs, self.rows[i - 1], j) + 1:
                i -= 1
                self.word_wrong[i] = True
            else:
                self.consumed[j] = i
                j -= 1
                self.reference_wrong[j] = True

    cdef Shift best_shift(self, i64 distance) noexcept nogil:
        """The best move of a block that equals one of the reference, where both hold an edited word."""
        cdef i64 size = self.words.size(), width = self.reference.size(), start, match, last
        cdef bint ours_wrong, theirs_wrong
        cdef Shift best
        best.gain = best.length = best.start = best.target = 0
        for start in range(size):
            for match in range(max(0, start - FARTHEST_MATCH), min(width, start + FARTHEST_MATCH + 1)):
                ours_wrong = theirs_wrong = False
                for last in range(min(<i64>LONGEST_BLOCK, size - start, width - match)):
                    if self.words[start + last] != self.reference[match + last]:
                        break
                    ours_wrong |= self.word_wrong[start + last]
                    theirs_wrong |= self.reference_wrong[match + last]
                    if ours_wrong and theirs_wrong and not start < self.consumed[match + 1] <= start + last + 1:
                        self.try_block(start, last + 1, match, distance, &best)
                        if self.trials >= MOST_TRIALS:
                            return best
        return best

    cdef void try_block(self, i64 start, i64 length, i64 match, i64 distance, Shift* best) noexcept nogil:
        """Try a block at each place that the best path pairs with its match in the reference."""
        cdef Shift shift
        cdef i64 column
        shift.start, shift.length, shift.target = start, length, -1
        for column in range(match, match + length + 1):
            if self.consumed[column] != shift.target:
                shift.target = self.consumed[column]
                shift.gain = distance - self.distance_after(shift)
                self.trials += 1
                if outranks(shift, best[0]):
                    best[0] = shift

    cdef i64 distance_after(self, Shift shift) noexcept nogil:
        """The rows before the first word that moves are those of `costs`."""
        cdef i64 known = min(shift.start, shift.target)
        cdef Row row = self.rows[known]
        cdef i64 first = row.origin + row.first, end = row.origin + row.end
        copy(self.words.begin(), self.words.end(), self.trial_words.begin())
        apply_shift(self.trial_words, shift)
        copy(self.costs.data() + first, self.costs.data() + end, self.trial_costs.data() + first)
        return self.fill(self.trial_words.data(), self.trial_costs.data(), known)


def count_edits(const i32[::1] ids, const i64[::1] hypotheses, const i64[::1] references):
    """The edits that turn each hypothesis into its reference. Both are given as offsets into `ids`."""
    if hypotheses.shape[0] != references.shape[0]:
        raise ValueError("each hypothesis needs one reference")
    result = np.zeros(hypotheses.shape[0] - 1, np.int64)
    cdef i64[::1] edits = result
    cdef const i32* words = &ids[0] if ids.shape[0] else NULL
    cdef ShiftSearch search = ShiftSearch()
    cdef i64 i
    with nogil:
        for i in range(edits.shape[0]):
            edits[i] = search.count_edits(
                words + hypotheses[i], hypotheses[i + 1] - hypotheses[i],
                words + references[i], references[i + 1] - references[i],
            )
    return result
