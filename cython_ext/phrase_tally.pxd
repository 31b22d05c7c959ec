# Turns the occurrences of one source phrase into its distinct phrase pairs.

from libcpp.vector cimport vector

from smt._ext.phrase_corpus cimport AlignedCorpus
from smt._ext.phrase_numbering cimport KeyNumbers, RunPool
from smt._ext.widths cimport i32, i64, u8, u16, u32, u64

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

cdef struct Pair:
    u64 target            # a hash of the target phrase, until the scorer puts its number here
    i64 target_start      # within the corpus
    u32 count
    float source_lexical  # log lex(source | target)
    float target_lexical  # log lex(target | source)
    i32 link_set          # in the shard's pools
    i32 orientation_set
    u8 target_length

cdef struct Variant:
    const Occurrence* example
    i64 group
    u32 count

cdef struct Group:
    # The occurrences with one target phrase. The best inner links can differ by direction where counts tie.
    const Variant* for_source
    const Variant* for_target
    u32 count
    u32 orientations[8]   # backward, then forward


cdef class Tally:
    cdef AlignedCorpus corpus
    cdef bint by_source                     # whether a source phrase's pairs pool their orientations
    cdef readonly RunPool link_sets         # bytes: source and target position of each link
    cdef readonly RunPool orientation_sets  # a Group's `orientations`
    cdef KeyNumbers target_numbers, variant_numbers
    cdef vector[Variant] variants
    cdef vector[Group] groups
    cdef vector[u8] links
    cdef vector[u16] ours, theirs

    cdef int add_pairs(self, const vector[Occurrence]& occurrences, vector[Pair]& pairs) except -1 nogil
    cdef int group(self, const vector[Occurrence]& occurrences) except -1 nogil
    cdef int beats(self, const Variant* ours, const Variant* theirs, int side) except -1 nogil
    cdef int spell_links(self, const Occurrence* occurrence) except -1 nogil
    cdef int spell_partners(self, const Occurrence* occurrence, int side, vector[u16]& spelling) except -1 nogil
    cdef int add_pair(self, const Group* group, const u32* orientations, vector[Pair]& pairs) except -1 nogil
