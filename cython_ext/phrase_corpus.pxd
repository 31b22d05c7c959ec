# A word-aligned corpus, laid out so that what one phrase pair needs lies in a few cache lines.
# Positions count from 0 within a sentence, and spans include both ends.

from libcpp.vector cimport vector

from smt._ext.widths cimport i32, u64

cdef enum:
    NOWHERE = 0x7FFFFFFF

cdef struct Span:
    i32 first  # an empty span is (NOWHERE, -1)
    i32 last

cdef struct Link:
    i32 source
    i32 target

cdef struct Token:
    i32 key          # the word, all its factors in one number
    i32 sentence
    Span partners    # the other side's first and last position that this token is linked to
    i32 first_link   # of a source token: how many of the sentence's links belong to earlier tokens
    float lexical    # the log of this token's factor in the lexical weight of every pair that holds it

cdef struct Sentence:
    const Token* source
    const Token* target
    const Link* links  # sorted
    i32 source_length
    i32 target_length
    i32 link_count


cdef class AlignedCorpus:
    cdef vector[Sentence] sentences
    cdef Token* source             # ends with one more token, which is in no sentence
    cdef Token* target
    cdef const u64* source_marks   # by token; NULL if there are none
    cdef const u64* target_marks
    cdef list arrays               # owns the memory of the pointers


cdef inline bint is_aligned(const Token* token) noexcept nogil:
    return token.partners.last >= 0


cdef inline void widen(Span* span, Span other) noexcept nogil:
    span.first = min(span.first, other.first)
    span.last = max(span.last, other.last)
