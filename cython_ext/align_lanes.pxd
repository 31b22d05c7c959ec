# Loops that compilers turn into vector code, and a way to run a function with the widest vectors of the processor.
#
# Lengths are whole numbers of LANES and sums are taken lane by lane, so every instruction set gives the same bits.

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
    #else
    #define smt_vectorised(F, a) F(a)
    #endif
    """
    ctypedef float* Unshared "smt_unshared"  # no other argument points into the same memory
    void vectorised "smt_vectorised"(...) noexcept nogil  # vectorised(f, pointer) calls f(pointer)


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


cdef inline void multiply(Unshared values, const float* by, float scale, Py_ssize_t count) noexcept nogil:
    cdef Py_ssize_t i
    for i in range(whole_lanes(count)):
        values[i] *= by[i] * scale
