# A hash table from 64-bit keys to numbers above 0.

from libcpp.vector cimport vector

from smt._ext.widths cimport i32, u64

cdef struct MapEntry:
    u64 key
    i32 number   # 0 if free

cdef struct NumberMap:
    vector[MapEntry] entries   # a power of two of them, once cleared
    size_t used


cdef inline MapEntry* place_in(NumberMap* table, u64 key) noexcept nogil:
    cdef size_t mask = table.entries.size() - 1
    cdef size_t place = ((key ^ key >> 29) * 0x9E3779B97F4A7C15ULL >> 32) & mask
    while table.entries[place].number and table.entries[place].key != key:
        place = (place + 1) & mask
    return &table.entries[place]


cdef inline int clear_map(NumberMap* table) except -1 nogil:
    table.entries.assign(1024, MapEntry(0, 0))
    table.used = 0
    return 0


cdef inline i32 number_of(NumberMap* table, u64 key) noexcept nogil:
    """0 for a key that it lacks."""
    return place_in(table, key).number


cdef inline int grow(NumberMap* table) except -1 nogil:
    cdef vector[MapEntry] old
    old.swap(table.entries)
    table.entries.assign(4 * old.size(), MapEntry(0, 0))
    for entry in old:
        if entry.number:
            place_in(table, entry.key)[0] = entry
    return 0


cdef inline i32 numbered(NumberMap* table, u64 key, i32 new) except -1 nogil:
    """The key's number, which is `new` if it had none."""
    cdef MapEntry* entry = place_in(table, key)
    if entry.number:
        return entry.number
    entry[0] = MapEntry(key, new)
    table.used += 1
    if 2 * table.used > table.entries.size():
        grow(table)
    return new
