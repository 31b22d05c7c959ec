from smt._ext.decode_feature cimport Feature
from smt._ext.decode_types cimport Option
from smt._ext.ngram_query cimport NgramIndex, NgramModel
from smt._ext.widths cimport i32

cdef struct BoundaryWord:
    i32 token
    float rest           # the score of the words after it, given the phrase alone

cdef struct NgramNote:
    # An option's words, as far as the words before the option can change their scores.
    float alone          # the score of all its words, given the phrase alone
    i32 final_state
    i32 count
    BoundaryWord words[1]  # `count` of them


cdef class NgramFeature(Feature):
    cdef NgramModel model
    cdef NgramIndex index
    cdef i32 factor

    # How much the option's first `words` words gain, weighted, from following `state` instead of nothing.
    cdef float context_gain(self, i32 state, const Option* option, i32 words) noexcept nogil
