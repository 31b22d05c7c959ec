# A priority queue of numbers. A key holds a priority above a number, so one integer comparison orders two entries,
# and ties go to the lower number on every machine.

from libc.string cimport memcpy
from libcpp.vector cimport vector

from smt._ext.widths cimport i32, u32, u64

cdef extern from "<algorithm>" namespace "std" nogil:
    void make_heap(u64* first, u64* last)
    void push_heap(u64* first, u64* last)
    void pop_heap(u64* first, u64* last)

ctypedef vector[u64] Queue


cdef inline u64 queue_key(float priority, i32 number) noexcept nogil:
    cdef u32 bits
    memcpy(&bits, &priority, sizeof(u32))
    bits ^= <u32>(<i32>bits >> 31) | 0x80000000U
    return <u64>bits << 32 | ~<u32>number


cdef inline void arrange(Queue& queue) noexcept nogil:
    """Make a queue of keys that were appended in any order."""
    make_heap(queue.data(), queue.data() + queue.size())


cdef inline int enqueue(Queue& queue, float priority, i32 number) except -1 nogil:
    queue.push_back(queue_key(priority, number))
    push_heap(queue.data(), queue.data() + queue.size())
    return 0


cdef inline i32 dequeue(Queue& queue) noexcept nogil:
    """Remove the number with the highest priority."""
    cdef i32 number = <i32>~<u32>queue[0]
    pop_heap(queue.data(), queue.data() + queue.size())
    queue.pop_back()
    return number
