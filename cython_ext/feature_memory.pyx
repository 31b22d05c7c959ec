"""Counts the n-grams of a translation that the translations of near matches have too."""

from libcpp.vector cimport vector

from smt._ext.decode_feature cimport Feature
from smt._ext.number_map cimport NumberMap, clear_map, number_of, numbered
from smt._ext.decode_types cimport Sentence, Step
from smt._ext.widths cimport i32, u32, u64

cdef enum:
    ORDERS = 4

cdef struct Ngram:
    i32 order        # n-gram 0 is the empty one
    i32 suffix       # the n-gram without its first word
    i32 last_hint    # the latest that held it
    float worth      # share times similarity squared, over the hints that hold it
    float score      # weighted, with that of its suffixes


cdef class MemoryNgrams(Feature):
    """One value per order, then the words written, by the worth of an n-gram that every match holds.

    Shared n-grams reward length too; the last value takes that back, or lines without a match would come out short.
    `hints()` gives the current sentence's smt.decode.Hint list. A state is an n-gram.
    """

    cdef object hints
    cdef float trust
    cdef vector[Ngram] ngrams
    cdef NumberMap longer   # an n-gram above a word: the n-gram that they make

    def __init__(self, i32 column, hints):
        super().__init__(column)
        self.hints = hints
        self.keeps_state = self.reads_context = True

    cdef i32 begin(self, const Sentence* sentence) except -1 nogil:
        cdef size_t i
        cdef Ngram* ngram
        clear_map(&self.longer)
        self.ngrams.assign(1, Ngram(0, 0, -1, 0, 0))
        self.trust = 0
        with gil:
            for number, hint in enumerate(self.hints()):
                self.trust += hint.share * hint.similarity ** 2
                self.learn(hint.words[0], number, hint.share * hint.similarity ** 2)
        for i in range(1, self.ngrams.size()):
            ngram = &self.ngrams[i]
            ngram.score = self.weights[ngram.order - 1] * ngram.worth + self.ngrams[ngram.suffix].score
        return 0

    cdef int learn(self, const i32[::1] words, i32 hint, float worth) except -1:
        """A suffix is always numbered before the n-grams that end in it."""
        cdef i32 ending[ORDERS + 1]   # by order, the n-grams that end at the word before
        cdef i32 i, order, history, suffix, number
        ending[:] = [0, 0, 0, 0, 0]
        for i in range(words.shape[0]):
            history = suffix = 0
            for order in range(1, min(i + 1, ORDERS) + 1):
                number = numbered(&self.longer, <u64>history << 32 | <u32>words[i], self.ngrams.size())
                if <size_t>number == self.ngrams.size():
                    self.ngrams.push_back(Ngram(order, suffix, -1, 0, 0))
                if self.ngrams[number].last_hint != hint:
                    self.ngrams[number].last_hint = hint
                    self.ngrams[number].worth += worth
                history, ending[order] = ending[order], number
                suffix = number
        return 0

    cdef inline i32 after(self, i32 state, i32 word) noexcept nogil:
        """The longest known n-gram that ends in `word`."""
        cdef i32 number
        while True:
            number = number_of(&self.longer, <u64>state << 32 | <u32>word)
            if number or state == 0:
                return number
            state = self.ngrams[state].suffix

    cdef float extend(self, const Step* step, i32* state, float* values) except? -1 nogil:
        cdef i32 i, suffix, current = step.previous.states[self.state_slot]
        cdef float score = self.weights[ORDERS] * self.trust * step.option.length
        if values != NULL:
            values[ORDERS] += self.trust * step.option.length
        for i in range(step.option.length if self.ngrams.size() > 1 else 0):
            current = suffix = self.after(current, step.option.words[i])
            score += self.ngrams[current].score
            while values != NULL and suffix:
                values[self.ngrams[suffix].order - 1] += self.ngrams[suffix].worth
                suffix = self.ngrams[suffix].suffix
            if self.ngrams[current].order == ORDERS:
                current = self.ngrams[current].suffix
        state[0] = current
        return score
