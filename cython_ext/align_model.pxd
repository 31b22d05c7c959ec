# What every alignment model does: turn one pair's word probabilities into link posteriors, in one direction.
#
# A direction explains each *generated* word by one *given* word. Positions count from 1; given position 0 is the
# empty word, and row 0 is not used.

from smt._ext.widths cimport i32

cdef enum:
    SPARE_ROWS = 8
    BINS = 50

cdef struct Grid:
    Py_ssize_t rows        # generated words, at least 1
    Py_ssize_t columns     # given words, at least 1
    Py_ssize_t stride      # floats from row to row: whole lanes, and at least columns + 2
    const i32* generated   # word ids, by position
    const i32* given
    float* emission        # t(generated | given), above 0; 0 past the last column. It has a spare last row.
    float* posterior       # the result, shaped like `emission`. Each row sums to 1.
    float* scratch         # room for rows + SPARE_ROWS rows of stride + 2 * LANES floats
    double* counts         # receives the expected count of each of the model's parameters; NULL if they are not wanted


cdef class Model:
    cdef readonly Py_ssize_t size  # how many counts it collects

    # Fills grid.posterior, leaves grid.emission as it was, and returns the log-probability of the generated words.
    cdef double expect(self, Grid* grid) except? 1 nogil


cdef inline i32 likeliest(const float* row, Py_ssize_t first, Py_ssize_t last) noexcept nogil:
    cdef Py_ssize_t i, best = first
    cdef float highest = row[first]
    for i in range(first + 1, last + 1):
        if row[i] > highest:
            best, highest = i, row[i]
    return best


# Models 2 and 3 choose a position in one sentence from a position in the other. Their tables have the shape
# (BINS, BINS, BINS + 1): the length of the sentence chosen in, the point of it that lies opposite the known position,
# and the choice, where 0 is the empty word. In a sentence longer than BINS, the positions of a bin share it equally.

cdef inline Py_ssize_t bin_of(Py_ssize_t position, Py_ssize_t length, Py_ssize_t bins) noexcept nogil:
    return (position * bins + length - 1) // length


cdef inline Py_ssize_t position_row(Py_ssize_t length, Py_ssize_t known, Py_ssize_t known_length) noexcept nogil:
    cdef Py_ssize_t bins = min(length, <Py_ssize_t>BINS)
    return ((bins - 1) * BINS + bin_of(known, known_length, bins) - 1) * (BINS + 1)


cdef inline Py_ssize_t position_column(Py_ssize_t position, Py_ssize_t length) noexcept nogil:
    return position if length <= BINS else bin_of(position, length, BINS)


cdef inline Py_ssize_t bin_width(Py_ssize_t column, Py_ssize_t length) noexcept nogil:
    return 1 if length <= BINS or column == 0 else column * length // BINS - (column - 1) * length // BINS
