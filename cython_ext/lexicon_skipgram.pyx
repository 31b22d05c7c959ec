"""Skip-gram with negative sampling, where a word's input vector is the mean of its units' vectors.

It takes fastText's steps, with two savings. A word's units are read and written once for its whole window, as
their mean can be moved in their place. And the noise words slide: the c-th context of token t meets those drawn for
t + c, so each is fetched from memory once and used several times.
"""

from libc.string cimport memset

from smt._ext.lanes cimport LANES, Unshared, add_scaled, dot, vectorised
from smt._ext.widths cimport i32, i64, prefetch

cdef enum:
    NOISE = 5  # words for each context
    AHEAD = 2  # tokens between asking for a row and using it

NOISE_WORDS, ROW_MULTIPLE = NOISE, LANES

cdef struct Pass:
    float* inputs
    float* outputs
    float* hidden
    float* change  # of `hidden`, over one context
    float* moved  # the same, over the window
    Py_ssize_t width, length
    const i64* unit_offsets
    const i64* units
    const i32* tokens
    const i32* first  # each token's window is tokens[first:last]
    const i32* last
    const i32* noise
    float rate


cdef inline void step(
    Unshared output, Unshared change, const float* hidden, float size, Py_ssize_t width
) noexcept nogil:
    cdef Py_ssize_t i
    for i in range(width & -<Py_ssize_t>LANES):
        change[i] += output[i] * size
        output[i] += hidden[i] * size


cdef inline float sigmoid(float x) noexcept nogil:
    """Within 0.001, by arithmetic that every processor rounds alike."""
    cdef float power = <float>1 - min(max(x, <float>-8), <float>8) / <float>1024
    cdef int _
    for _ in range(10):
        power *= power
    return <float>1 / (<float>1 + power)


cdef inline void fetch(const float* row, Py_ssize_t width) noexcept nogil:
    cdef Py_ssize_t block
    for block in range(width // LANES):
        prefetch(row + block * LANES)


cdef inline void predict(Pass* p, i32 word, const i32* noise) noexcept nogil:
    cdef float* rows[NOISE + 1]
    cdef float sizes[NOISE + 1]
    cdef Py_ssize_t k
    for k in range(NOISE + 1):
        rows[k] = p.outputs + (noise[k - 1] if k else word) * p.width
        sizes[k] = dot(rows[k], p.hidden, p.width)
    for k in range(NOISE + 1):
        sizes[k] = p.rate * (<float>(k == 0) - sigmoid(sizes[k]))
    memset(p.change, 0, p.width * sizeof(float))
    for k in range(NOISE + 1):
        if k == 0 or rows[k] != rows[0]:
            step(rows[k], p.change, p.hidden, sizes[k], p.width)
    add_scaled(p.hidden, p.change, 1, p.width)
    add_scaled(p.moved, p.change, 1, p.width)


cdef void run(Pass* p) noexcept nogil:
    cdef Py_ssize_t t, context, slot, unit, start, end, coming, coming_end
    for t in range(p.length):
        start, end = p.unit_offsets[p.tokens[t]], p.unit_offsets[p.tokens[t] + 1]
        slot = p.tokens[min(t + AHEAD, p.length - 1)]
        coming, coming_end = p.unit_offsets[slot], p.unit_offsets[slot + 1]
        memset(p.hidden, 0, p.width * sizeof(float))
        memset(p.moved, 0, p.width * sizeof(float))
        for unit in range(start, end):
            add_scaled(p.hidden, p.inputs + p.units[unit] * p.width, <float>1 / (end - start), p.width)
        slot = t
        for context in range(p.first[t], p.last[t]):
            if context != t:
                for unit in range(coming, min(coming + 3, coming_end)):
                    fetch(p.inputs + p.units[unit] * p.width, p.width)
                coming += 3
                predict(p, p.tokens[context], p.noise + slot * NOISE)
                slot += 1
        for unit in range(start, end):
            add_scaled(p.inputs + p.units[unit] * p.width, p.moved, 1, p.width)


def learn(
    float[:, ::1] inputs,
    float[:, ::1] outputs,
    float[:, ::1] scratch,
    const i64[::1] unit_offsets,
    const i64[::1] units,
    const i32[::1] tokens,
    const i32[::1] first,
    const i32[::1] last,
    const i32[:, ::1] noise,
    float rate,
):
    """Rows are a multiple of ROW_MULTIPLE wide. `scratch` has three; `noise` one for each token and a window more."""
    cdef Pass p = Pass(
        &inputs[0, 0], &outputs[0, 0], &scratch[0, 0], &scratch[1, 0], &scratch[2, 0], inputs.shape[1],
        tokens.shape[0], &unit_offsets[0], &units[0], &tokens[0], &first[0], &last[0], &noise[0, 0], rate,
    )
    with nogil:
        vectorised(run, &p)
