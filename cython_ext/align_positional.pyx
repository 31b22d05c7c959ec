"""The models in which each word chooses its link alone: IBM Models 1 and 2, and the diagonal Model 2."""

from libc.math cimport exp, fabs, log
from libc.string cimport memset

from smt._ext.lanes cimport total, vectorised, whole_lanes
from smt._ext.align_model cimport Grid, Model, bin_width, position_column, position_row


cdef struct Row:
    const float* emission
    const float* prior
    float* posterior
    Py_ssize_t stride
    float probability


cdef inline void weigh(Row* row) noexcept nogil:
    cdef float* posterior = row.posterior
    cdef Py_ssize_t i, stride = whole_lanes(row.stride)
    for i in range(stride):
        posterior[i] = row.emission[i] * row.prior[i]
    row.probability = total(posterior, stride)
    cdef float scale = 1 / row.probability
    for i in range(stride):
        posterior[i] *= scale


cdef class Model1(Model):
    """Every given word, the empty one too, is as likely as any other. Subclasses change that prior."""

    cdef void set_prior(self, const Grid* grid, Py_ssize_t j, float* prior) noexcept nogil:
        """Rows come in order, and `prior`, the first row of the scratch, is as the last call left it."""
        cdef Py_ssize_t i
        if j == 1:
            for i in range(grid.columns + 1):
                prior[i] = 1.0 / (grid.columns + 1)

    cdef void count(self, Grid* grid, Py_ssize_t j, const Row* row) noexcept nogil:
        pass

    cdef double expect(self, Grid* grid) except? 1 nogil:
        cdef Row row
        cdef Py_ssize_t j
        cdef double log_probability = 0
        memset(grid.scratch, 0, grid.stride * sizeof(float))
        row.prior, row.stride = grid.scratch, grid.stride
        for j in range(1, grid.rows + 1):
            row.emission, row.posterior = grid.emission + j * grid.stride, grid.posterior + j * grid.stride
            self.set_prior(grid, j, grid.scratch)
            vectorised(weigh, &row)
            log_probability += log(row.probability)
            if grid.counts:
                self.count(grid, j, &row)
        return log_probability


cdef class Model2(Model1):
    """The prior comes from a table of the shape POSITION_TABLE, flattened."""

    cdef const float[::1] table

    def __init__(self, const float[::1] table):
        self.table, self.size = table, len(table)

    cdef void set_prior(self, const Grid* grid, Py_ssize_t j, float* prior) noexcept nogil:
        cdef const float* choices = &self.table[position_row(grid.columns, j, grid.rows)]
        cdef Py_ssize_t i, column
        for i in range(grid.columns + 1):
            column = position_column(i, grid.columns)
            prior[i] = choices[column] / bin_width(column, grid.columns)

    cdef void count(self, Grid* grid, Py_ssize_t j, const Row* row) noexcept nogil:
        cdef double* counts = grid.counts + position_row(grid.columns, j, grid.rows)
        cdef Py_ssize_t i
        for i in range(grid.columns + 1):
            counts[position_column(i, grid.columns)] += row.posterior[i]


cdef class Diagonal(Model1):
    """The prior falls as exp(-tension * distance from the diagonal) (Dyer, Chahuneau and Smith 2013).

    It counts, over linked words: their distance, and the mean and the variance that the prior gives that distance.
    """

    cdef double tension, empty

    def __init__(self, double tension, double empty):
        self.tension, self.empty, self.size = tension, empty, 3

    cdef void set_prior(self, const Grid* grid, Py_ssize_t j, float* prior) noexcept nogil:
        cdef float* rising = grid.scratch + grid.stride
        cdef float here = exp(self.tension * j / grid.rows)
        cdef Py_ssize_t i
        if j == 1:
            for i in range(1, grid.columns + 1):
                rising[i] = exp(self.tension * i / grid.columns)
        prior[0] = 0
        for i in range(1, grid.columns + 1):
            prior[i] = min(rising[i], here) / max(rising[i], here)
        cdef float scale = (1 - self.empty) / total(prior, grid.stride)
        for i in range(1, grid.columns + 1):
            prior[i] *= scale
        prior[0] = self.empty

    cdef void count(self, Grid* grid, Py_ssize_t j, const Row* row) noexcept nogil:
        cdef double distance, found = 0, mean = 0, square = 0, step = 1.0 / grid.columns, here = <double>j / grid.rows
        cdef Py_ssize_t i
        for i in range(1, grid.columns + 1):
            distance = fabs(i * step - here)
            found += row.posterior[i] * distance
            mean += row.prior[i] * distance
            square += row.prior[i] * distance * distance
        mean, square = mean / (1 - self.empty), square / (1 - self.empty)
        grid.counts[0] += found
        grid.counts[1] += (1 - row.posterior[0]) * mean
        grid.counts[2] += (1 - row.posterior[0]) * (square - mean * mean)
