"""Scores words with an smt.lm.network.Network.

The hidden layer is a sum of one vector for the source window and one for each earlier target word. Each of those is
worked out once, so a word costs a few additions and one dot product, and most words and phrases are remembered.
"""

from libc.math cimport fabsf
from libc.string cimport memcpy
from libcpp.vector cimport vector

from smt._ext.lanes cimport LANES, add_scaled, fold, vectorised
from smt._ext.decode_feature cimport Feature
from smt._ext.decode_types cimport Hypothesis, Option, Sentence, Step
from smt._ext.neural_links cimport affiliate
from smt._ext.widths cimport i32, mix, u32, u64

cdef enum:  # the first four are those of smt/lm/network.py
    HISTORY = 4
    ROW_BITS = 16
    RARE = 0
    BORDER = 1
    MEMO_BITS = 14
    MOST_KEPT = 1 << 23   # floats of target vectors that outlast a sentence

cdef float USUAL_SCORE = -1  # taken off each word's, so that options' estimates and the word penalty can ignore it

cdef struct Memo:
    u64 key
    float score
    i32 state

cdef struct Projection:
    # total += embedding . matrix
    float* total
    const float* embedding
    const float* matrix
    Py_ssize_t width, size

cdef struct Prediction:
    const float* parts[HISTORY + 1]
    const float* output
    Py_ssize_t size
    float score


cdef inline void project(Projection* p) noexcept nogil:
    cdef Py_ssize_t i
    for i in range(p.width):
        add_scaled(p.total, p.matrix + i * p.size, p.embedding[i], p.size)


