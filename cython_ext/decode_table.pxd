# Look-ups in a PhraseTable (smt/phrases/table.py describes the arrays). They come from disk, so an index read from
# them is checked before use: a damaged table finds nothing rather than crash.

from libcpp.vector cimport vector

from smt._ext.widths cimport i32, i64, u8

cdef struct Positions:
    const void* data     # unsigned numbers
    i64 size
    i32 width            # of each, in bytes: 2, 4 or 8

cdef struct Entries:
    i64 first
    i64 end


cdef class Table:
    cdef vector[i32] inputs      # the factors that it is keyed by
    cdef vector[i32] outputs     # the target factors that its entries hold
    cdef const i32[:, ::1] source_keys, target_words
    cdef const i32[::1] node_key
    cdef Positions node_children, node_entries, target_start, link_set, link_offsets, orientation_set
    cdef object owner            # of the Positions' memory
    cdef const u8[::1] target_length
    cdef const u8[:, ::1] links
    cdef i32 score_count
    cdef const float[:, ::1] scores, levels, orientations
    cdef const u8[:, ::1] codes  # in place of `scores`, if there are `levels`

    # The node that a word leads to from `node` (0 is the root), or -1. Factor f of the word is word[f * stride].
    cdef i64 child(self, i64 node, const i32* word, i32 stride) noexcept nogil
    cdef Entries entries(self, i64 node) noexcept nogil
    # The words of an entry in its `output`th target factor, or NULL.
    cdef const i32* target(self, i64 entry, i32 output) noexcept nogil
    cdef const u8* links_of(self, i64 entry, i32* count) noexcept nogil
    cdef const float* orientations_of(self, i64 entry) noexcept nogil


cdef inline float score_of(Table table, i64 entry, i32 column) noexcept nogil:
    return table.levels[column, table.codes[entry, column]] if table.levels.shape[0] else table.scores[entry, column]
