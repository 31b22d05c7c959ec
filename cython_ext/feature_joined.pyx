"""A language model over whole words, in a search that writes them as clitics and hosts (Salameh et al. 2014).

A word is scored as soon as it has its host. If an enclitic then follows, that score is taken back and the longer word
is scored instead.
"""

from libcpp.vector cimport vector

from smt._ext.decode_arena cimport Arena, take
from smt._ext.decode_feature cimport Feature
from smt._ext.number_map cimport NumberMap, clear_map, numbered
from smt._ext.decode_table cimport Entries, Table
from smt._ext.decode_types cimport Option, Sentence, Step
from smt._ext.ngram_query cimport END_TOKEN, UNKNOWN_TOKEN, NgramIndex, NgramModel, advance, token_of
from smt._ext.widths cimport i32, u8, u32, u64

cdef enum:  # the roles of smt/text/clitics.py
    HOST, PROCLITIC, ENCLITIC

cdef struct Word:
    i32 node         # where its pieces lead in the table of words; -1 if no known word begins so
    i32 token
    bint has_host

cdef struct Cursor:
    # The last word, which may yet grow, with what it has been charged.
    Word word
    i32 before       # the model's states around it
    i32 after
    float score
    float unknown

cdef struct Tally:
    float score
    float unknown

cdef struct Note:
    i32 first_pieces  # how many of the option's pieces its first word has
    i32 count
    Word words[1]     # `count` of them


cdef class JoinedNgrams(Feature):
    """Its values are the words' log probability and the number of those that the model lacks."""

    cdef NgramModel model
    cdef NgramIndex index
    cdef Table words
    cdef const u8[::1] roles
    cdef vector[Cursor] cursors   # by state
    cdef NumberMap states

    def __init__(self, i32 column, NgramModel model not None, Table words not None, const u8[::1] roles not None):
        super().__init__(column)
        self.model, self.index, self.words, self.roles = model, model.index, words, roles
        self.keeps_state = self.reads_context = True

    cdef i32 begin(self, const Sentence* sentence) except -1 nogil:
        cdef i32 start = self.index.start_state
        clear_map(&self.states)
        self.cursors.assign(1, Cursor(Word(-1, UNKNOWN_TOKEN, True), start, start, 0, 0))
        return 0

    cdef inline i32 role(self, i32 piece) noexcept nogil:
        return self.roles[piece] if <u32>piece < <u32>self.roles.shape[0] else HOST

    cdef Word grown(self, Word word, const i32* piece) noexcept nogil:
        cdef Entries entries
        cdef const i32* whole = NULL
        if word.node >= 0:
            word.node = self.words.child(word.node, piece, 0)
        entries = self.words.entries(word.node)
        if entries.first < entries.end:
            whole = self.words.target(entries.first, 0)
        word.token = token_of(&self.index, whole[0]) if whole != NULL else UNKNOWN_TOKEN
        word.has_host = self.role(piece[0]) != PROCLITIC
        return word

    cdef inline void rewrite(self, Cursor* cursor, Word word, Tally* tally) noexcept nogil:
        """Put `word` in place of the cursor's."""
        tally.score -= cursor.score
        tally.unknown -= cursor.unknown
        cursor.word, cursor.after = word, cursor.before
        cursor.score = advance(&self.index, &cursor.after, word.token) if word.has_host else 0
        cursor.unknown = word.has_host and word.token == UNKNOWN_TOKEN
        tally.score += cursor.score
        tally.unknown += cursor.unknown

    cdef inline void append(self, Cursor* cursor, Word word, Tally* tally) noexcept nogil:
        cursor.before = cursor.after
        cursor.score = cursor.unknown = 0
        self.rewrite(cursor, word, tally)

    cdef float prepare(self, Option* option, i32 start, i32 end, Arena arena) except? -1 nogil:
        cdef Note* note = <Note*>take(arena, sizeof(Note) + option.length * sizeof(Word))
        cdef Cursor cursor = Cursor(Word(-1, UNKNOWN_TOKEN, True), 0, 0, 0, 0)
        cdef Tally tally = Tally(0, 0)
        cdef i32 i
        note.count = note.first_pieces = 0
        for i in range(option.length):
            if i == 0 or (note.words[note.count - 1].has_host and self.role(option.words[i]) != ENCLITIC):
                note.words[note.count] = Word(0, UNKNOWN_TOKEN, False)
                note.count += 1
            note.words[note.count - 1] = self.grown(note.words[note.count - 1], option.words + i)
            note.first_pieces += note.count == 1
        # A leading enclitic is no word of its own, and what it will do to the last one cannot be known yet.
        for i in range(note.count and self.role(option.words[0]) == ENCLITIC, note.count):
            self.append(&cursor, note.words[i], &tally)
        option.notes[self.slot] = note
        return self.weights[0] * tally.score + self.weights[1] * tally.unknown

    cdef float extend(self, const Step* step, i32* state, float* values) except? -1 nogil:
        cdef const Note* note = <Note*>step.option.notes[self.slot]
        cdef i32 i, first = 0, previous = step.previous.states[self.state_slot]
        cdef Cursor cursor = self.cursors[previous]
        cdef Tally tally = Tally(0, 0)
        cdef Word word = cursor.word
        if note.count and (not word.has_host or (previous and self.role(step.option.words[0]) == ENCLITIC)):
            for i in range(note.first_pieces):
                word = self.grown(word, step.option.words + i)
            self.rewrite(&cursor, word, &tally)
            first = 1
        for i in range(first, note.count):
            self.append(&cursor, note.words[i], &tally)
        if step.completes:
            if not cursor.word.has_host:
                self.rewrite(&cursor, Word(-1, UNKNOWN_TOKEN, True), &tally)
            tally.score += advance(&self.index, &cursor.after, END_TOKEN)
        state[0] = 0 if step.completes else self.state_of(&cursor) if note.count else previous
        if values != NULL:
            values[0] += tally.score
            values[1] += tally.unknown
        return self.weights[0] * tally.score + self.weights[1] * tally.unknown

    cdef i32 state_of(self, const Cursor* cursor) except -1 nogil:
        cdef u64 key = <u64>cursor.before << 33 | <u64><u32>cursor.word.node << 1 | cursor.word.has_host
        cdef i32 state = numbered(&self.states, key, self.cursors.size())
        if <size_t>state == self.cursors.size():
            self.cursors.push_back(cursor[0])
        return state
