"""The loops of the neural model's training that are no matrix products."""

from libc.math cimport sqrtf
from libc.string cimport memset
from libcpp cimport bool
from libcpp.vector cimport vector

from smt._ext.lanes cimport add_scaled, dot, vectorised
from smt._ext.neural_links cimport affiliate
from smt._ext.widths cimport i32, i64

import numpy as np

cdef float DECAY = 0.999
cdef float FLOOR = 1e-4


def centres_of(const i32[:, ::1] links, const i64[::1] link_offsets, const i64[::1] target_offsets):
    """For each target token of a corpus, the position in its source sentence that it is affiliated with."""
    result = np.empty(target_offsets[target_offsets.shape[0] - 1], np.int32)
    cdef i32[::1] centres = result
    cdef const i32* pairs = &links[0, 0] if links.shape[0] else NULL
    cdef vector[i32] found
    cdef i64 row, i, length
    with nogil:
        for row in range(target_offsets.shape[0] - 1):
            length = target_offsets[row + 1] - target_offsets[row]
            found.resize(2 * length)
            affiliate(pairs + 2 * link_offsets[row], link_offsets[row + 1] - link_offsets[row], length, found.data())
            for i in range(length):
                centres[target_offsets[row] + i] = found[i]
    return result


cdef struct Update:
    float* values
    float* sums
    float* squares
    const i32* rows
    const float* gradients
    Py_ssize_t count, width
    float rate


cdef inline void add_gradients(Update* u) noexcept nogil:
    cdef Py_ssize_t i
    for i in range(u.count):
        add_scaled(u.sums + u.rows[i] * u.width, u.gradients + i * u.width, 1, u.width)


cdef inline void climb(Update* u) noexcept nogil:
    cdef float* gradient
    cdef Py_ssize_t i
    for i in range(u.count):
        gradient = u.sums + u.rows[i] * u.width
        u.squares[u.rows[i]] = DECAY * u.squares[u.rows[i]] + dot(gradient, gradient, u.width) / u.width
        add_scaled(u.values + u.rows[i] * u.width, gradient, u.rate / sqrtf(u.squares[u.rows[i]] + FLOOR), u.width)
        memset(gradient, 0, u.width * sizeof(float))


cdef class Parameters:
    """A matrix that learns by AdaGrad, with one slowly fading sum of squared gradients for each row."""

    cdef readonly object values
    cdef float[:, ::1] matrix, sums
    cdef float[::1] squares
    cdef vector[bool] is_touched
    cdef vector[i32] touched
    cdef float rate

    def __init__(self, values, float rate):
        self.matrix = self.values = values.astype(np.float32)
        self.sums, self.squares, self.rate = np.zeros_like(self.values), np.zeros(len(values), np.float32), rate
        self.is_touched.resize(len(values))

    cdef Update update(self, const i32* rows, const float* gradients, Py_ssize_t count, float pace) noexcept nogil:
        return Update(
            &self.matrix[0, 0], &self.sums[0, 0], &self.squares[0], rows, gradients, count, self.matrix.shape[1],
            pace * self.rate,
        )

    def add(self, const i32[::1] rows, const float[:, ::1] gradients):
        """Note one gradient for each of `rows`, which may repeat."""
        cdef Update update = self.update(&rows[0], &gradients[0, 0], rows.shape[0], 0)
        cdef Py_ssize_t i
        with nogil:
            vectorised(add_gradients, &update)
            for i in range(rows.shape[0]):
                if not self.is_touched[rows[i]]:
                    self.is_touched[rows[i]] = True
                    self.touched.push_back(rows[i])

    def step(self, float pace):
        """Follow the sum of the gradients noted since the last step, at this share of the rate."""
        cdef Update update = self.update(self.touched.data(), NULL, self.touched.size(), pace)
        with nogil:
            vectorised(climb, &update)
            for row in self.touched:
                self.is_touched[row] = False
            self.touched.clear()
