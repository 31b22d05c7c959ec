# Finds the occurrences of phrase pairs that start at one source token.

from libcpp.vector cimport vector

from smt._ext.phrase_corpus cimport AlignedCorpus, Sentence, Span
from smt._ext.widths cimport i32, i64, u8, u64

cdef struct Occurrence:
    u64 target            # a hash of the target phrase
    u64 variant           # a hash of the target phrase and the inner links
    i32 sentence
    i32 source_start      # within the sentence
    i32 target_start
    u8 source_length
    u8 target_length
    u8 backward           # orientations
    u8 forward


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
