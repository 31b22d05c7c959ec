"""A language model over one target factor."""

from smt._ext.decode_arena cimport Arena, take
from smt._ext.decode_types cimport Sentence, Step
from smt._ext.ngram_query cimport END_TOKEN, advance, token_of


cdef class NgramFeature(Feature):
    def __init__(self, i32 column, NgramModel model not None, i32 factor):
        super().__init__(column)
        self.model = model
        self.index = model.index
        self.factor = factor
        self.junctions.resize(1 << JUNCTION_BITS)
        self.keeps_state = self.reads_context = True

    cdef i32 begin(self, const Sentence* sentence) except -1 nogil:
        return self.index.start_state

    cdef float appraise(self, Option* option) except? -1 nogil:
        cdef const i32* words = option.words + self.factor * option.length
        cdef i32 i, state = 0
        cdef float score = 0
        if option.filled >> self.factor & 1:
            for i in range(option.length):
                score += advance(&self.index, &state, token_of(&self.index, words[i]))
        return self.weights[0] * score

    cdef float prepare(self, Option* option, i32 start, i32 end, Arena arena) except? -1 nogil:
        cdef const i32* words = option.words + self.factor * option.length
        cdef i32 i, token, count = min(option.length, max(self.index.order - 1, 1))
        cdef NgramNote* note = <NgramNote*>take(arena, sizeof(NgramNote) + count * sizeof(BoundaryWord))
        note.alone = note.final_state = 0
        note.count = count
        for i in range(option.length):
            token = token_of(&self.index, words[i])
            note.alone += advance(&self.index, &note.final_state, token)
            if i < count:
                note.words[i] = BoundaryWord(token, -note.alone)
        for i in range(count):
            note.words[i].rest += note.alone
        self.notes_made += 1
        note.serial = self.notes_made
        option.notes[self.slot] = note
        return self.weights[0] * (note.alone + relief(note))

    cdef float extend(self, const Step* step, i32* state, float* values) except? -1 nogil:
        cdef const NgramNote* note = <NgramNote*>step.option.notes[self.slot]
        cdef const Junction* junction = junction_of(self, note, step.previous.states[self.state_slot])
        cdef float score = junction.score
        cdef i32 current = junction.state
        if step.completes:
            score += advance(&self.index, &current, END_TOKEN)
        if values != NULL:
            values[0] += score
        state[0] = current
        return self.weights[0] * score

    cdef float context_gain(self, i32 state, const Option* option, i32 words) noexcept nogil:
        cdef const NgramNote* note = <NgramNote*>option.notes[self.slot]
        return self.weights[0] * (score_boundary(&self.index, note, min(words, note.count), &state) - note.alone)
