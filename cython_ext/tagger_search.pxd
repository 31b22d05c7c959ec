# Beam search for the labels of a sentence, shared by training and tagging.
#
# A word is a row of `atoms`: the hashes of its spelling, affixes and so on. A template names up to three atoms of the
# words around a position, or the labels before it; the hash of their values is a feature.

from libcpp.vector cimport vector

from smt._ext.tagger_weights cimport Weights
from smt._ext.widths cimport i32, i64, mix, u32, u64

cdef enum:
    MAX_TERMS = 3
    REACH = 2       # templates look at most this far to either side
    LABEL = -1      # as a column: the label at that offset, which is -1 or -2
    OUTSIDE = -1    # the label, and the atom, beyond the ends of a sentence

cdef struct Template:
    u64 seed
    i32 size
    i32 offsets[MAX_TERMS]
    i32 columns[MAX_TERMS]

cdef struct Choice:
    i32 label
    i32 score

cdef struct Path:
    i32 label
    i32 previous_label
    i32 score       # relative to the best path of the step before
    i64 parent      # index into Search.paths


cdef class Search:
    cdef Weights weights
    cdef const u32[:, ::1] atoms
    cdef const i32[::1] groups          # by word: its row of `candidates`
    cdef const i32[::1] candidates      # ragged: the labels that a group allows; never empty
    cdef const i64[::1] candidate_offsets
    cdef const i32[::1] parts           # ragged: the parts of each label
    cdef const i64[::1] part_offsets
    cdef i32 width                      # paths kept per position
    cdef i32 threshold                  # labels and paths this far below the best are dropped

    cdef vector[vector[Template]] single  # by offset + REACH: the templates that read only the word there
    cdef vector[Template] joint           # those that read several words
    cdef vector[Template] history         # those that read labels

    # The summed weights of a word's `single` features, by offset, are kept while `cache` has room.
    cdef vector[vector[i32]] cached_at    # by offset + REACH and word: an index into `cache`, or -1
    cdef i32[::1] cache
    cdef i64 cache_used

    cdef const i32* words               # the current sentence
    cdef i64 length
    cdef vector[u32] features           # room for those of all the templates
    cdef vector[i32] scores             # by part
    cdef vector[Choice] choices
    cdef vector[Path] paths

    # Writes the best labels. If `gold` is not NULL, every other label gains `margin`.
    cdef int run(self, const i32* words, i64 length, i32* labels, const i32* gold, i32 margin) except -1 nogil
    cdef int _choose(self, i64 at, i32 gold, i32 margin) except -1 nogil
    cdef void _add(self, vector[Template]& shapes, i64 at, i32 label, i32 previous_label, i32* scores) noexcept nogil
    cdef void _clear_scores(self) noexcept nogil
    cdef int _rescore_choices(self) except -1 nogil
    cdef int _add_single(self, i64 at, i32 side) except -1 nogil
    cdef int _extend(self, i64 at, i64 parent, i64 first) except -1 nogil
    cdef int _offer(self, Path path, i64 first) except -1 nogil

    cdef inline u32 feature(self, const Template* shape, i64 at, i32 label, i32 previous_label) noexcept nogil:
        """The feature at position `at`, after `previous_label` and then `label`."""
        cdef u64 value = shape.seed
        cdef i64 position
        cdef i32 term
        for term in range(shape.size):
            position = at + shape.offsets[term]
            if shape.columns[term] == LABEL:
                value = mix(value, <u32>(label if shape.offsets[term] == -1 else previous_label))
            elif 0 <= position < self.length:
                value = mix(value, self.atoms[self.words[position], shape.columns[term]])
            else:
                value = mix(value, <u32>OUTSIDE)
        return <u32>value

    cdef inline i32 label_score(self, i32 label) noexcept nogil:
        cdef i64 i, first = self.part_offsets[label], end = self.part_offsets[label + 1]
        if end - first == 2:  # a tag's two columns; the loop would cost more than the sum
            return self.scores[self.parts[first]] + self.scores[self.parts[first + 1]]
        cdef i32 total = 0
        for i in range(first, end):
            total += self.scores[self.parts[i]]
        return total
