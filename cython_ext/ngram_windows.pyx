"""Cuts a text into windows, which can be counted apart from it."""

import numpy as np

from smt._ext.ngram_query cimport END_TOKEN, START_TOKEN
from smt._ext.widths cimport i32, i64


def windows_of(const i32[::1] tokens, const i64[::1] offsets, i32 order, const i32[::1] shard_of, i32 shard_count):
    """A row for each token and sentence end: that token, then those before it back to <s>, then -1.

    The rows are grouped by the shard of the token just before, and keep their order. Also gives the groups' offsets.
    """
    cdef i32[:, ::1] windows = np.empty((tokens.shape[0] + offsets.shape[0] - 1, order), np.int32)
    cdef i64[::1] starts = np.zeros(shard_count + 2, np.int64)
    cdef i64 sentence, at, back, row, first
    with nogil:
        starts[shard_of[<i32>START_TOKEN] + 2] = offsets.shape[0] - 1
        for at in range(tokens.shape[0]):
            starts[shard_of[tokens[at]] + 2] += 1
        for at in range(shard_count):
            starts[at + 2] += starts[at + 1]
        for sentence in range(offsets.shape[0] - 1):
            first = offsets[sentence]
            for at in range(first, offsets[sentence + 1] + 1):
                back = shard_of[tokens[at - 1] if at > first else <i32>START_TOKEN] + 1
                row = starts[back]
                starts[back] += 1
                windows[row, 0] = tokens[at] if at < offsets[sentence + 1] else END_TOKEN
                for back in range(1, order):
                    if at - back >= first:
                        windows[row, back] = tokens[at - back]
                    else:
                        windows[row, back] = START_TOKEN if at - back == first - 1 else -1
    return windows.base, starts.base[: shard_count + 1]
