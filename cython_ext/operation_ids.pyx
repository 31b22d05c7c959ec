"""Numbers operations."""

import numpy as np

from smt._ext.widths cimport i64


def build_table(const u64[::1] distinct_keys):
    table = np.zeros(2 * distinct_keys.shape[0] + 1, np.uint64)
    cdef u64[::1] slots = table
    cdef i64 n
    with nogil:
        for n in range(distinct_keys.shape[0]):
            slots[slot_of(&slots[0], slots.shape[0], distinct_keys[n])] = distinct_keys[n]
    return table


def look_up(const u64[::1] table, const u64[::1] keys):
    ids = np.empty(keys.shape[0], np.int32)
    cdef i32[::1] found = ids
    cdef i64 n
    with nogil:
        for n in range(keys.shape[0]):
            found[n] = operation_id(&table[0], table.shape[0], keys[n])
    return ids
