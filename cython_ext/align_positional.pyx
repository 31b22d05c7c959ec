"""The models in which each word chooses its link alone: IBM Models 1 and 2, and the diagonal Model 2."""

from libc.math cimport exp, fabs, log

from smt._ext.align_lanes cimport total, vectorised, whole_lanes
from smt._ext.align_model cimport Grid, Model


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
        """Rows come in order, and `prior` still holds that of the row before."""
        cdef Py_ssize_t i
        if j == 1:
            for i in range(grid.columns + 1):
                prior[i] = 1.0 / (grid.columns + 1)

    cdef void count(self, Grid* grid, Py_ssize_t j, const Row* row) noexcept nogil:
        pass

    cdef double expect(self, Grid* grid) except? 1 nogil:
        cdef Row row
        cdef Py_ssize_t i, j
        cdef double log_probability = 0
        for i in range(grid.stride):
            grid.scratch[i] = 0
        row.prior, row.stride = grid.scratch, grid.stride
        for j in range(1, grid.rows + 1):
            row.emission, row.posterior = grid.emission + j * grid.stride, grid.posterior + j * grid.stride
            self.set_prior(grid, j, grid.scratch)
            vectorised(weigh, &row)
            log_probability += log(row.probability)
            if grid.counts:
                self.count(grid, j, &row)
        return log_probability
