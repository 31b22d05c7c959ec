from libcpp.vector cimport vector

from smt._ext.decode_feature cimport Feature
from smt._ext.decode_types cimport Option
from smt._ext.ngram_query cimport NgramIndex, NgramModel
from smt._ext.widths cimport i32, u32, u64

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
