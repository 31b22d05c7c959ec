# Dense numbers, from 0 in order of first appearance, for integer keys and for runs of bytes.

from libcpp.vector cimport vector

from smt._ext.widths cimport i32, i64, u8, u64

cdef struct KeySlot:
    u64 key
    i64 successor  # the key's number plus one; 0 marks a free slot


cdef class KeyNumbers:
    cdef vector[KeySlot] slots  # a power of two of them, at most three quarters full
    cdef int shift              # takes a hash down to a slot
    cdef i64 count              # the next new key's number

    cdef int reset(self, i64 expected) except -1 nogil
    cdef KeySlot* slot(self, u64 key) noexcept nogil
    cdef i64 number(self, u64 key) except -1 nogil
    cdef void announce(self, u64 key) noexcept nogil
    cdef int grow(self) except -1 nogil


cdef class RunPool:
    # Run n is data[offsets[n]:offsets[n + 1]].
    cdef KeyNumbers numbers
    cdef vector[u8] data
    cdef vector[i64] offsets

    cdef i32 number(self, const void* run, i64 size) except -1 nogil


cdef u64 hash_bytes(const u8* run, i64 size) noexcept nogil
cdef object copied(const void* data, i64 size, object dtype)
