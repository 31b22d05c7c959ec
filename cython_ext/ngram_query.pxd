# Queries on a back-off n-gram model. All scores are natural logarithms.
#
# A token is the model's own number for a word. A state is the number of the longest suffix of the history that can
# still change a score; 0 is the empty history. States are numbered by rising length, so a suffix has a lower number.
# The arrays come from disk, so every index read from them is checked before it is used.

from libc.string cimport memcpy

from smt._ext.widths cimport i32, prefetch, u32, u64

cdef enum:
    MAX_ORDER = 9
    UNKNOWN_TOKEN = 0
    START_TOKEN = 1
    END_TOKEN = 2
    IN_SLOTS = -1

# Most states have one n-gram that continues them. It lies in the Context, which saves a slot and a cache miss.
cdef packed struct Context:
    i32 suffix       # the state that backing off leads to
    float backoff
    i32 only_token   # the token of that one n-gram, or IN_SLOTS
    u64 successors   # its score and next state, laid out as a Unigram; if IN_SLOTS, successor_bit of each slot's token

cdef struct Slot:
    i32 state        # 0 marks a free slot
    i32 token
    float score
    i32 next_state

cdef struct Unigram:
    float score
    i32 next_state

cdef struct NgramIndex:
    const i32* tokens          # by word id
    const Unigram* unigrams    # by token
    const Context* contexts    # by state
    const Slot* slots          # the other n-grams of order 2 and up, by linear probing from home_slot
    u32 word_count
    u32 token_count
    u32 state_count
    u64 slot_count             # at least 1, below 2**32
    i32 order
    i32 start_state            # the state after <s>
    i32 longer_than[MAX_ORDER + 1]  # states from longer_than[n] on hold more than n tokens


cdef class NgramModel:
    # Owns the arrays that `index` points into.
    cdef NgramIndex index
    cdef object arrays


cdef inline i32 token_of(const NgramIndex* index, i32 word) noexcept nogil:
    """Any id outside the vocabulary, negative ones too, is the unknown word."""
    cdef i32 token = index.tokens[word] if <u32>word < index.word_count else UNKNOWN_TOKEN
    return token if <u32>token < index.token_count else UNKNOWN_TOKEN


cdef inline u64 successor_bit(i32 token) noexcept nogil:
    return (<u64>1) << ((<u32>token * 0x9E3779B1U) >> 26)


cdef inline u64 home_slot(i32 state, i32 token, u64 slot_count) noexcept nogil:
    cdef u64 h = ((<u64>state << 32) | <u32>token) * 0x9E3779B97F4A7C15ULL
    return ((h >> 32) * slot_count) >> 32


cdef inline bint ends_search(const Slot* slot, i32 state) noexcept nogil:
    """Whether `slot` is free or a later state's. No n-gram lies past such a slot, so short histories miss at once."""
    return <u32>slot.state - 1 >= <u32>state


cdef inline i32 checked_state(const NgramIndex* index, i32 state) noexcept nogil:
    return state if <u32>state < index.state_count else 0


cdef inline i32 shorter_state(const NgramIndex* index, i32 state) noexcept nogil:
    cdef i32 suffix = index.contexts[state].suffix
    return suffix if <u32>suffix < <u32>state else 0


cdef inline Unigram only_successor(const Context* context) noexcept nogil:
    cdef u64 bits = context.successors
    cdef Unigram successor
    memcpy(&successor, &bits, sizeof(Unigram))
    return successor


cdef inline const Slot* slot_of(const NgramIndex* index, i32 state, i32 token) noexcept nogil:
    """NULL if there is none."""
    cdef u64 _probe, at = home_slot(state, token, index.slot_count)
    cdef const Slot* slot
    for _probe in range(index.slot_count):
        slot = index.slots + at
        if slot.state == state and slot.token == token:
            return slot
        if ends_search(slot, state):
            break
        at = at + 1 if at + 1 < index.slot_count else 0
    return NULL


cdef inline bint may_have_slot(const Context* context, i32 token) noexcept nogil:
    return context.only_token == IN_SLOTS and context.successors & successor_bit(token) != 0


cdef inline bint fetch_successor(const NgramIndex* index, i32 state, i32 token) noexcept nogil:
    """Start to load what `is_successor` reads. False if the answer is sure to be no."""
    if may_have_slot(index.contexts + state, token):
        prefetch(index.slots + home_slot(state, token, index.slot_count))
        return True
    return index.contexts[state].only_token == token


cdef inline bint is_successor(const NgramIndex* index, i32 state, i32 token) noexcept nogil:
    """Whether an n-gram continues the state's whole history with `token`."""
    return index.contexts[state].only_token == token or slot_of(index, state, token) != NULL


cdef inline float advance(const NgramIndex* index, i32* state, i32 token) noexcept nogil:
    """The score of `token` after `state`, which moves on past it."""
    cdef i32 context = state[0]
    cdef float backoff = 0
    cdef const Slot* slot
    cdef const Context* known
    cdef Unigram only
    while context:
        known = index.contexts + context
        if known.only_token == token:
            only = only_successor(known)
            state[0] = checked_state(index, only.next_state)
            return backoff + only.score
        slot = slot_of(index, context, token) if may_have_slot(known, token) else NULL
        if slot != NULL:
            state[0] = checked_state(index, slot.next_state)
            return backoff + slot.score
        backoff += known.backoff
        context = shorter_state(index, context)
    state[0] = checked_state(index, index.unigrams[token].next_state)
    return backoff + index.unigrams[token].score
