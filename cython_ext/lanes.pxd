# Loops that compilers turn into vector code, and a way to run a function with the widest vectors of the processor.
#
# Lengths are whole numbers of LANES and sums are taken lane by lane, so every instruction set gives the same bits.

from smt._ext.widths cimport u32, u64

cdef enum:
    LANES = 16

cdef extern from *:
    """
    typedef float* __restrict smt_unshared;
    #if defined(__GNUC__) && defined(__x86_64__)
    template <auto F, class A> __attribute__((target("avx512f"), flatten)) void smt_avx512(A* a) { F(a); }
    template <auto F, class A> __attribute__((target("avx2"), flatten)) void smt_avx2(A* a) { F(a); }
    #define smt_vectorised(F, a) (__builtin_cpu_supports("avx512f") ? smt_avx512<F>(a) \\
        : __builtin_cpu_supports("avx2") ? smt_avx2<F>(a) : F(a))
    #include <xmmintrin.h>
    #define smt_four_above(p, x) _mm_movemask_ps(_mm_cmpgt_ps(_mm_loadu_ps(p), _mm_set1_ps(x)))
    #else
    #define smt_vectorised(F, a) F(a)
    #define smt_four_above(p, x) (((p)[0] > x) | ((p)[1] > x) << 1 | ((p)[2] > x) << 2 | ((p)[3] > x) << 3)
    #endif
    """
    ctypedef float* Unshared "smt_unshared"  # no other argument points into the same memory
    void vectorised "smt_vectorised"(...) noexcept nogil  # vectorised(f, pointer) calls f(pointer)
    u32 four_above "smt_four_above"(const float* values, float least) noexcept nogil


cdef inline Py_ssize_t whole_lanes(Py_ssize_t count) noexcept nogil:
    return (count + LANES - 1) & -<Py_ssize_t>LANES


cdef inline float fold(float* lanes) noexcept nogil:
    cdef int k
    for k in range(8):
        lanes[k] += lanes[k + 8]
    for k in range(4):
        lanes[k] += lanes[k + 4]
    return (lanes[0] + lanes[2]) + (lanes[1] + lanes[3])


cdef inline float total(const float* values, Py_ssize_t count) noexcept nogil:
    cdef float lanes[LANES]
    cdef Py_ssize_t block, k
    for k in range(LANES):
        lanes[k] = 0
    for block in range(count // LANES):
        for k in range(LANES):
            lanes[k] += values[block * LANES + k]
    return fold(lanes)


cdef inline float dot(const float* left, const float* right, Py_ssize_t count) noexcept nogil:
    """For any count: what is left over from whole lanes goes into the first."""
    cdef float lanes[LANES]
    cdef Py_ssize_t block, k
    for k in range(LANES):
        lanes[k] = 0
    for block in range(count // LANES):
        for k in range(LANES):
            lanes[k] += left[block * LANES + k] * right[block * LANES + k]
    for k in range(count // LANES * LANES, count):
        lanes[0] += left[k] * right[k]
    return fold(lanes)


cdef inline void multiply(Unshared values, const float* by, float scale, Py_ssize_t count) noexcept nogil:
    cdef Py_ssize_t i
    for i in range(whole_lanes(count)):
        values[i] *= by[i] * scale


cdef inline void add_scaled(Unshared values, const float* change, float scale, Py_ssize_t count) noexcept nogil:
    """For any count, whole lanes or not."""
    cdef Py_ssize_t i
    for i in range(count):
        values[i] += scale * change[i]


cdef inline u64 first_64_above(const float* values, Py_ssize_t count, float least) noexcept nogil:
    """A bit for each of the first 64 values that is above `least`."""
    cdef u64 mask = 0, lanes
    cdef Py_ssize_t block, k
    for block in range(min(count, 64) // LANES):
        lanes = 0
        for k in range(0, LANES, 4):
            lanes |= four_above(values + block * LANES + k, least) << k
        mask |= lanes << (block * LANES)
    return mask
