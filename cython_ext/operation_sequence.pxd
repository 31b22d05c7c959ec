# Linked words as a sequence of operations, for a sentence pair in training and for a phrase pair in the search.
#
# An operation is known by its key, a hash that is never 0. A position is the place after the source word that was
# translated last. A jump is described by the words that it passes and by no others, so the jumps inside a phrase are
# the same wherever the phrase is used.

from libc.stdlib cimport abs
from libcpp.vector cimport vector

from smt._ext.widths cimport i32, mix, u8, u64

cdef enum:
    MOST_GAPS = 3     # jumps over more gaps than this are alike
    JUMP_KINDS = 16   # direction, whether it passes translated words, and 0 to MOST_GAPS gaps
    JUMP_SIGHT = 63   # the most words of one jump that are looked at, from the left

cdef struct Passed:
    # The words between the last one translated and the next.
    i32 first
    i32 count

cdef struct Jump:
    i32 kind
    i32 width
    i32 gaps          # the runs of untranslated words that it leaves behind


cdef class Converter:
    # Call `start`, then `link` for each link, then `convert`. The fields down to `deletions` are the result.
    cdef vector[u64] keys        # without the jump to `entry`
    cdef i32 entry               # the source word that is translated first
    cdef i32 position
    cdef i32 width, gaps         # summed over the jumps in `keys`
    cdef i32 early_words         # those translated while a word to their left was not
    cdef i32 deletions

    # Words are numbered through the source and on through the target. A unit is a set of words that links connect.
    cdef i32 source_length, target_length
    cdef vector[i32] leaders     # by word: an earlier word of its unit, or itself if it is the first
    cdef vector[i32] followers   # by word: the next word of its unit, or 0
    cdef vector[u8] done         # by word
    cdef i32 first_gap
    cdef const i32* source

    cdef int start(self, i32 source_length, i32 target_length) except -1 nogil
    # A link outside the words is ignored.
    cdef void link(self, i32 source_word, i32 target_word) noexcept nogil
    cdef int convert(self, const i32* source, const i32* target) except -1 nogil

    cdef i32 leader_of(self, i32 word) noexcept nogil
    cdef void chain_units(self) noexcept nogil
    cdef int generate(self, i32 leader, const i32* target) except -1 nogil
    cdef int insert_unlinked(self, const i32* target, i32 start, i32 end) except -1 nogil
    cdef int delete_unlinked(self) except -1 nogil
    cdef int jump_to(self, i32 word) except -1 nogil
    cdef void cover(self) noexcept nogil


cdef inline Passed passed_words(i32 position, i32 word) noexcept nogil:
    if word >= position:
        return Passed(position, min(word - position, <i32>JUMP_SIGHT))
    return Passed(word + 1, min(position - word - 2, <i32>JUMP_SIGHT))


cdef inline Jump jump_over(i32 position, i32 word, u64 translated) noexcept nogil:
    """The jump to `word`. Bit b of `translated` stands for the bth of the passed words; higher bits are ignored."""
    cdef u64 passed = (<u64>1 << max(passed_words(position, word).count, 0)) - 1
    cdef u64 untranslated = passed & ~translated
    cdef u64 gap_starts = untranslated & ~(untranslated << 1)
    cdef i32 gaps = 0
    while gap_starts and gaps < MOST_GAPS:
        gap_starts &= gap_starts - 1
        gaps += 1
    cdef i32 kind = 4 * gaps + 2 * (untranslated != passed) + (word < position)
    return Jump(kind, abs(word - position), gaps if word > position else 0)


cdef inline u64 jump_key(i32 kind) noexcept nogil:
    return mix(0x452821E638D01377ULL, kind) | 1
