# Finds the occurrences of phrase pairs that start at one source token.

from libcpp.vector cimport vector

from smt._ext.phrase_corpus cimport AlignedCorpus, Sentence, Span
from smt._ext.phrase_tally cimport Occurrence
from smt._ext.widths cimport i32, i64, u64


cdef class Finder:
    cdef AlignedCorpus corpus
    cdef i32 max_length
    cdef bint oriented
    cdef i32 block_limit                   # as `orientation` takes it
    cdef vector[vector[Occurrence]] found  # by source length; whoever uses them clears them

    cdef void fetch_source(self, i64 token) noexcept nogil
    cdef void fetch_target(self, i64 token) noexcept nogil
    cdef int find(self, i64 token) except -1 nogil
    cdef int add_targets(self, i32 number, Span source, Span core, u64 shape, i32 anchor) except -1 nogil
    cdef bint keeps_marks(self, const Sentence* sentence, Span source, Span target) noexcept nogil
