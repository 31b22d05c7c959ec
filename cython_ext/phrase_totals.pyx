"""Adds up the uses of each target phrase."""

import numpy as np

from smt._ext.phrase_numbering cimport KeyNumbers
from smt._ext.phrase_pairs cimport Totals, Use
from smt._ext.widths cimport i64, prefetch, u8, u32

cdef enum:
    LOOKAHEAD = 16

assert sizeof(Use) == sizeof(Totals)


def target_totals(const u8[::1] use_bytes):
    """For each Use, as many bytes: the Totals of its target phrase."""
    cdef i64 n, count = use_bytes.shape[0] // sizeof(Use)
    if not count:
        return np.empty(0, np.uint8)
    cdef u8[::1] result = np.empty(use_bytes.shape[0], np.uint8), room = np.zeros(use_bytes.shape[0], np.uint8)
    cdef u32[::1] number_of = np.empty(count, np.uint32)
    cdef const Use* uses = <const Use*>&use_bytes[0]
    cdef Totals* totals = <Totals*>&room[0]
    cdef KeyNumbers numbers = KeyNumbers()
    with nogil:
        numbers.reset(count // 2)
        for n in range(count):
            if n + LOOKAHEAD < count:
                numbers.announce(uses[n + LOOKAHEAD].target)
            number_of[n] = numbers.number(uses[n].target)
        for n in range(count):
            if n + LOOKAHEAD < count:
                prefetch(totals + number_of[n + LOOKAHEAD])
            totals[number_of[n]].occurrences += uses[n].count
            totals[number_of[n]].pairs += 1
            totals[number_of[n]].sightings += uses[n].sightings
        for n in range(count):
            (<Totals*>&result[0])[n] = totals[number_of[n]]
    return result.base
