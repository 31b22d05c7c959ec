# A priority queue of numbers. A key holds a priority above a number, so one integer comparison orders two entries,
# and ties go to the lower number on every machine.

from libc.string cimport memcpy
from libcpp.vector cimport vector

from smt._ext.widths cimport i32, u32, u64

ctypedef vector[u64] Queue


cdef inline u64 queue_key(float priority, i32 number) noexcept nogil:
    cdef u32 bits
    memcpy(&bits, &priority, sizeof(u32))
    bits ^= <u32>(<i32>bits >> 31) | 0x80000000U
    return <u64>bits << 32 | ~<u32>number


cdef inline float top_priority(Queue& queue) noexcept nogil:
    cdef u32 bits = queue[0] >> 32
    cdef float priority
    bits ^= <u32>(<i32>~bits >> 31) | 0x80000000U
    memcpy(&priority, &bits, sizeof(u32))
    return priority


cdef inline void rise(u64* heap, size_t place, u64 key) noexcept nogil:
    while place and heap[(place - 1) // 2] < key:
        heap[place] = heap[(place - 1) // 2]
        place = (place - 1) // 2
    heap[place] = key


cdef inline int enqueue(Queue& queue, float priority, i32 number) except -1 nogil:
    queue.push_back(0)
    rise(queue.data(), queue.size() - 1, queue_key(priority, number))
    return 0


cdef inline i32 dequeue(Queue& queue) noexcept nogil:
    """Remove the number with the highest priority.

    The hole sinks to a leaf without a branch to mispredict, which the standard library's heap has at every level.
    """
    cdef u64* heap = queue.data()
    cdef i32 number = <i32>~<u32>heap[0]
    cdef size_t hole = 0, child = 1, last = queue.size() - 1
    while child < last:
        child += heap[child + 1] > heap[child]
        heap[hole] = heap[child]
        hole, child = child, 2 * child + 1
    if hole != last:
        rise(heap, hole, heap[last])
    queue.pop_back()
    return number
