"""Features that call Python, and so hold the GIL while they do."""

from cython.operator cimport dereference
from libcpp.unordered_map cimport unordered_map

from smt._ext.decode_arena cimport Arena
from smt._ext.decode_feature cimport Feature
from smt._ext.decode_types cimport NO_WORD, Option, Sentence, Step
from smt._ext.widths cimport i32, u32, u64

cdef struct Transition:
    float score
    i32 state

cdef i32 START_STATE = 1
cdef i32 END_OF_SENTENCE = NO_WORD - 1
START, END = START_STATE, END_OF_SENTENCE


cdef class PhraseCallback(Feature):
    """`function(start, end, target ids by factor)` gives `size` values for each option that enters the search."""

    cdef object function
    cdef i32 size, target_factors

    def __init__(self, i32 column, i32 size, i32 target_factors, function):
        super().__init__(column)
        self.size, self.target_factors, self.function = size, target_factors, function

    cdef float prepare(self, Option* option, i32 start, i32 end, Arena arena) except? -1 nogil:
        with gil:
            self.call(option, start, end)
        return 0

    cdef int call(self, Option* option, i32 start, i32 end) except -1:
        cdef i32 i, factor
        words = [
            [option.words[factor * option.length + i] for i in range(option.length)]
            for factor in range(self.target_factors)
        ]
        values = self.function(start, end, words)
        for i in range(self.size):
            option.values[self.column + i] = values[i]
        return 0


cdef class LanguageModelCallback(Feature):
    """A language model that another library holds.

    `model.advance(state, word)` gives a score and the next state. State 0 is the empty history and START that of a
    sentence; the word END closes one. `model.reset()` forgets all other states, before each sentence.
    """

    cdef object model
    cdef i32 factor
    cdef unordered_map[u64, Transition] known

    def __init__(self, i32 column, model, i32 factor):
        super().__init__(column)
        self.model, self.factor = model, factor
        self.keeps_state = self.reads_context = True

    cdef i32 begin(self, const Sentence* sentence) except -1 nogil:
        self.known.clear()
        with gil:
            self.model.reset()
        return START_STATE

    cdef int ask(self, i32 state, i32 word, Transition* transition) except -1 with gil:
        transition.score, transition.state = self.model.advance(state, word)
        return 0

    cdef float advance(self, i32* state, i32 word) except? -1 nogil:
        cdef u64 key = <u64>state[0] << 32 | <u32>word
        cdef unordered_map[u64, Transition].iterator place = self.known.find(key)
        cdef Transition transition
        if place == self.known.end():
            self.ask(state[0], word, &transition)
            self.known[key] = transition
        else:
            transition = dereference(place).second
        state[0] = transition.state
        return transition.score

    cdef float score_words(self, const Option* option, i32* state) except? -1 nogil:
        cdef float score = 0
        cdef i32 i
        for i in range(option.length):
            score += self.advance(state, option.words[self.factor * option.length + i])
        return score

    cdef float appraise(self, Option* option) except? -1 nogil:
        cdef i32 state = 0
        return self.weights[0] * self.score_words(option, &state) if option.filled >> self.factor & 1 else 0

    cdef float extend(self, const Step* step, i32* state, float* values) except? -1 nogil:
        state[0] = step.previous.states[self.state_slot]
        cdef float score = self.score_words(step.option, state)
        if step.completes:
            score += self.advance(state, END_OF_SENTENCE)
        if values != NULL:
            values[0] += score
        return self.weights[0] * score
