"""One pass of both directions' models over some sentence pairs, to collect counts or to find links."""

import numpy as np

from libc.string cimport memcpy, memset
from libcpp.vector cimport vector

from smt._ext.lanes cimport LANES, first_64_above, whole_lanes
from smt._ext.align_model cimport SPARE_ROWS, Grid, Model, likeliest
from smt._ext.widths cimport i32, i64, lowest_bit, prefetch, u16, u32, u64

cdef enum:
    AHEAD = 16

# Training by agreement drops a count unless the posterior, and then the agreed count, reach these shares of what they
# would be if all links were alike. Fixed limits would drop all the commas and articles of long paragraphs.
cdef float LEAST_POSTERIOR = 0.1
cdef float LEAST_COUNT = 0.5

cdef struct Count:
    u32 slot  # twice the table entry, plus the direction
    float count

cdef struct Link:
    i32 pair
    i32 generated
    i32 given
    i32 trusted

cdef struct Probabilities:
    float by_direction[2]

LINK = np.dtype([("pair", "i4"), ("generated", "i4"), ("given", "i4"), ("trusted", "i4")])

cdef struct Cell:
    u16 row
    u16 column


cdef inline Py_ssize_t find_likely(const Grid* grid, float least, Cell* found) noexcept nogil:
    """List the cells whose posterior is above `least`, and count them."""
    cdef Py_ssize_t j, chunk, count = 0
    cdef u64 mask
    for j in range(1, grid.rows + 1):
        for chunk in range(0, grid.stride, 64):
            mask = first_64_above(grid.posterior + j * grid.stride + chunk, grid.stride - chunk, least)
            while mask:
                found[count] = Cell(j, chunk + lowest_bit(mask))
                count, mask = count + 1, mask & (mask - 1)
    return count


