"""Orientations as Moses's extractor assigns them, so that tables and tuned weights carry over.

Two of its habits are kept on purpose. Looking forward, it compares with blocks that end at the next target word, not
with all that start there. And it does not see a distant block that starts at the last source word.
"""

from smt._ext.phrase_corpus cimport NOWHERE, Sentence, Span, Token, is_aligned, widen
from smt._ext.widths cimport i32

# Where something lies in the source sentence, seen from the phrase.
cdef enum:
    JUST_BEFORE = 1
    JUST_AFTER = 2
    FAR_BEFORE = 4
    FAR_AFTER = 8


cdef int orientation(const Sentence* sentence, Span source, i32 neighbour, int direction, i32 limit) noexcept nogil:
    cdef int in_order = JUST_BEFORE if direction == BACKWARD else JUST_AFTER
    cdef int swapped = in_order ^ (JUST_BEFORE | JUST_AFTER)
    cdef int far_in_order = FAR_BEFORE if direction == BACKWARD else FAR_AFTER
    cdef int far_swapped = far_in_order ^ (FAR_BEFORE | FAR_AFTER)
    cdef int places = _linked_places(sentence, source, neighbour)
    cdef int touching = places & (in_order | swapped)
    if touching == in_order:
        return MONOTONE
    if limit:
        places = _block_places(sentence, source, neighbour, limit)
        if places & in_order:
            return MONOTONE
        if places & swapped:
            return SWAP
    if touching == swapped:
        return SWAP
    return JUMP_LEFT if places == far_swapped else JUMP_RIGHT


cdef inline bint _is_linked(const Sentence* sentence, i32 source, i32 target) noexcept nogil:
    cdef Span partners = sentence.target[target].partners
    if source <= partners.first or source >= partners.last:
        return source == partners.first or source == partners.last
    cdef i32 n
    for n in range(sentence.source[source].first_link, sentence.source[source + 1].first_link):
        if sentence.links[n].target == target:
            return True
    return False


cdef inline int _linked_places(const Sentence* sentence, Span source, i32 target) noexcept nogil:
    """Where the partners of a target position lie. The two sentences' starts count as linked, and so do their ends."""
    if target < 0:
        return JUST_BEFORE if source.first == 0 else 0
    if target == sentence.target_length:
        return JUST_AFTER if source.last + 1 == sentence.source_length else 0
    cdef Span partners = sentence.target[target].partners
    if partners.last < 0:
        return 0
    return (
        JUST_BEFORE * _is_linked(sentence, source.first - 1, target)
        | JUST_AFTER * _is_linked(sentence, source.last + 1, target)
        | FAR_BEFORE * (partners.first < source.first - 1)
        | FAR_AFTER * (partners.last > source.last + 1)
    )


cdef int _block_places(const Sentence* sentence, Span source, i32 end, i32 limit) noexcept nogil:
    """Where the consistent blocks lie whose last target position is `end`."""
    if end == sentence.target_length:
        return 0
    cdef Span block = Span(NOWHERE, -1), reached = block, seen = block
    cdef int places = 0
    cdef i32 start
    for start in range(end, max(end - limit, -1), -1):
        widen(&block, sentence.target[start].partners)
        if block.last < 0:
            continue
        if block.last - block.first >= limit or (block.first <= source.last and block.last >= source.first):
            break
        if seen.last < 0:
            seen.first, seen.last = block.first, block.first - 1
        while seen.first > block.first:
            seen.first -= 1
            widen(&reached, sentence.source[seen.first].partners)
        while seen.last < block.last:
            seen.last += 1
            widen(&reached, sentence.source[seen.last].partners)
        if reached.last > end:
            break
        if reached.first >= start:
            places |= _place(sentence, source, block, limit)
            if places & (JUST_BEFORE | JUST_AFTER):
                break
    return places


cdef inline int _place(const Sentence* sentence, Span source, Span block, i32 limit) noexcept nogil:
    """Where a block on one side of the phrase lies, once it may take in the unaligned words at its edge."""
    if block.last < source.first:
        if source.first - 1 - block.first < limit and _all_unaligned(sentence.source, block.last + 1, source.first):
            return JUST_BEFORE
        return FAR_BEFORE
    if block.last - source.last - 1 < limit and _all_unaligned(sentence.source, source.last + 1, block.first):
        return JUST_AFTER
    cdef i32 start = min(block.first, sentence.source_length - 2)
    if start > source.last + 1 and block.last - start < limit and _all_unaligned(sentence.source, start, block.first):
        return FAR_AFTER
    return 0


cdef inline bint _all_unaligned(const Token* tokens, i32 start, i32 stop) noexcept nogil:
    while start < stop and not is_aligned(tokens + start):
        start += 1
    return start >= stop
