"""Och's exact line search (2003).

Along a line through weight space, candidate i scores `scores[i] + step * slopes[i]`. Each sentence's winner changes
only at the corners of the upper envelope of those lines, so BLEU is constant between corners. Sentence s owns the
candidates `lists[s]:lists[s + 1]`, at least one; among equals the first wins.
"""

import numpy as np

from libc.math cimport fabs
from libcpp.algorithm cimport sort
from libcpp.vector cimport vector

from smt._ext.tune_bleu cimport COLUMNS, bleu_of
from smt._ext.widths cimport i32, i64

# A narrower share of the range is no plateau, but rounding between corners that coincide.
cdef double NARROWEST = 1e-6

cdef struct Corner:
    double step
    i64 before
    i64 after

cdef struct Plateau:
    double middle
    double bleu


cdef bint comes_first(const Corner& a, const Corner& b) noexcept nogil:
    return a.step < b.step


cdef class _Envelopes:
    """Gathers the corners of each sentence's envelope by bisection, which drops most lines in its first pass."""

    cdef const double* scores
    cdef const float* slopes
    cdef vector[i64] rivals
    cdef vector[Corner] corners

    cdef inline double height(self, i64 line, double step) noexcept nogil:
        return self.scores[line] + step * self.slopes[line]

    cdef i64 trace(self, i64 start, i64 end, double low, double high) except -1 nogil:
        """Add the corners that lines `start:end` have from `low` to `high`. Gives the winner at `low`."""
        cdef i64 line, left = start, right = start
        cdef double at_low = self.height(start, low), at_high = self.height(start, high)
        if <i64>self.rivals.size() < end - start:
            self.rivals.resize(end - start)
        for line in range(start, end):
            self.rivals[line - start] = line
            if self.height(line, low) > at_low:
                left, at_low = line, self.height(line, low)
            if self.height(line, high) > at_high:
                right, at_high = line, self.height(line, high)
        if self.slopes[left] < self.slopes[right]:
            self.join(left, right, self.rivals.data(), end - start)
        return left

    cdef int join(self, i64 left, i64 right, i64* rivals, i64 count) except -1 nogil:
        """Add the corners between two lines of the envelope. Only a rival that passes above their crossing counts."""
        cdef double step = (self.scores[left] - self.scores[right]) / (<double>self.slopes[right] - self.slopes[left])
        cdef double crossing = self.height(left, step), top = crossing, height
        cdef i64 i, line, kept = 0, best = -1
        for i in range(count):
            line = rivals[i]
            height = self.height(line, step)
            if height > crossing and self.slopes[left] < self.slopes[line] < self.slopes[right]:
                rivals[i], rivals[kept] = rivals[kept], line
                kept += 1
                if height > top or (height == top and line < best):
                    best, top = line, height
        if kept:
            self.join(left, best, rivals, kept)
            self.join(best, right, rivals, kept)
        else:
            self.corners.push_back(Corner(step, left, right))
        return 0


cdef inline void add_row(i64* sums, const i32* row, int sign) noexcept nogil:
    cdef int column
    for column in range(COLUMNS):
        sums[column] += sign * row[column]


cdef Plateau best_plateau(
    vector[Corner]& corners, const i32* rows, i64* sums, double low, double high
) noexcept nogil:
    """Sweep from `low`, where the winners' rows add up to `sums`. Neighbours of equal BLEU are one plateau."""
    cdef Plateau best = Plateau(0, -1)
    cdef double start = low, previous = low, end, bleu, last_bleu = -1
    cdef size_t i
    sort(corners.begin(), corners.end(), comes_first)
    for i in range(corners.size() + 1):
        end = min(corners[i].step, high) if i < corners.size() else high
        if end - previous > NARROWEST * (high - low):
            bleu = bleu_of(sums)
            if bleu != last_bleu:
                start, last_bleu = previous, bleu
            if bleu > best.bleu or (bleu == best.bleu and (start <= best.middle or fabs(start) < fabs(best.middle))):
                best = Plateau((start + end) / 2, bleu)
        if i < corners.size():
            add_row(sums, rows + COLUMNS * corners[i].before, -1)
            add_row(sums, rows + COLUMNS * corners[i].after, 1)
        previous = max(end, low)
    return best


def line_search(
    const double[::1] scores,
    const float[::1] slopes,
    const i32[:, ::1] statistics,
    const i64[::1] lists,
    double low,
    double high,
):
    """The step in the middle of the best plateau between `low` and `high`, and its BLEU; -1 if the range is empty."""
    cdef _Envelopes envelopes = _Envelopes()
    cdef vector[i64] sums = vector[i64](<size_t>COLUMNS)
    cdef i64 sentence
    cdef Plateau best
    envelopes.scores, envelopes.slopes = &scores[0], &slopes[0]
    with nogil:
        for sentence in range(lists.shape[0] - 1):
            add_row(sums.data(), &statistics[envelopes.trace(lists[sentence], lists[sentence + 1], low, high), 0], 1)
        best = best_plateau(envelopes.corners, &statistics[0, 0], sums.data(), low, high)
    return best.middle, best.bleu


def take_step(double[::1] scores, const float[::1] slopes, double step):
    """Move `scores` along a line."""
    cdef i64 i
    with nogil:
        for i in range(scores.shape[0]):
            scores[i] += step * slopes[i]


def winners(const double[::1] scores, const i64[::1] lists):
    """The best candidate of each sentence."""
    result = np.array(lists[:lists.shape[0] - 1])
    cdef i64[::1] best = result
    cdef i64 sentence, i
    with nogil:
        for sentence in range(best.shape[0]):
            for i in range(lists[sentence], lists[sentence + 1]):
                if scores[i] > scores[best[sentence]]:
                    best[sentence] = i
    return result
