# The integer widths and compiler helpers that every kernel shares.
# Word ids are i32; offsets and counts are i64.

from libc.stdint cimport int32_t, int64_t, uint8_t, uint16_t, uint32_t, uint64_t

ctypedef int32_t i32
ctypedef int64_t i64
ctypedef uint8_t u8
ctypedef uint16_t u16
ctypedef uint32_t u32
ctypedef uint64_t u64

cdef extern from *:
    """
    #ifdef _MSC_VER
    #include <intrin.h>
    #define smt_prefetch(p) ((void)(p))
    static inline int smt_lowest_bit(unsigned __int64 x) { unsigned long i; _BitScanForward64(&i, x); return i; }
    #else
    #define smt_prefetch(p) __builtin_prefetch(p)
    #define smt_lowest_bit(x) __builtin_ctzll(x)
    #endif
    """
    void prefetch "smt_prefetch"(const void* address) noexcept nogil
    int lowest_bit "smt_lowest_bit"(u64 bits) noexcept nogil  # bits must not be 0


cdef inline u64 mix(u64 seed, u64 value) noexcept nogil:
    """Fold `value` into the hash `seed`."""
    cdef u64 h = (seed ^ value) * 0x9E3779B97F4A7C15ULL
    return h ^ (h >> 32)
