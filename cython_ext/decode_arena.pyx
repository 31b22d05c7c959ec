"""The decoder's arena allocator."""

from libc.stdlib cimport free, malloc

cdef size_t BLOCK = 1 << 18


cdef void* allocate(size_t size) except NULL nogil:
    cdef void* memory = malloc(size)
    if memory == NULL:
        with gil:
            raise MemoryError()
    return memory


cdef class Arena:
    def __dealloc__(self):
        self.reset()
        for block in self.blocks:
            free(block)

    cdef void* take_elsewhere(self, size_t size) except NULL nogil:
        if size > BLOCK // 4:
            self.oversized.push_back(allocate(size))
            return self.oversized.back()
        if self.blocks_used == self.blocks.size():
            self.blocks.push_back(allocate(BLOCK))
        self.cursor = <char*>self.blocks[self.blocks_used] + size
        self.room = BLOCK - size
        self.blocks_used += 1
        return self.cursor - size

    cdef void reset(self) noexcept nogil:
        for block in self.oversized:
            free(block)
        self.oversized.clear()
        self.blocks_used = self.room = self.taken = 0
