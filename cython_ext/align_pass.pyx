"""One pass of both directions' models over some sentence pairs, to collect counts or to find links."""

import numpy as np

from libc.string cimport memcpy, memset
from libcpp.vector cimport vector

from smt._ext.align_lanes cimport LANES, whole_lanes
from smt._ext.align_model cimport SPARE_ROWS, Grid, Model
from smt._ext.widths cimport i32, i64, prefetch

cdef enum:
    AHEAD = 16

cdef struct Count:
    i32 entry
    float forward
    float reverse

cdef struct Candidate:
    i32 pair
    i32 source
    i32 target
    float forward
    float reverse

COUNT = np.dtype([("entry", "i4"), ("forward", "f4"), ("reverse", "f4")])
CANDIDATE = np.dtype([("pair", "i4"), ("source", "i4"), ("target", "i4"), ("forward", "f4"), ("reverse", "f4")])


cdef class Direction:
    """A model, and the memory in which it works on the words of one side."""

    cdef Model model
    cdef const i32[::1] ids, places
    cdef const i64[::1] offsets, distinct_offsets
    cdef double[::1] counts
    cdef vector[float] memory
    cdef Grid grid
    cdef const i32* place  # of each position of the current sentence

    def __init__(self, Model model, generated):
        self.model, self.counts = model, np.zeros(model.size + 1)
        self.ids, self.offsets = generated.ids, generated.offsets
        self.places, self.distinct_offsets = generated.places, generated.distinct_offsets

    cdef int open(self, Direction other, Py_ssize_t pair) except -1 nogil:
        cdef Grid* grid = &self.grid
        grid.rows = self.offsets[pair + 1] - self.offsets[pair] - 1
        grid.columns = other.offsets[pair + 1] - other.offsets[pair] - 1
        grid.stride = whole_lanes(grid.columns + 2)
        grid.generated, grid.given = &self.ids[self.offsets[pair]], &other.ids[other.offsets[pair]]
        self.place = &self.places[self.offsets[pair]]
        cdef size_t area = (grid.rows + SPARE_ROWS) * (grid.stride + 2 * LANES)
        if self.memory.size() < 3 * area + LANES:
            self.memory.resize(3 * area + LANES)
        grid.emission = <float*>((<size_t>self.memory.data() + 63) // 64 * 64)
        grid.posterior, grid.scratch = grid.emission + area, grid.emission + 2 * area
        memset(grid.emission, 0, (grid.rows + 1) * grid.stride * sizeof(float))
        return 0


cdef class Pass:
    """Works on one thread. The forward model generates the target, and the reverse model the source."""

    cdef Direction forward, reverse
    cdef const i32[::1] cells
    cdef const i64[::1] cell_offsets, row_starts
    cdef const float[:, ::1] table
    cdef const i32* pair_cells
    cdef Py_ssize_t width

    def __init__(self, bitext, const float[:, ::1] table, Model forward, Model reverse):
        self.forward, self.reverse = Direction(forward, bitext.target), Direction(reverse, bitext.source)
        self.cells, self.cell_offsets, self.row_starts = bitext.cells, bitext.cell_offsets, bitext.row_starts
        self.table = table

    cdef int expect(self, Py_ssize_t pair, double* log_probabilities) except -1 nogil:
        self.forward.open(self.reverse, pair)
        self.reverse.open(self.forward, pair)
        self.pair_cells = &self.cells[self.cell_offsets[pair]]
        self.width = self.forward.distinct_offsets[pair + 1] - self.forward.distinct_offsets[pair]
        self.look_up()
        log_probabilities[0] = self.forward.model.expect(&self.forward.grid)
        log_probabilities[1] = self.reverse.model.expect(&self.reverse.grid)
        return 0

    cdef void look_up(self) noexcept nogil:
        cdef Grid forward = self.forward.grid, reverse = self.reverse.grid
        cdef const i32* places = self.forward.place
        cdef const i32* cells
        cdef const float* row
        cdef const float* both
        cdef Py_ssize_t i, j
        for i in range(reverse.rows + 1):
            cells = self.pair_cells + self.reverse.place[i] * self.width
            row = &self.table[self.row_starts[reverse.generated[i]], 0]
            for j in range(forward.rows + 1):
                both = row + 2 * cells[places[j]]
                forward.emission[j * forward.stride + i] = both[0]
                reverse.emission[i * reverse.stride + j] = both[1]

    cdef inline i32 entry(self, Py_ssize_t i, Py_ssize_t j) noexcept nogil:
        cdef i32 partner = self.pair_cells[self.reverse.place[i] * self.width + self.forward.place[j]]
        return self.row_starts[self.reverse.grid.generated[i]] + partner

    cdef int collect(self, vector[Count]& found, float agreement, float least) except -1 nogil:
        cdef Grid forward = self.forward.grid, reverse = self.reverse.grid
        cdef Py_ssize_t i, j
        cdef float there, back, a, b
        for j in range(1, forward.rows + 1):
            found.push_back(Count(self.entry(0, j), forward.posterior[j * forward.stride], 0))
        for i in range(1, reverse.rows + 1):
            found.push_back(Count(self.entry(i, 0), 0, reverse.posterior[i * reverse.stride]))
            for j in range(1, forward.rows + 1):
                there, back = forward.posterior[j * forward.stride + i], reverse.posterior[i * reverse.stride + j]
                a = there * (agreement * back + (1 - agreement))
                b = back * (agreement * there + (1 - agreement))
                if a + b > least:
                    found.push_back(Count(self.entry(i, j), a, b))
        return 0

    def count(self, const i64[::1] pairs, float agreement, float least):
        cdef vector[Count] found
        log_probabilities_array = np.empty((len(pairs), 2))
        cdef double[:, ::1] log_probabilities = log_probabilities_array
        cdef Py_ssize_t n
        self.forward.grid.counts, self.reverse.grid.counts = &self.forward.counts[0], &self.reverse.counts[0]
        with nogil:
            for n in range(pairs.shape[0]):
                self.expect(pairs[n], &log_probabilities[n, 0])
                self.collect(found, agreement, least)
        model_counts = np.asarray(self.forward.counts)[:self.forward.model.size], np.asarray(self.reverse.counts)[:self.reverse.model.size]
        return np.frombuffer((<char*>found.data())[:found.size() * sizeof(Count)], COUNT), model_counts, log_probabilities_array

    def candidates(self, const i64[::1] pairs, float least):
        cdef vector[Candidate] found
        log_probabilities_array = np.empty((len(pairs), 2))
        cdef double[:, ::1] log_probabilities = log_probabilities_array
        cdef Py_ssize_t n, i, j
        cdef float there, back
        self.forward.grid.counts = self.reverse.grid.counts = NULL
        with nogil:
            for n in range(pairs.shape[0]):
                self.expect(pairs[n], &log_probabilities[n, 0])
                for i in range(1, self.reverse.grid.rows + 1):
                    for j in range(1, self.forward.grid.rows + 1):
                        there = self.forward.grid.posterior[j * self.forward.grid.stride + i]
                        back = self.reverse.grid.posterior[i * self.reverse.grid.stride + j]
                        if there + back > least:
                            found.push_back(Candidate(pairs[n], i - 1, j - 1, there, back))
        return np.frombuffer((<char*>found.data())[:found.size() * sizeof(Candidate)], CANDIDATE), log_probabilities_array


def add_counts(const Count[::1] found, double[:, ::1] totals):
    cdef Py_ssize_t n
    with nogil:
        for n in range(found.shape[0]):
            if n + AHEAD < found.shape[0]:
                prefetch(&totals[found[n + AHEAD].entry, 0])
            totals[found[n].entry, 0] += found[n].forward
            totals[found[n].entry, 1] += found[n].reverse
