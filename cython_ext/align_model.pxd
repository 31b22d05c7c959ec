# What every alignment model does: turn one pair's word probabilities into link posteriors, in one direction.
#
# A direction explains each *generated* word by one *given* word. Positions count from 1; given position 0 is the
# empty word, and row 0 is not used.

from smt._ext.widths cimport i32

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

cdef enum:
    SPARE_ROWS = 8


cdef class Model:
    cdef readonly Py_ssize_t size  # how many counts it collects

    # Fills grid.posterior, leaves grid.emission as it was, and returns the log-probability of the generated words.
    cdef double expect(self, Grid* grid) except? 1 nogil
