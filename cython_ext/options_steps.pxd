# The mapping steps that build a span's options factor by factor.

from libcpp.vector cimport vector

from smt._ext.decode_arena cimport Arena
from smt._ext.decode_feature cimport Scorer
from smt._ext.decode_table cimport Table
from smt._ext.decode_types cimport Option
from smt._ext.widths cimport i32, i64, u32

ctypedef Option* OptionPointer
ctypedef vector[OptionPointer] Drafts


cdef class MappingStep:
    cdef Table table
    cdef Scorer scorer
    cdef i32 column      # of the table's first score
    cdef size_t limit
    cdef u32 fills       # a bit for each target factor that it writes
    cdef Drafts own, spare

    # Replace `drafts` by what this step makes of each; new ones are taken from `arena`.
    cdef int apply(self, Drafts& drafts, Arena arena) except -1 nogil


cdef class Translation(MappingStep):
    cdef i64 node        # in the table's trie, for the span at hand; -1 if the table lacks it

    # Replace `drafts` by the table's best entries for the span.
    cdef int start(self, Drafts& drafts, Arena arena) except -1 nogil


# Keep the `limit` drafts with the best estimates; 0 keeps all.
cdef int keep_best(Drafts& drafts, size_t limit, Scorer scorer) except -1 nogil
