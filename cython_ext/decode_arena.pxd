# Memory that is handed out piece by piece and taken back all at once.

from libcpp.vector cimport vector


cdef class Arena:
    cdef vector[void*] blocks     # of the standard size; kept for reuse
    cdef vector[void*] oversized  # freed by `reset`
    cdef size_t blocks_used
    cdef char* cursor
    cdef size_t room              # bytes left at `cursor`
    cdef size_t taken             # bytes handed out since `reset`

    cdef void* take_elsewhere(self, size_t size) except NULL nogil
    cdef void reset(self) noexcept nogil


cdef inline void* take(Arena arena, size_t size) except NULL nogil:
    """`size` bytes, aligned for a pointer, that stay in place until the arena is reset."""
    size = (size + 7) & ~(<size_t>7)
    arena.taken += size
    if size >= arena.room:
        return arena.take_elsewhere(size)
    arena.room -= size
    arena.cursor += size
    return arena.cursor - size
