"""The index that answers n-gram queries: opening it and scoring sentences."""

import numpy as np

from smt._ext.widths cimport i64

UNKNOWN, START, END = UNKNOWN_TOKEN, START_TOKEN, END_TOKEN
HIGHEST_ORDER = MAX_ORDER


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
