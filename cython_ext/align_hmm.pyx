"""The HMM of Vogel, Ney and Tillmann 1996, by the forward-backward algorithm.

The state is the given position of the last link. It starts at 0, and after the last word it jumps to the position past
the end. Each step is one of: a jump in NEAR_JUMPS; a jump to any position, all alike; or a word that the empty word
explains, which leaves the state as it is. The choice depends on the class of the word generated before. Near jumps that
leave the sentence are lost, which makes EM exact and a step linear in the length.
"""

from libc.math cimport log
from libc.string cimport memset

from smt._ext.lanes cimport LANES, Unshared, multiply, total, vectorised, whole_lanes
from smt._ext.align_model cimport Grid, Model
from smt._ext.widths cimport i32

cdef enum:
    FIRST_JUMP = -7
    ANYWHERE = LANES
    EMPTY = LANES + 1
    CHOICES = LANES + 2

NEAR_JUMPS = range(FIRST_JUMP, FIRST_JUMP + LANES)


cdef struct Trellis:
    Grid* grid
    const float* choices   # by class
    const i32* classes     # by generated word id
    Py_ssize_t pitch       # the rows below have LANES zeros between them, so that a jump may read past either end
    float* forward         # row j: the states after word j, summing to 1 / scales[j]
    float* backward        # the probability of the later words from each state, scaled
    float* arrival         # `backward` times the emission
    float* jumped          # `arrival` seen through the near jumps
    float* scales          # by row
    double log_probability


cdef inline Py_ssize_t choices_at(const Trellis* trellis, Py_ssize_t j) noexcept nogil:
    return trellis.classes[trellis.grid.generated[j - 1]] * CHOICES


cdef inline void spread(
    Unshared sums, const float* values, const float* near, int direction, Py_ssize_t count
) noexcept nogil:
    """For each position, the sum over near jumps of their probability times the value that far away."""
    cdef Py_ssize_t i, k
    cdef float even, odd
    for i in range(whole_lanes(count)):
        even = odd = 0
        for k in range(0, LANES, 2):
            even += near[k] * values[i + direction * (FIRST_JUMP + k)]
            odd += near[k + 1] * values[i + direction * (FIRST_JUMP + k + 1)]
        sums[i] = even + odd


cdef inline void step_forward(Trellis* trellis, Py_ssize_t j, float empty_emission) noexcept nogil:
    """Also leaves in the posterior row the part of each state that arrives by a link."""
    cdef Grid* grid = trellis.grid
    cdef const float* choices = trellis.choices + choices_at(trellis, j)
    cdef const float* emission = grid.emission + j * grid.stride
    cdef Unshared linked = grid.posterior + j * grid.stride
    cdef float* states = trellis.forward + j * trellis.pitch
    cdef const float* before = states - trellis.pitch
    cdef float scale = trellis.scales[j - 1]
    cdef float anywhere = choices[ANYWHERE] / (grid.columns + 1), empty = choices[EMPTY] * empty_emission * scale
    cdef Py_ssize_t i, stride = whole_lanes(grid.stride)
    spread(linked, before, choices, -1, stride)
    for i in range(stride):
        linked[i] = emission[i] * (linked[i] * scale + anywhere)
        states[i] = linked[i] + empty * before[i]
    memset(states + stride, 0, LANES * sizeof(float))
    trellis.scales[j] = 1 / total(states, stride)


cdef inline void step_backward(Trellis* trellis, Py_ssize_t j, float empty_emission) noexcept nogil:
    """Finishes the posterior row j, and moves `backward` from row j to the one before."""
    cdef Grid* grid = trellis.grid
    cdef const float* choices = trellis.choices + choices_at(trellis, j)
    cdef const float* emission = grid.emission + j * grid.stride
    cdef float* posterior = grid.posterior + j * grid.stride
    cdef float* backward = trellis.backward
    cdef float* arrival = trellis.arrival
    cdef float* jumped = trellis.jumped
    cdef float scale = trellis.scales[j]
    cdef Py_ssize_t i, stride = whole_lanes(grid.stride)
    for i in range(stride):
        arrival[i] = emission[i] * (backward[i] * scale)
    multiply(posterior, backward, scale, stride)
    cdef float empty = choices[EMPTY] * empty_emission * scale
    cdef float anywhere = total(arrival, stride) * choices[ANYWHERE] / (grid.columns + 1)
    cdef float unlinked = max(1 - total(posterior, stride), 0)
    spread(jumped, arrival, choices, 1, stride)
    for i in range(stride):
        backward[i] = jumped[i] + (anywhere + empty * backward[i])
    posterior[0] = unlinked
    if grid.counts:
        count_step(trellis, j, anywhere, unlinked)


