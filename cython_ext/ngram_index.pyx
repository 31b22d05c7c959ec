"""Filling the arrays that ngram_query.pxd describes."""

import numpy as np

from libc.string cimport memcpy

from smt._ext.ngram_query cimport IN_SLOTS, Context, Slot, Unigram, ends_search, home_slot, successor_bit
from smt._ext.widths cimport i32, i64, prefetch, u8, u64

NO_ONLY_TOKEN = IN_SLOTS

cdef enum:
    LOOK_AHEAD = 16


def link_successors(const Slot[::1] ngrams, i32 first_state, Context[::1] contexts):
    """Given all the n-grams that continue the states from `first_state` on, put each that is its state's only one into
    the Context. Mark the others there, and give them."""
    others = np.empty(ngrams.shape[0], ngrams.base.dtype)
    cdef Slot[::1] slotted = others
    cdef u8[::1] fanout = np.zeros(contexts.shape[0], np.uint8)
    cdef i64 at, row, count = 0
    cdef Unigram only
    cdef u64 bits
    with nogil:
        for at in range(ngrams.shape[0]):
            row = ngrams[at].state - first_state
            fanout[row] += fanout[row] < 2
        for at in range(ngrams.shape[0]):
            row = ngrams[at].state - first_state
            if fanout[row] == 1:
                only = Unigram(ngrams[at].score, ngrams[at].next_state)
                memcpy(&bits, &only, sizeof(Unigram))
                contexts[row].only_token, contexts[row].successors = ngrams[at].token, bits
            else:
                contexts[row].successors |= successor_bit(ngrams[at].token)
                slotted[count] = ngrams[at]
                count += 1
    return others[:count]


def zones_of(const Slot[::1] ngrams, u64 count):
    """In which of `count` equal stretches of the slots each n-gram is at home."""
    cdef i32[::1] zones = np.empty(ngrams.shape[0], np.int32)
    cdef i64 at
    with nogil:
        for at in range(ngrams.shape[0]):
            zones[at] = home_slot(ngrams[at].state, ngrams[at].token, count)
    return zones.base


def insert_ngrams(const Slot[::1] ngrams, Slot[::1] slots):
    """Put distinct `ngrams` into `slots`, which must have room."""
    cdef i64 at
    cdef const Slot* coming
    with nogil:
        for at in range(ngrams.shape[0]):
            if at + LOOK_AHEAD < ngrams.shape[0]:
                coming = &ngrams[at + LOOK_AHEAD]
                prefetch(&slots[home_slot(coming.state, coming.token, slots.shape[0])])
            insert(ngrams[at], &slots[0], slots.shape[0])


cdef inline void insert(Slot ngram, Slot* slots, u64 slot_count) noexcept nogil:
    """Ordered hashing (Amble and Knuth 1974): take the first slot that would end the search, and move its owner on."""
    cdef u64 at = home_slot(ngram.state, ngram.token, slot_count)
    while ngram.state:
        if ends_search(slots + at, ngram.state):
            ngram, slots[at] = slots[at], ngram
        at = at + 1 if at + 1 < slot_count else 0
