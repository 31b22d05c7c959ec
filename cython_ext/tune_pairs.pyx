"""Linear learners that compare two candidates of a sentence at a time: batch MIRA and PRO.

`weights` has an entry for each column of `rows` and then for each indicator, and is changed in place.
"""

import numpy as np

from libc.math cimport exp
from libcpp.vector cimport vector

from smt._ext.widths cimport i32, i64

cdef struct Update:
    i64 hope
    i64 fear
    double step


cdef inline double sum_of(const double* weights, const i32* ids, i64 start, i64 end) noexcept nogil:
    cdef double total = 0
    cdef i64 i
    for i in range(start, end):
        total += weights[ids[i]]
    return total


def add_indicators(double[::1] scores, const i32[::1] ids, const i64[:, ::1] spans, const double[::1] weights):
    """Add to each candidate's score the weights of its indicators, `ids[spans[c, 0]:spans[c, 1]]`."""
    cdef i64 c
    with nogil:
        for c in range(spans.shape[0]):
            scores[c] += sum_of(&weights[0], &ids[0], spans[c, 0], spans[c, 1])


cdef class Learner:
    """One run over a pool. Candidate c scores `fixed[c] + rows[c] . weights` plus the weights of its indicators.

    An indicator's weight moves `sparse_rate` times as readily as a column's.
    """

    cdef const float[:, ::1] rows
    cdef const double[::1] fixed
    cdef const i32[::1] ids
    cdef const i64[:, ::1] spans
    cdef double[::1] weights
    cdef double* sparse
    cdef double sparse_rate
    cdef vector[i32] surplus  # by indicator; all 0 between calls

    def __init__(self, rows, fixed, ids, spans, weights, double sparse_rate):
        self.rows, self.fixed, self.ids, self.spans, self.weights = rows, fixed, ids, spans, weights
        self.sparse, self.sparse_rate = &self.weights[0] + self.rows.shape[1], sparse_rate
        self.surplus.resize(self.weights.shape[0] - self.rows.shape[1])

    cdef inline double score(self, i64 c) noexcept nogil:
        cdef double total = self.fixed[c]
        cdef i64 column
        for column in range(self.rows.shape[1]):
            total += self.weights[column] * self.rows[c, column]
        if self.ids.shape[0]:
            total += sum_of(self.sparse, &self.ids[0], self.spans[c, 0], self.spans[c, 1])
        return total

    cdef double distance(self, i64 better, i64 worse) noexcept nogil:
        """By how much a step of 1 widens the gap between two candidates' scores."""
        cdef double dense = 0, difference
        cdef i64 i, c, side, sparse = 0
        for i in range(self.rows.shape[1]):
            difference = self.rows[better, i] - self.rows[worse, i]
            dense += difference * difference
        for side in range(2):
            c = worse if side else better
            for i in range(self.spans[c, 0], self.spans[c, 1]):
                self.surplus[self.ids[i]] += 1 - 2 * side
        for side in range(2):
            c = worse if side else better
            for i in range(self.spans[c, 0], self.spans[c, 1]):
                sparse += <i64>self.surplus[self.ids[i]] * self.surplus[self.ids[i]]
                self.surplus[self.ids[i]] = 0
        return dense + self.sparse_rate * sparse

    cdef void move(self, double* weights, i64 better, i64 worse, double step) noexcept nogil:
        cdef i64 i, dense = self.rows.shape[1]
        for i in range(dense):
            weights[i] += step * (self.rows[better, i] - self.rows[worse, i])
        for i in range(self.spans[better, 0], self.spans[better, 1]):
            weights[dense + self.ids[i]] += step * self.sparse_rate
        for i in range(self.spans[worse, 0], self.spans[worse, 1]):
            weights[dense + self.ids[i]] -= step * self.sparse_rate

    cdef Update correction(self, i64 start, i64 end, const double* gains) noexcept nogil:
        """What puts a list's hope (good and likely) ahead of its fear (bad and likely) by the gap in their gains."""
        cdef i64 c, hope = start, fear = start
        cdef double hope_score = self.score(start), fear_score = hope_score, score, loss, distance
        for c in range(start + 1, end):
            score = self.score(c)
            if score + gains[c] > hope_score + gains[hope]:
                hope, hope_score = c, score
            if score - gains[c] > fear_score - gains[fear]:
                fear, fear_score = c, score
        loss = gains[hope] - gains[fear] - (hope_score - fear_score)
        distance = self.distance(hope, fear)
        return Update(hope, fear, loss / distance if loss > 0 and distance > 0 else 0)

    def mira(self, const i64[::1] lists, const double[::1] gains, const i64[::1] visits, double longest_step):
        """Learn from the sentences `visits` in turn. Gives the mean of the weights after each."""
        mean = np.array(self.weights)
        cdef double[::1] averaged = mean
        cdef i64 visit, count = visits.shape[0]
        cdef Update update
        cdef double step
        with nogil:
            for visit in range(count):
                update = self.correction(lists[visits[visit]], lists[visits[visit] + 1], &gains[0])
                step = min(longest_step, update.step)
                self.move(&self.weights[0], update.hope, update.fear, step)
                self.move(&averaged[0], update.hope, update.fear, step * (count - visit) / count)
        return mean

    def rank(self, const i64[::1] better, const i64[::1] worse, const double[::1] costs, const i64[::1] visits):
        """Minimise the pairs' logistic losses, each times its cost, plus half the squared move of the weights.

        This is dual coordinate ascent (Shalev-Shwartz and Zhang 2013) on the pairs `visits` in turn: at the optimum,
        each pair has moved the weights by its cost times the probability of the wrong order.
        """
        cdef vector[double] moved = vector[double](costs.shape[0]), damping = vector[double](costs.shape[0])
        cdef i64 visit, pair
        cdef double wrong, step
        with nogil:
            for pair in range(costs.shape[0]):
                damping[pair] = 1 + costs[pair] * self.distance(better[pair], worse[pair]) / 4
            for visit in range(visits.shape[0]):
                pair = visits[visit]
                wrong = 1 / (1 + exp(self.score(better[pair]) - self.score(worse[pair])))
                step = (costs[pair] * wrong - moved[pair]) / damping[pair]
                moved[pair] += step
                self.move(&self.weights[0], better[pair], worse[pair], step)
