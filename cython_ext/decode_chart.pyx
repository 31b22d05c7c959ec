"""A sentence's options by span, and its future costs."""

from libc.string cimport memcpy
from libcpp cimport bool
from libcpp.algorithm cimport stable_sort

from smt._ext.decode_arena cimport take

cdef float UNTRANSLATABLE = -1e30


cdef bool estimated_higher(Option* first, Option* second) noexcept nogil:
    return first.estimate > second.estimate


cdef void sort_options(Option** items, size_t count) noexcept nogil:
    if count > 1:
        stable_sort(items, items + count, estimated_higher)


cdef class OptionSource:
    cdef int collect(self, const Sentence* sentence, Chart chart) except -1 nogil:
        return 0


cdef class Chart:
    def __cinit__(self):
        self.arena = Arena()

    cdef int clear(self, i32 length) except -1 nogil:
        cdef i32 start
        self.arena.reset()
        self.length = length
        self.reserved.assign(length, False)
        if self.spans.size() < <size_t>length:
            self.spans.resize(length)
        for start in range(length):
            self.spans[start].clear()
        return 0

    cdef int add(self, i32 start, i32 end, OptionList options) except -1 nogil:
        cdef vector[Span]* spans = &self.spans[start]
        cdef size_t place = spans.size()
        cdef OptionList* present
        cdef Option** merged
        if options.count == 0:
            return 0
        while place and spans[0][place - 1].end >= end:
            place -= 1
        if place == spans.size() or spans[0][place].end != end:
            spans.insert(spans.begin() + place, Span(start, end, options, NULL))
            return 0
        present = &spans[0][place].options
        merged = <Option**>take(self.arena, (present.count + options.count) * sizeof(Option*))
        memcpy(merged, present.items, present.count * sizeof(Option*))
        memcpy(merged + present.count, options.items, options.count * sizeof(Option*))
        present[0] = OptionList(merged, present.count + options.count)
        sort_options(merged, present.count)
        return 0

    cdef int add_one(self, i32 start, i32 end, Option* option) except -1 nogil:
        cdef Option** items = <Option**>take(self.arena, sizeof(Option*))
        items[0] = option
        return self.add(start, end, OptionList(items, 1))

    cdef OptionList* options_of(self, i32 start, i32 end) noexcept nogil:
        cdef size_t place
        for place in range(self.spans[start].size()):
            if self.spans[start][place].end == end:
                return &self.spans[start][place].options
        return NULL

    cdef int estimate(self, i32 widest) except -1 nogil:
        """For each stretch, the best estimate of any way to cut it into spans."""
        cdef i32 start, size, width, row = widest + 1
        cdef float best
        cdef float* gaps
        self.widest = widest
        self.tail_estimates.assign(self.length + 1, UNTRANSLATABLE)
        self.gap_estimates.assign(<size_t>(self.length + 1) * row, UNTRANSLATABLE)
        self.tail_estimates[self.length] = 0
        for start in range(self.length, -1, -1):
            gaps = self.gap_estimates.data() + <size_t>start * row
            gaps[0] = 0
            if start == self.length:
                continue
            for span in self.spans[start]:
                best, size = span.options.items[0].estimate, span.end - start
                self.tail_estimates[start] = max(self.tail_estimates[start], best + self.tail_estimates[span.end])
                for width in range(size, row):
                    gaps[width] = max(gaps[width], best + gaps[size * row + width - size])
        return 0
