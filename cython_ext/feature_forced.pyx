"""Forced decoding: a feature and a source of options that leave the search only the ways to one translation.

Both are given `goal()`, the current sentence's smt.decode.probes.Goal, and note in it how near the model came.
"""

from libc.math cimport INFINITY, NAN
from libc.string cimport memcmp

from smt._ext.decode_arena cimport take
from smt._ext.decode_chart cimport Chart, OptionSource
from smt._ext.decode_feature cimport Feature
from smt._ext.decode_types cimport NO_WORD, Option, OptionList, Sentence, Span, Step, is_covered
from smt._ext.widths cimport i32, u8, u64

cdef i32 ASTRAY = -1


cdef inline bint stands_at(const Option* option, const i32* words, i32 length, i32 place) noexcept nogil:
    if place + option.length > length:
        return False
    return option.length == 0 or memcmp(option.words, words + place, option.length * sizeof(i32)) == 0


cdef class Forced(Feature):
    """Its value is 0 for the goal and minus infinity otherwise. A state is the number of words written, or ASTRAY."""

    cdef object goal
    cdef const i32[::1] words, usable
    cdef const u64[::1] source_marks, marks
    cdef u8[::1] reached

    def __init__(self, i32 column, goal):
        super().__init__(column)
        self.goal = goal
        self.keeps_state = self.reads_context = self.anticipates = True

    cdef i32 begin(self, const Sentence* sentence) except -1 nogil:
        with gil:
            goal = self.goal()
            self.words, self.marks, self.source_marks = goal.words, goal.marks, goal.source_marks
            self.reached, self.usable = goal.reached, goal.usable
            if not self.words.shape[0] == self.marks.shape[0] == self.reached.shape[0] - 1 > 0:
                raise ValueError("a goal's arrays do not fit each other")
            if not self.source_marks.shape[0] == self.usable.shape[0] == sentence.length:
                raise ValueError("a goal does not fit its sentence")
        return 0

    cdef float anticipate(self, const Step* step) except? -1 nogil:
        # NaN passes no bound, so what went astray gets no edge, even in a stack that holds nothing better.
        return NAN if step.previous.states[self.state_slot] == ASTRAY else 0

    cdef float extend(self, const Step* step, i32* state, float* values) except? -1 nogil:
        cdef i32 place = step.previous.states[self.state_slot], length = self.words.shape[0]
        if place != ASTRAY and stands_at(step.option, &self.words[0], length, place) and self.fills_slots(step, place):
            state[0] = place + step.option.length
            self.reached[state[0]] = True
            if (state[0] == length if step.completes else self.can_return(step, state[0])):
                return 0
        state[0] = ASTRAY
        if values != NULL:
            values[0] = -INFINITY
        return -INFINITY

    cdef bint can_return(self, const Step* step, i32 place) noexcept nogil:
        """Whether each word that was jumped over still has an option from `place` on."""
        cdef i32 word
        for word in range(step.coverage.gap, step.start):
            if self.usable[word] <= place and not is_covered(step.coverage, word):
                return False
        return True

    cdef bint fills_slots(self, const Step* step, i32 place) noexcept nogil:
        """Whether each slot that the step writes takes its value from a source word that has the goal's."""
        cdef i32 link, source, target
        for link in range(step.option.link_count):
            source, target = step.start + step.option.links[2 * link], place + step.option.links[2 * link + 1]
            if source < step.end and target < self.marks.shape[0] and self.marks[target]:
                if self.source_marks[source] and self.source_marks[source] != self.marks[target]:
                    return False
        return True


cdef class FittingOptions(OptionSource):
    """Takes away the options that occur nowhere in the goal."""

    cdef object goal
    cdef const i32[::1] words
    cdef u8[::1] offered
    cdef i32[::1] usable

    def __init__(self, goal):
        self.goal = goal

    cdef int collect(self, const Sentence* sentence, Chart chart) except -1 nogil:
        cdef i32 start, word, place
        cdef size_t s
        with gil:
            goal = self.goal()
            self.words, self.offered, self.usable = goal.words, goal.offered, goal.usable
            if not self.words.shape[0] == self.offered.shape[0] > 0 or self.usable.shape[0] != sentence.length:
                raise ValueError("a goal does not fit its sentence")
        for start in range(sentence.length):
            for s in range(chart.spans[start].size()):
                self.sift(&chart.spans[start][s], chart)
        for word in range(sentence.length):
            if not chart.reserved[word] and chart.options_of(word, word + 1) == NULL:  # it will be copied or dropped
                if sentence.copies[word] == NO_WORD:
                    self.usable[word] = self.words.shape[0] + 1
                for place in range(self.words.shape[0]):
                    if self.words[place] == sentence.copies[word]:
                        self.offered[place], self.usable[word] = True, max(self.usable[word], place + 1)
        return 0

    cdef int sift(self, Span* span, Chart chart) except -1 nogil:
        """A span of which nothing fits keeps one option, since it may not be empty."""
        cdef Option** items = <Option**>take(chart.arena, span.options.count * sizeof(Option*))
        cdef i32 i, after, latest = 0, count = 0
        items[0] = span.options.items[0]
        for i in range(span.options.count):
            after = self.fit(span.options.items[i])
            if after:
                items[count], latest = span.options.items[i], max(latest, after)
                count += 1
        span.options = OptionList(items, max(count, 1))
        for i in range(span.start, span.end):
            self.usable[i] = max(self.usable[i], latest)
        return 0

    cdef i32 fit(self, const Option* option) noexcept nogil:
        """1 plus the last place in the goal at which the option stands, or 0."""
        cdef i32 place, word, found = 0
        for place in range(self.words.shape[0] + 1):
            if stands_at(option, &self.words[0], self.words.shape[0], place):
                found = place + 1
                for word in range(place, place + option.length):
                    self.offered[word] = True
        return found
