"""The highest scores of each row, or column, of a matrix that arrives tile by tile.

Row i of `scores` and `ids` lists the best so far, highest first; of equal scores the earlier stays ahead.
"""

from smt._ext.lanes cimport LANES, first_64_above
from smt._ext.widths cimport i32, lowest_bit, u64


cdef inline float insert(float* scores, i32* ids, Py_ssize_t count, float score, i32 number) noexcept nogil:
    """Add a score that beats the last, and return the new last."""
    cdef Py_ssize_t place = count - 1
    while place and scores[place - 1] < score:
        scores[place], ids[place] = scores[place - 1], ids[place - 1]
        place -= 1
    scores[place], ids[place] = score, number
    return scores[count - 1]


cdef inline u64 above(const float* values, Py_ssize_t count, float least) noexcept nogil:
    """A bit for each of up to 64 values that is above `least`."""
    cdef u64 mask = first_64_above(values, count, least)
    cdef Py_ssize_t i
    for i in range(count - count % LANES, count):
        mask |= <u64>(values[i] > least) << i
    return mask


def keep_by_row(const float[:, ::1] tile, i32 first_column, float[:, ::1] scores, i32[:, ::1] ids):
    cdef Py_ssize_t count = scores.shape[1], width = tile.shape[1], row, chunk, column
    cdef float least
    cdef u64 mask
    with nogil:
        for row in range(tile.shape[0]):
            least = scores[row, count - 1]
            for chunk in range(0, width, 64):
                mask = above(&tile[row, chunk], min(64, width - chunk), least)
                while mask:
                    column = chunk + lowest_bit(mask)
                    mask &= mask - 1
                    if tile[row, column] > least:
                        least = insert(&scores[row, 0], &ids[row, 0], count, tile[row, column], first_column + column)


def keep_by_column(const float[:, ::1] tile, i32 first_row, float[:, ::1] scores, i32[:, ::1] ids):
    cdef Py_ssize_t count = scores.shape[1], width = tile.shape[1], row, chunk, column, size, i
    cdef float[::1] least = scores[:, count - 1].copy()
    cdef float margins[64]
    cdef u64 mask
    with nogil:
        for row in range(tile.shape[0]):
            for chunk in range(0, width, 64):
                size = min(64, width - chunk)
                for i in range(size):
                    margins[i] = tile[row, chunk + i] - least[chunk + i]
                mask = above(margins, size, 0)
                while mask:
                    column = chunk + lowest_bit(mask)
                    mask &= mask - 1
                    least[column] = insert(
                        &scores[column, 0], &ids[column, 0], count, tile[row, column], first_row + row
                    )
