# How an occurrence of a phrase pair lies against the target words before and after it.

from smt._ext.phrase_corpus cimport Sentence, Span
from smt._ext.widths cimport i32

cdef enum:
    MONOTONE = 0
    SWAP = 1
    JUMP_LEFT = 2
    JUMP_RIGHT = 3
    ORIENTATIONS = 4

cdef enum:
    BACKWARD = -1
    FORWARD = 1

# `neighbour` is the target position next to the pair in `direction`, and may lie just outside the sentence.
# `limit` is 0 to compare with single links, or else the length of the longest block to compare with.
cdef int orientation(const Sentence* sentence, Span source, i32 neighbour, int direction, i32 limit) noexcept nogil
