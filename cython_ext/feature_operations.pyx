"""The operation sequence model in a phrase-based search (Durrani et al. 2013)."""

from libcpp.vector cimport vector

from smt._ext.decode_arena cimport Arena, take
from smt._ext.decode_feature cimport Feature
from smt._ext.decode_types cimport FROM_CALLER, Coverage, Hypothesis, Option, Sentence, Step
from smt._ext.feature_ngram cimport NgramFeature
from smt._ext.ngram_query cimport NgramModel, advance, token_of
from smt._ext.operation_ids cimport operation_id
from smt._ext.operation_sequence cimport JUMP_KINDS, Converter, Jump, jump_key, jump_over, passed_words
from smt._ext.widths cimport i32, u32, u64

cdef enum Column:
    PROBABILITY, WIDTH, GAPS, EARLY_WORDS, DELETIONS

cdef struct Note:
    i32 entry           # the word of the phrase that is translated first
    u32 lag             # the words of the phrase after the one that is translated last
    i32 early_words     # if no word before the phrase is untranslated
    float entry_guess   # what `prepare` expects for the jump to `entry` and the early words
    void* ngram_note
    Option operations   # the phrase as the n-gram feature sees it: only its `notes` last beyond `prepare`


cdef inline u64 translated_from(Coverage coverage, i32 word) noexcept nogil:
    """Bit b says whether word + b is translated."""
    cdef i32 behind = coverage.gap - word
    if behind <= 0:
        return coverage.ahead >> -behind if behind > -64 else 0
    return ~(~coverage.ahead << behind) if behind < 64 else ~(<u64>0)


cdef class OperationFeature(Feature):
    """An option's operations are fixed but for the jump that leads to it, so an n-gram feature scores them as words.

    A state is the n-gram state in its low `state_bits` bits, and above them the last option's lag.
    """

    cdef NgramFeature ngrams
    cdef const u64[::1] table
    cdef i32 source_factor, target_factor
    cdef i32 state_bits
    cdef i32 jump_tokens[JUMP_KINDS]
    cdef float jump_guesses[JUMP_KINDS]  # their scores without context
    cdef const Sentence* sentence
    cdef Converter converter
    cdef vector[i32] ids

    def __init__(
        self, i32 column, NgramModel model not None, const u64[::1] table not None, i32 source_factor, i32 target_factor
    ):
        super().__init__(column)
        if not 0 < table.shape[0] < 2**31:
            raise ValueError("the table of operations has an impossible size")
        self.ngrams, self.converter = NgramFeature(0, model, 0), Converter()
        self.table, self.source_factor, self.target_factor = table, source_factor, target_factor
        self.state_bits = int(model.index.state_count).bit_length()
        for kind in range(JUMP_KINDS):
            self.jump_tokens[kind] = token_of(&model.index, self.id_of(jump_key(kind)))
            self.jump_guesses[kind] = model.index.unigrams[self.jump_tokens[kind]].score
        self.keeps_state = self.reads_context = self.anticipates = True

    cdef inline i32 id_of(self, u64 key) noexcept nogil:
        return operation_id(&self.table[0], self.table.shape[0], key)

    cdef i32 begin(self, const Sentence* sentence) except -1 nogil:
        self.sentence = sentence
        self.ngrams.weights = self.weights
        return self.ngrams.begin(sentence)

    cdef int convert(self, const Option* option, i32 start, i32 end) except -1 nogil:
        """Fill `ids`. An option that the caller gave without links is one unit."""
        cdef i32 i
        self.converter.start(end - start, option.length)
        for i in range(option.link_count):
            self.converter.link(option.links[2 * i], option.links[2 * i + 1])
        if option.origin == FROM_CALLER and not option.link_count:
            for i in range(max(end - start, option.length)):
                self.converter.link(i, 0)
                self.converter.link(0, i)
        self.converter.convert(
            self.sentence.words + self.source_factor * self.sentence.length + start,
            option.words + self.target_factor * option.length,
        )
        self.ids.clear()
        for key in self.converter.keys:
            self.ids.push_back(self.id_of(key))
        return 0

    cdef float prepare(self, Option* option, i32 start, i32 end, Arena arena) except? -1 nogil:
        cdef Note* note = <Note*>take(arena, sizeof(Note))
        cdef float* values = option.values + self.column
        self.convert(option, start, end)
        values[<i32>WIDTH] = self.converter.width
        values[<i32>GAPS] = self.converter.gaps
        values[<i32>DELETIONS] = self.converter.deletions
        note.entry, note.early_words = self.converter.entry, self.converter.early_words
        note.lag = min(<u32>(end - start - self.converter.position), ~(<u32>0) >> self.state_bits)
        note.entry_guess = self.guess(jump_over(0, note.entry, 0), note.early_words)
        note.operations.length, note.operations.words = self.ids.size(), self.ids.data()
        note.operations.filled, note.operations.notes = 1, &note.ngram_note
        option.notes[self.slot] = note
        return note.entry_guess + self.ngrams.prepare(&note.operations, start, end, arena)

    cdef inline Jump entry_jump(self, const Step* step, const Note* note) noexcept nogil:
        cdef i32 position = step.previous.best.end - (<u32>step.previous.states[self.state_slot] >> self.state_bits)
        cdef i32 word = step.start + note.entry
        if word == position:
            return Jump(0, 0, 0)
        return jump_over(position, word, translated_from(step.previous.coverage, passed_words(position, word).first))

    cdef inline float weigh_counts(self, Jump jump, i32 early_words) noexcept nogil:
        return (
            self.weights[<i32>WIDTH] * jump.width
            + self.weights[<i32>GAPS] * jump.gaps
            + self.weights[<i32>EARLY_WORDS] * early_words
        )

    cdef inline float guess(self, Jump jump, i32 early_words) noexcept nogil:
        cdef float score = self.jump_guesses[jump.kind] if jump.width else 0
        return self.weights[<i32>PROBABILITY] * score + self.weigh_counts(jump, early_words)

    cdef float anticipate(self, const Step* step) except? -1 nogil:
        cdef const Note* note = <Note*>step.option.notes[self.slot]
        return self.guess(self.entry_jump(step, note), early_words_of(step, note)) - note.entry_guess

    cdef float extend(self, const Step* step, i32* state, float* values) except? -1 nogil:
        cdef const Note* note = <Note*>step.option.notes[self.slot]
        cdef Jump jump = self.entry_jump(step, note)
        cdef i32 early_words = early_words_of(step, note)
        cdef float jump_score = 0
        cdef Hypothesis landed
        landed.states[0] = step.previous.states[self.state_slot] & ((<u32>1 << self.state_bits) - 1)
        if jump.width:
            jump_score = advance(&self.ngrams.index, landed.states, self.jump_tokens[jump.kind])
        cdef Step inner = Step(&landed, &note.operations, step.start, step.end, step.coverage, step.completes)
        cdef float score = self.ngrams.extend(&inner, state, values)
        if not step.completes:
            state[0] |= note.lag << self.state_bits
        if values != NULL:
            values[<i32>PROBABILITY] += jump_score
            values[<i32>WIDTH] += jump.width
            values[<i32>GAPS] += jump.gaps
            values[<i32>EARLY_WORDS] += early_words
        return score + self.weights[<i32>PROBABILITY] * jump_score + self.weigh_counts(jump, early_words)


cdef inline i32 early_words_of(const Step* step, const Note* note) noexcept nogil:
    return step.end - step.start if step.start > step.previous.coverage.gap else note.early_words
