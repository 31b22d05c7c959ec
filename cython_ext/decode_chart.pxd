# The options of one sentence by span, the sources that supply them, and the future costs that follow from them.

from libcpp.vector cimport vector

from smt._ext.decode_arena cimport Arena
from smt._ext.decode_types cimport Coverage, Option, OptionList, Sentence, Span
from smt._ext.widths cimport i32, lowest_bit, u64


cdef class Chart:
    cdef Arena arena                  # lasts for the sentence
    cdef vector[vector[Span]] spans   # by start, then by end
    cdef vector[i32] reserved         # by word: whether a source has claimed it for itself
    cdef i32 length
    cdef i32 widest                   # the longest gap that a hypothesis can leave
    cdef vector[float] gap_estimates  # words [s, s + n) at s * (widest + 1) + n
    cdef vector[float] tail_estimates  # by start: the words from there to the end

    cdef int clear(self, i32 length) except -1 nogil
    # Offer options for a span, beside any that it has. They must last for the sentence.
    cdef int add(self, i32 start, i32 end, OptionList options) except -1 nogil
    cdef int add_one(self, i32 start, i32 end, Option* option) except -1 nogil
    # The options that a span has so far, or NULL.
    cdef OptionList* options_of(self, i32 start, i32 end) noexcept nogil
    cdef int estimate(self, i32 widest) except -1 nogil


cdef class OptionSource:
    # One instance serves one thread. Sources run in order, and offer nothing for words reserved by an earlier one.
    cdef int collect(self, const Sentence* sentence, Chart chart) except -1 nogil


cdef void sort_options(Option** items, size_t count) noexcept nogil


cdef inline float future_of(Chart chart, Coverage coverage) noexcept nogil:
    """The estimate for the words that `coverage` leaves."""
    cdef u64 ahead = coverage.ahead
    cdef i32 run, word = coverage.gap
    cdef float total = 0
    while ahead:
        run = lowest_bit(ahead)
        total += chart.gap_estimates[word * (chart.widest + 1) + run]
        ahead >>= run
        word += run
        run = lowest_bit(~ahead)
        ahead >>= run
        word += run
    return total + chart.tail_estimates[word]