cdef inline void count_step(Trellis* trellis, Py_ssize_t j, float anywhere, float empty) noexcept nogil:
    cdef const float* before = trellis.forward + (j - 1) * trellis.pitch
    cdef const float* arrival = trellis.arrival + FIRST_JUMP
    cdef const float* choices = trellis.choices + choices_at(trellis, j)
    cdef double* counts = trellis.grid.counts + choices_at(trellis, j)
    cdef float even[LANES]
    cdef float odd[LANES]
    cdef Py_ssize_t i, k
    for k in range(LANES):
        even[k] = odd[k] = 0
    for i in range(0, trellis.grid.columns + 1, 2):
        for k in range(LANES):
            even[k] += before[i] * arrival[i + k]
            odd[k] += before[i + 1] * arrival[i + 1 + k]
    for k in range(LANES):
        counts[k] += (even[k] + odd[k]) * trellis.scales[j - 1] * choices[k]
    counts[<int>ANYWHERE] += anywhere
    counts[<int>EMPTY] += empty


cdef inline void forward_backward(Trellis* trellis) noexcept nogil:
    cdef Grid* grid = trellis.grid
    cdef float* empty_emissions = trellis.scales + grid.rows + 2
    cdef float* last = grid.emission + (grid.rows + 1) * grid.stride
    cdef Py_ssize_t i, j
    memset(last, 0, grid.stride * sizeof(float))
    last[grid.columns + 1] = 1
    # Column 0 is the start here, and no jump leads to it.
    for j in range(1, grid.rows + 2):
        empty_emissions[j], grid.emission[j * grid.stride] = grid.emission[j * grid.stride], 0
    trellis.forward[0] = trellis.scales[0] = 1
    for j in range(1, grid.rows + 2):
        step_forward(trellis, j, empty_emissions[j])
    for i in range(grid.stride):
        trellis.backward[i] = 1
    for j in range(grid.rows + 1, 0, -1):
        step_backward(trellis, j, empty_emissions[j])
    for j in range(1, grid.rows + 2):
        grid.emission[j * grid.stride] = empty_emissions[j]
        trellis.log_probability -= log(trellis.scales[j])


cdef class Hmm(Model):
    """`choices` has a row for each class: the NEAR_JUMPS, a jump anywhere, and the empty word.

    `classes` has the class of every generated word id; that of the empty word stands for the start of the sentence.
    """

    cdef const float[:, ::1] choices
    cdef const i32[::1] classes

    def __init__(self, const float[:, ::1] choices, const i32[::1] classes):
        if choices.shape[1] != CHOICES:
            raise ValueError(f"each class needs {CHOICES} probabilities")
        self.choices, self.classes, self.size = choices, classes, choices.size

    cdef double expect(self, Grid* grid) except? 1 nogil:
        cdef Trellis trellis
        trellis.grid, trellis.choices, trellis.classes = grid, &self.choices[0, 0], &self.classes[0]
        trellis.pitch = grid.stride + LANES
        trellis.jumped = grid.scratch
        trellis.backward = trellis.jumped + trellis.pitch
        trellis.arrival = trellis.backward + trellis.pitch
        trellis.forward = trellis.arrival + trellis.pitch
        trellis.scales = trellis.forward + (grid.rows + 2) * trellis.pitch
        trellis.log_probability = 0
        memset(grid.scratch, 0, 4 * trellis.pitch * sizeof(float))
        vectorised(forward_backward, &trellis)
        return trellis.log_probability