cdef class Direction:
    """A model, and the memory in which it works on the words of one side."""

    cdef Model model
    cdef int number
    cdef const i32[::1] ids, places
    cdef const i64[::1] offsets, distinct_offsets
    cdef Grid grid
    cdef vector[float] memory
    cdef vector[u32] cell_of   # by position: its share of the index into the current pair's cells
    cdef vector[i32] first_row  # by distinct word
    cdef vector[Cell] likely
    cdef vector[Count] found

    def __init__(self, Model model, int number, generated):
        self.model, self.number = model, number
        self.ids, self.offsets = generated.ids, generated.offsets
        self.places, self.distinct_offsets = generated.places, generated.distinct_offsets

    cdef inline Py_ssize_t distinct_words(self, Py_ssize_t pair) noexcept nogil:
        return self.distinct_offsets[pair + 1] - self.distinct_offsets[pair]

    cdef int open(self, Direction other, Py_ssize_t pair, Py_ssize_t cell_step) except -1 nogil:
        cdef Grid* grid = &self.grid
        cdef Py_ssize_t j
        grid.rows = self.offsets[pair + 1] - self.offsets[pair] - 1
        grid.columns = other.offsets[pair + 1] - other.offsets[pair] - 1
        grid.stride = whole_lanes(grid.columns + 2)
        grid.generated, grid.given = &self.ids[self.offsets[pair]], &other.ids[other.offsets[pair]]
        cdef size_t area = (grid.rows + SPARE_ROWS) * (grid.stride + 2 * LANES)
        if self.memory.size() < 3 * area + LANES:
            self.memory.resize(3 * area + LANES)
        grid.emission = <float*>((<size_t>self.memory.data() + 63) // 64 * 64)
        grid.posterior, grid.scratch = grid.emission + area, grid.emission + 2 * area
        self.first_row.resize(grid.rows + 1)
        self.cell_of.resize(grid.rows + 1)
        for j in range(grid.rows + 1):
            self.cell_of[j] = self.places[self.offsets[pair] + j] * cell_step
        return 0

    cdef void set_emissions(self, Direction other, const Probabilities* cells, const i32* places) noexcept nogil:
        """A word that the sentence repeats copies its first row."""
        cdef Py_ssize_t i, j, distinct = 1, stride = self.grid.stride, columns = self.grid.columns
        cdef const u32* cell_of = other.cell_of.data()
        cdef i32* first_row = self.first_row.data()
        cdef const float* values
        cdef float* row
        for j in range(1, self.grid.rows + 1):
            row = self.grid.emission + j * stride
            if places[j] < distinct:
                memcpy(row, self.grid.emission + first_row[places[j]] * stride, stride * sizeof(float))
                continue
            first_row[distinct], distinct = j, distinct + 1
            values = &cells[self.cell_of[j]].by_direction[self.number]
            memset(row + stride - LANES, 0, LANES * sizeof(float))
            for i in range(columns + 1):
                row[i] = values[2 * <size_t>cell_of[i]]

    cdef double expect(self, Direction other, Py_ssize_t pair, const Probabilities* cells) except? 1 nogil:
        self.set_emissions(other, cells, &self.places[self.offsets[pair]])
        return self.model.expect(&self.grid)

    cdef inline float posterior(self, Py_ssize_t j, Py_ssize_t i) noexcept nogil:
        return self.grid.posterior[j * self.grid.stride + i]

    cdef int collect(self, Direction other, const i32* entries, double* counts, float agreement) except -1 nogil:
        """A link keeps the share 1 - `agreement` of its count, and the rest as far as the other direction agrees."""
        cdef float least_posterior = LEAST_POSTERIOR / self.grid.columns if agreement else 0
        cdef float least_count = LEAST_COUNT / (self.grid.rows * self.grid.columns) if agreement else 0
        if self.likely.size() < <size_t>(self.grid.rows * self.grid.stride):
            self.likely.resize(self.grid.rows * self.grid.stride)
        cdef const Cell* likely = self.likely.data()
        cdef Py_ssize_t candidates = find_likely(&self.grid, least_posterior, self.likely.data())
        cdef Py_ssize_t i, j, n, size = 0
        cdef float count, own = 1 - agreement
        if self.found.size() < <size_t>candidates:
            self.found.resize(candidates)
        cdef Count* found = self.found.data()
        for n in range(candidates):
            j, i = likely[n].row, likely[n].column
            count = self.posterior(j, i)
            if i:
                count *= own + agreement * other.posterior(i, j)
            found[size] = Count(2 * <u32>entries[self.cell_of[j] + other.cell_of[i]] + self.number, count)
            size += count > least_count
        for n in range(size):
            counts[found[n].slot] += found[n].count
        return 0

    cdef bint trusts(self, Direction other, Py_ssize_t j, Py_ssize_t i) noexcept nogil:
        """Whether the link is likelier than not, on average, or as a second word beside a link that both agree on."""
        cdef float beside = 0
        if j > 1:
            beside += self.posterior(j - 1, i) * other.posterior(i, j - 1)
        if j < self.grid.rows:
            beside += self.posterior(j + 1, i) * other.posterior(i, j + 1)
        return self.posterior(j, i) + other.posterior(i, j) > 1 or self.posterior(j, i) * beside > 0.5

    cdef int link(self, Direction other, Py_ssize_t pair, vector[Link]& found) except -1 nogil:
        cdef Py_ssize_t i, j
        for j in range(1, self.grid.rows + 1):
            i = likeliest(self.grid.posterior + j * self.grid.stride, 0, self.grid.columns)
            if i:
                found.push_back(Link(pair, j, i, self.trusts(other, j, i)))
        return 0


cdef class Pass:
    """Works on one thread. The forward model generates the target, and the reverse model the source.

    `table` has both directions' probability of each entry of `bitext`.
    """

    cdef Direction forward, reverse
    cdef const i32[::1] cells
    cdef const i64[::1] cell_offsets
    cdef const float[:, ::1] table
    cdef vector[Probabilities] values     # of the current pair's cells

    def __init__(self, bitext, const float[:, ::1] table, Model forward, Model reverse):
        self.forward, self.reverse = Direction(forward, 0, bitext.target), Direction(reverse, 1, bitext.source)
        self.cells, self.cell_offsets, self.table = bitext.cells, bitext.cell_offsets, table

    cdef int look_up(self, Py_ssize_t pair) except -1 nogil:
        cdef Py_ssize_t k, size = self.cell_offsets[pair + 1] - self.cell_offsets[pair]
        if self.values.size() < <size_t>size:
            self.values.resize(size)
        cdef const i32* entries = &self.cells[self.cell_offsets[pair]]
        cdef const Probabilities* table = <const Probabilities*>&self.table[0, 0]
        cdef Probabilities* values = self.values.data()
        for k in range(size):
            prefetch(table + entries[k])
        for k in range(size):
            values[k] = table[entries[k]]
        return 0

    cdef int expect(self, Py_ssize_t pair, double* log_probabilities) except -1 nogil:
        self.look_up(pair)
        self.forward.open(self.reverse, pair, 1)
        self.reverse.open(self.forward, pair, self.forward.distinct_words(pair))
        log_probabilities[0] = self.forward.expect(self.reverse, pair, self.values.data())
        log_probabilities[1] = self.reverse.expect(self.forward, pair, self.values.data())
        return 0

    def count(self, float agreement):
        """Each entry's count in each direction, and each direction's counts for its model."""
        cdef double[::1] forward = np.zeros(self.forward.model.size), reverse = np.zeros(self.reverse.model.size)
        cdef double[::1] counts = np.zeros(2 * self.table.shape[0])
        cdef double* first = first_of(counts)
        cdef double unused[2]
        cdef Py_ssize_t pair
        self.forward.grid.counts, self.reverse.grid.counts = first_of(forward), first_of(reverse)
        with nogil:
            for pair in range(self.cell_offsets.shape[0] - 1):
                self.expect(pair, unused)
                self.forward.collect(self.reverse, &self.cells[self.cell_offsets[pair]], first, agreement)
                self.reverse.collect(self.forward, &self.cells[self.cell_offsets[pair]], first, agreement)
        return counts.base.reshape(-1, 2), (forward.base, reverse.base)

    def link(self):
        """Each direction's likeliest LINK for each word, from position 1, and each pair's two log-probabilities."""
        cdef double[:, ::1] log_probabilities = np.empty((self.cell_offsets.shape[0] - 1, 2))
        cdef vector[Link] forward, reverse
        cdef Py_ssize_t pair
        self.forward.grid.counts = self.reverse.grid.counts = NULL
        with nogil:
            for pair in range(log_probabilities.shape[0]):
                self.expect(pair, &log_probabilities[pair, 0])
                self.forward.link(self.reverse, pair, forward)
                self.reverse.link(self.forward, pair, reverse)
        links = copied(forward.data(), forward.size(), LINK), copied(reverse.data(), reverse.size(), LINK)
        return links, log_probabilities.base


cdef double* first_of(double[::1] counts):
    return &counts[0] if counts.shape[0] else NULL


cdef copied(const void* records, Py_ssize_t count, dtype):
    return np.frombuffer((<const char*>records)[: count * dtype.itemsize], dtype)


def used_rows(const double[:, ::1] counts):
    """The entries with a count in either direction."""
    result = np.empty(counts.shape[0], np.int64)
    cdef i64[::1] rows = result
    cdef Py_ssize_t n, size = 0
    with nogil:
        for n in range(counts.shape[0]):
            rows[size] = n
            size += counts[n, 0] + counts[n, 1] > 0
    return result[:size]


def add_rows(const i64[::1] rows, const double[:, ::1] counts, double[:, ::1] totals):
    """Add each entry's counts to its row of `totals`."""
    cdef Py_ssize_t n
    with nogil:
        for n in range(rows.shape[0]):
            if n + AHEAD < rows.shape[0]:
                prefetch(&totals[rows[n + AHEAD], 0])
            totals[rows[n], 0] += counts[n, 0]
            totals[rows[n], 1] += counts[n, 1]
