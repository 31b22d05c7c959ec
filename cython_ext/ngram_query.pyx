"""The index that answers n-gram queries: filling its hash table, opening it and scoring sentences."""

import numpy as np

from smt._ext.widths cimport i64, prefetch

UNKNOWN, START, END = UNKNOWN_TOKEN, START_TOKEN, END_TOKEN
HIGHEST_ORDER = MAX_ORDER
NO_ONLY_TOKEN = IN_SLOTS

cdef enum:
    LOOK_AHEAD = 16


cdef class NgramModel:
    """A model's arrays, as ngram_query.pxd describes them. Opening reads none of their contents."""

    def __cinit__(
        self,
        const i32[::1] tokens not None,
        const Unigram[::1] unigrams not None,
        const Context[::1] contexts not None,
        const Slot[::1] slots not None,
        longer_than,
    ):
        """`longer_than` has one entry per order, the last being the number of states."""
        cdef Py_ssize_t n, order = len(longer_than)
        if not 1 <= order <= MAX_ORDER:
            raise ValueError(f"a language model cannot have order {order}")
        if unigrams.shape[0] <= END_TOKEN or not slots.shape[0]:
            raise ValueError("the language model lacks its unigrams or its slots")
        if max(tokens.shape[0], unigrams.shape[0], contexts.shape[0], slots.shape[0] // 2) >= 2**31:
            raise ValueError("the language model's arrays are too long")
        if longer_than[0] != 1 or longer_than[order - 1] != contexts.shape[0] or sorted(longer_than) != [*longer_than]:
            raise ValueError(f"the language model has {contexts.shape[0]} states, which do not fit {longer_than}")
        self.arrays = tokens, unigrams, contexts, slots
        self.index.tokens = &tokens[0] if tokens.shape[0] else NULL
        self.index.unigrams = &unigrams[0]
        self.index.contexts = &contexts[0]
        self.index.slots = &slots[0]
        self.index.word_count = tokens.shape[0]
        self.index.token_count = unigrams.shape[0]
        self.index.state_count = contexts.shape[0]
        self.index.slot_count = slots.shape[0]
        self.index.order = order
        self.index.start_state = checked_state(&self.index, unigrams[<int>START_TOKEN].next_state)
        for n in range(MAX_ORDER + 1):
            self.index.longer_than[n] = longer_than[min(n, order - 1)]

    def score(self, const i32[::1] words, const i64[::1] offsets):
        """The score of each sentence, from after <s> up to and including </s>."""
        scores = np.zeros(offsets.shape[0] - 1)
        cdef double[::1] totals = scores
        cdef i64 sentence, at
        cdef i32 state
        with nogil:
            for sentence in range(totals.shape[0]):
                state = self.index.start_state
                for at in range(offsets[sentence], offsets[sentence + 1]):
                    totals[sentence] += advance(&self.index, &state, token_of(&self.index, words[at]))
                totals[sentence] += advance(&self.index, &state, END_TOKEN)
        return scores


def insert_ngrams(const Slot[::1] ngrams, Slot[::1] slots, Context[::1] contexts):
    """Put distinct `ngrams` into `slots`, which must have room, and mark each among its state's successors."""
    cdef i64 at
    cdef const Slot* coming
    with nogil:
        for at in range(ngrams.shape[0]):
            if at + LOOK_AHEAD < ngrams.shape[0]:
                coming = &ngrams[at + LOOK_AHEAD]
                prefetch(&slots[home_slot(coming.state, coming.token, slots.shape[0])])
            contexts[ngrams[at].state].successors |= successor_bit(ngrams[at].token)
            insert(ngrams[at], &slots[0], slots.shape[0])


cdef inline void insert(Slot ngram, Slot* slots, u64 slot_count) noexcept nogil:
    """Ordered hashing (Amble and Knuth 1974): take the first slot that would end the search, and move its owner on."""
    cdef u64 at = home_slot(ngram.state, ngram.token, slot_count)
    while ngram.state:
        if ends_search(slots + at, ngram.state):
            ngram, slots[at] = slots[at], ngram
        at = at + 1 if at + 1 < slot_count else 0
