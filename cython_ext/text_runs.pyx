"""Passes over ragged arrays that need no array of positions, which would be twice the size of a text's ids."""

import numpy as np

from smt._ext.widths cimport i32, i64, mix, u8, u32, u64

ctypedef fused Value:
    u8
    i32
    i64

ctypedef fused Row:
    i32
    i64


def take_runs(const Value[::1] values, const i64[::1] offsets, const Row[::1] rows, const i64[::1] groups):
    """The runs `rows` end to end, and where each group of them starts: group g is rows[groups[g]:groups[g + 1]]."""
    starts = np.zeros(groups.shape[0], np.int64)
    cdef i64[::1] ends = starts[1:]
    cdef i64 group, at, item, row, size = 0
    for group in range(ends.shape[0]):
        if not 0 <= groups[group] <= groups[group + 1] <= rows.shape[0]:
            raise IndexError("the offsets do not fit the rows")
        for at in range(groups[group], groups[group + 1]):
            row = rows[at]
            if not (0 <= row < offsets.shape[0] - 1 and 0 <= offsets[row] <= offsets[row + 1] <= values.shape[0]):
                raise IndexError("a run lies outside its array")
            size += offsets[row + 1] - offsets[row]
        ends[group] = size
    result = np.empty(size, np.asarray(values).dtype)
    cdef Value[::1] taken = result
    with nogil:
        size = 0
        for at in range(groups[0], groups[ends.shape[0]]):
            for item in range(offsets[rows[at]], offsets[rows[at] + 1]):
                taken[size] = values[item]
                size += 1
    return result, starts


def digests(const i32[::1] ids, const i64[::1] offsets):
    """A hash of each run."""
    result = np.empty(offsets.shape[0] - 1, np.uint64)
    cdef u64[::1] hashes = result
    cdef i64 row, at
    with nogil:
        for row in range(hashes.shape[0]):
            hashes[row] = 0x243F6A8885A308D3ULL
            for at in range(offsets[row], offsets[row + 1]):
                hashes[row] = mix(hashes[row], <u32>ids[at])
    return result
