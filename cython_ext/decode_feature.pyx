"""The feature interface, and the set of features."""

from libc.string cimport memcpy, memset

from smt._ext.decode_arena cimport take
from smt._ext.decode_types cimport FROM_TABLE, MAX_STATES, NO_WORD
from smt._ext.widths cimport u64

from smt.errors import SmtError


cdef class Feature:
    def __init__(self, i32 column):
        self.column = column

    cdef i32 begin(self, const Sentence* sentence) except -1 nogil:
        return 0

    cdef float appraise(self, Option* option) except? -1 nogil:
        return 0

    cdef float prepare(self, Option* option, i32 start, i32 end, Arena arena) except? -1 nogil:
        return self.appraise(option)

    cdef float anticipate(self, const Step* step) except? -1 nogil:
        return 0

    cdef float extend(self, const Step* step, i32* state, float* values) except? -1 nogil:
        return 0


cdef class Scorer:
    def __init__(self, features, weights, i32 target_factors):
        cdef Feature feature
        self.features = list(features)
        self.weights = weights
        self.target_factors = target_factors
        for feature in self.features:
            feature.slot = self.every.size()
            feature.weights = self.weights.data() + feature.column
            self.every.push_back(<PyObject*>feature)
            if feature.reads_context:
                self.contextual.push_back(<PyObject*>feature)
            if feature.anticipates:
                self.anticipating.push_back(<PyObject*>feature)
            if feature.keeps_state:
                feature.state_slot = self.state_count
                self.state_count += 1
        if self.state_count > MAX_STATES:
            raise SmtError(f"A system may have {MAX_STATES} language and reordering models at most. Remove some.")

    cdef int begin(self, const Sentence* sentence, Hypothesis* empty) except -1 nogil:
        cdef i32 state
        memset(empty, 0, sizeof(Hypothesis))
        for feature in self.every:
            state = (<Feature>feature).begin(sentence)
            if (<Feature>feature).keeps_state:
                empty.states[(<Feature>feature).state_slot] = state
        return 0

    cdef Option* new_option(self, i32 length, Arena arena) except NULL nogil:
        cdef Option* option = <Option*>take(arena, sizeof(Option))
        cdef i32 i
        memset(option, 0, sizeof(Option))
        option.length = length
        option.origin = FROM_TABLE
        option.values = <float*>take(arena, self.weights.size() * sizeof(float))
        memset(option.values, 0, self.weights.size() * sizeof(float))
        option.words = <i32*>take(arena, self.target_factors * length * sizeof(i32))
        for i in range(self.target_factors * length):
            option.words[i] = NO_WORD
        return option

    cdef Option* copy_option(self, const Option* option, Arena arena) except NULL nogil:
        cdef size_t value_bytes = self.weights.size() * sizeof(float)
        cdef size_t word_bytes = self.target_factors * option.length * sizeof(i32)
        cdef void* values = memcpy(take(arena, value_bytes), option.values, value_bytes)
        cdef void* words = memcpy(take(arena, word_bytes), option.words, word_bytes)
        # The option comes last, so that the notes taken next share its cache lines.
        cdef Option* copy = <Option*>memcpy(take(arena, sizeof(Option)), option, sizeof(Option))
        copy.values = <float*>values
        copy.words = <i32*>words
        return copy

    cdef float weigh(self, const float* values) noexcept nogil:
        cdef float total = 0
        cdef size_t column
        for column in range(self.weights.size()):
            total += self.weights[column] * values[column]
        return total

    cdef int appraise(self, Option* option) except -1 nogil:
        cdef float guess = 0
        for feature in self.every:
            guess += (<Feature>feature).appraise(option)
        option.estimate = self.weigh(option.values) + guess
        return 0

    cdef int prepare(self, Option* option, i32 start, i32 end, Arena arena) except -1 nogil:
        cdef float guess = 0
        option.filled = (<u64>1 << self.target_factors) - 1
        option.notes = <void**>take(arena, self.every.size() * sizeof(void*))
        for feature in self.every:
            guess += (<Feature>feature).prepare(option, start, end, arena)
        option.score = self.weigh(option.values)
        option.estimate = option.score + guess
        return 0

    cdef int explain(self, const Step* step, float* values) except -1 nogil:
        cdef i32 state
        cdef size_t column
        for column in range(self.weights.size()):
            values[column] += step.option.values[column]
        for feature in self.contextual:
            (<Feature>feature).extend(step, &state, values + (<Feature>feature).column)
        return 0
