from libcpp.vector cimport vector

from smt._ext.decode_feature cimport Feature
from smt._ext.decode_types cimport Option
from smt._ext.ngram_query cimport NgramIndex, NgramModel, advance, fetch_successor, shorter_state
from smt._ext.widths cimport i32, u32, u64

cdef enum:
    JUNCTION_BITS = 13

cdef struct BoundaryWord:
    i32 token
    float rest           # the score of the words after it, given the phrase alone

cdef struct NgramNote:
    # An option's words, as far as the words before the option can change their scores.
    float alone          # the score of all its words, given the phrase alone
    u32 serial           # tells it from every other note whose junctions are remembered
    i32 final_state
    i32 count
    BoundaryWord words[1]  # `count` of them

cdef struct Junction:
    # What an option scores after a state, and the state that follows.
    u64 key              # the note's serial above the earlier state; 0 if free
    float score
    i32 state


cdef class NgramFeature(Feature):
    cdef NgramModel model
    cdef NgramIndex index
    cdef i32 factor
    cdef vector[Junction] junctions  # the latest ones, by hash: hypotheses of many coverages meet the same
    cdef u32 notes_made

    # How much the option's first `words` words gain, weighted, from following `state` instead of nothing.
    cdef float context_gain(self, i32 state, const Option* option, i32 words) noexcept nogil


cdef inline float relief(const NgramNote* note) noexcept nogil:
    """A word usually fits its context better than its unigram score says, so an estimate forgives a fifth of that."""
    return <float>-0.2 * (note.alone - note.words[0].rest) if note.count else 0


cdef inline float score_boundary(const NgramIndex* index, const NgramNote* note, i32 words, i32* state) noexcept nogil:
    """The score of a whole option whose first `words` words follow `state`, and whose others see the option alone.

    Once the state lies inside the option, the rest is known from the note, so most options cost one query.
    """
    cdef float score = 0
    cdef i32 i
    for i in range(words):
        score += advance(index, state, note.words[i].token)
        if state[0] < index.longer_than[i + 1]:
            state[0] = note.final_state
            return score + note.words[i].rest
    return score + note.words[words - 1].rest if words else note.alone


cdef inline u64 junction_key(const NgramNote* note, i32 state) noexcept nogil:
    return <u64>note.serial << 32 | <u32>state


cdef inline Junction* junction_place(NgramFeature feature, u64 key) noexcept nogil:
    return &feature.junctions[(key * 0x9E3779B97F4A7C15ULL) >> (64 - JUNCTION_BITS)]


cdef inline void fetch_junction(NgramFeature feature, const NgramNote* note, i32 state) noexcept nogil:
    """Start to load what `junction_of` reads first."""
    if junction_place(feature, junction_key(note, state)).key != junction_key(note, state):
        while state and note.count:
            fetch_successor(&feature.index, state, note.words[0].token)
            state = shorter_state(&feature.index, state)


cdef inline const Junction* junction_of(NgramFeature feature, const NgramNote* note, i32 state) noexcept nogil:
    cdef u64 key = junction_key(note, state)
    cdef Junction* junction = junction_place(feature, key)
    if junction.key != key:
        junction.score = score_boundary(&feature.index, note, note.count, &state)
        junction.key, junction.state = key, state
    return junction