cdef inline void predict(Prediction* p) noexcept nogil:
    cdef float lanes[LANES]
    cdef float unit
    cdef Py_ssize_t block, k, i
    for k in range(LANES):
        lanes[k] = 0
    for block in range(p.size // LANES):
        for k in range(LANES):
            i = block * LANES + k
            unit = p.parts[0][i] + p.parts[1][i] + p.parts[2][i] + p.parts[3][i] + p.parts[4][i]
            lanes[k] += (unit + fabsf(unit)) * p.output[i]
    p.score = fold(lanes) / 2


cdef inline i32 row_of(const i32[::1] rows, i32 word) noexcept nogil:
    return rows[word] if <u32>word < <u32>rows.shape[0] else RARE


cdef class NeuralFeature(Feature):
    """A history holds the last words' rows, the latest lowest. A state is its hash; the lattice has the words."""

    cdef const i32[::1] source_rows, target_rows
    cdef const float[:, ::1] source_embeddings, target_embeddings, output
    cdef const float[:, :, ::1] hidden
    cdef const float[::1] hidden_bias, output_bias
    cdef Py_ssize_t size, window
    cdef i32 length
    cdef u64 serial                  # of the sentence
    cdef vector[float] windows       # by source position
    cdef vector[float] projections   # of target words
    cdef vector[i32] projected       # by row and age: the number of its projection, or -1
    cdef vector[Memo] phrases, words
    cdef vector[i32] centres

    def __init__(self, i32 column, network):
        super().__init__(column)
        self.source_rows, self.target_rows = network.source_rows, network.target_rows
        self.source_embeddings, self.target_embeddings = network.source_embeddings, network.target_embeddings
        self.hidden, self.hidden_bias = network.hidden, network.hidden_bias
        self.output, self.output_bias = network.output, network.output_bias
        self.size, self.window = self.hidden.shape[2], self.hidden.shape[0] - HISTORY
        self.phrases.resize(1 << MEMO_BITS)
        self.words.resize(1 << MEMO_BITS)
        self.keeps_state = self.reads_context = True

    cdef void add_word(self, float* total, const float* embedding, Py_ssize_t place) noexcept nogil:
        cdef Projection p = Projection(total, embedding, &self.hidden[place, 0, 0], self.hidden.shape[1], self.size)
        vectorised(project, &p)

    cdef i32 begin(self, const Sentence* sentence) except -1 nogil:
        cdef Py_ssize_t centre, place, word
        cdef i32 row
        self.serial, self.length = mix(self.serial, 1), sentence.length
        if self.projected.empty() or self.projections.size() > MOST_KEPT:
            self.projected.assign(self.output.shape[0] * HISTORY, -1)
            self.projections.clear()
        self.windows.resize(sentence.length * self.size)
        for centre in range(sentence.length):
            memcpy(&self.windows[centre * self.size], &self.hidden_bias[0], self.size * sizeof(float))
            for place in range(self.window):
                word = centre + place - self.window // 2
                row = row_of(self.source_rows, sentence.words[word]) if 0 <= word < sentence.length else BORDER
                self.add_word(&self.windows[centre * self.size], &self.source_embeddings[row, 0], place)
        return 0

    cdef Py_ssize_t projection(self, i32 row, i32 age) except -1 nogil:
        """Where in `projections` a word's part of the hidden layer lies."""
        cdef i32* number = &self.projected[row * HISTORY + age]
        if number[0] < 0:
            number[0] = self.projections.size() // self.size
            self.projections.resize(self.projections.size() + self.size)
            self.add_word(
                &self.projections[number[0] * self.size], &self.target_embeddings[row, 0],
                self.hidden.shape[0] - 1 - age,
            )
        return number[0] * self.size

    cdef float score_word(self, u64 history, i32 centre, i32 row) except? -1 nogil:
        cdef u64 key = mix(mix(self.serial, history), <u64>centre << 32 | row)
        cdef Memo* memo = &self.words[key >> (64 - MEMO_BITS)]
        cdef Py_ssize_t places[HISTORY]
        cdef Prediction p
        cdef i32 age
        if memo.key != key:
            for age in range(HISTORY):
                places[age] = self.projection(history >> (ROW_BITS * age) & ((1 << ROW_BITS) - 1), age)
            for age in range(HISTORY):
                p.parts[age] = &self.projections[places[age]]
            p.parts[<i32>HISTORY], p.output, p.size = &self.windows[centre * self.size], &self.output[row, 0], self.size
            vectorised(predict, &p)
            memo.key, memo.score = key, p.score + self.output_bias[row]
        return memo.score

    cdef u64 history_of(self, const Hypothesis* hypothesis) noexcept nogil:
        cdef const Option* option
        cdef u64 history = 0
        cdef i32 i, age = 0
        while age < HISTORY:
            if hypothesis.best.previous == NULL:
                history |= <u64>BORDER << (ROW_BITS * age)
                age += 1
                continue
            option = hypothesis.best.option
            for i in range(min(option.length, HISTORY - age)):
                history |= <u64>row_of(self.target_rows, option.words[option.length - 1 - i]) << (ROW_BITS * age)
                age += 1
            hypothesis = hypothesis.best.previous
        return history

    cdef int score_phrase(self, const Step* step, Memo* memo) except -1 nogil:
        cdef const Option* option = step.option
        cdef u64 history = self.history_of(step.previous)
        cdef i32 i, row
        self.centres.resize(2 * option.length)
        affiliate(option.links, option.link_count, option.length, self.centres.data())
        memo.score = -USUAL_SCORE * option.length
        for i in range(option.length):
            row = row_of(self.target_rows, option.words[i])
            memo.score += self.score_word(history, min(step.start + self.centres[i], self.length - 1), row)
            history = history << ROW_BITS | row
        memo.state = mix(0, history) >> 33 | 1  # the empty hypothesis has 0
        return 0

    cdef float extend(self, const Step* step, i32* state, float* values) except? -1 nogil:
        cdef u64 key = <u64>step.start << 32 | <u32>step.previous.states[self.state_slot]
        key = mix(mix(self.serial, <u64>step.option), key)
        cdef Memo* memo = &self.phrases[key >> (64 - MEMO_BITS)]
        if memo.key != key:
            self.score_phrase(step, memo)
            memo.key = key
        state[0] = 0 if step.completes else memo.state
        if values != NULL:
            values[0] += memo.score
        return self.weights[0] * memo.score
