# The table that numbers operations: keys by linear probing, with 0 in the free slots. An operation's id is its slot.

from smt._ext.widths cimport i32, u64


cdef inline u64 slot_of(const u64* table, u64 size, u64 key) noexcept nogil:
    """The slot that holds `key`, or the free one that would. In a damaged table with neither, some other slot."""
    cdef u64 _probe, at = ((key >> 32) * size) >> 32
    for _probe in range(size):
        if table[at] == key or table[at] == 0:
            break
        at = at + 1 if at + 1 < size else 0
    return at


cdef inline i32 operation_id(const u64* table, u64 size, u64 key) noexcept nogil:
    """-1 if training never met the operation."""
    cdef u64 at = slot_of(table, size, key)
    return <i32>at if table[at] == key else -1
