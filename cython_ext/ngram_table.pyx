"""Numbering the distinct n-grams of one order."""

import numpy as np

from smt.errors import SmtError

from smt._ext.ngram_query cimport home_slot
from smt._ext.widths cimport i32, i64, prefetch, u64

cdef enum:
    LOOK_AHEAD = 16
    MOST_ROWS = 0x7FFFFFFE


cdef class NgramTable:
    """Gives each distinct (context, token) a row, in order of first appearance.

    That order keeps the n-grams of a sentence, their contexts and their suffixes close together in memory.
    """

    cdef i32[:, ::1] keys   # by row: context and token
    cdef i32[::1] slots     # a row plus 1, or 0 if free; twice as many as `keys` has room for
    cdef i64 size

    def __cinit__(self):
        self.keys = np.empty((1, 2), np.int32)
        self.slots = np.zeros(2, np.int32)

    def __len__(self):
        return self.size

    def columns(self):
        """The context and the token of each row."""
        return tuple(np.asarray(self.keys)[:self.size].T)

    def add(self, const i32[:] contexts, const i32[:] tokens):
        """The row of each pair, or -1 where its context or token is negative."""
        if contexts.shape[0] != tokens.shape[0]:
            raise ValueError("each token needs one context")
        rows = np.empty(tokens.shape[0], np.int32)
        cdef i64 done = self.add_while_room(contexts, tokens, rows, 0)
        while done < tokens.shape[0]:
            self.grow(max(2 * self.size, tokens.shape[0] // 2))
            done = self.add_while_room(contexts, tokens, rows, done)
        return rows

    cdef grow(self, i64 room):
        if self.size >= MOST_ROWS:
            raise SmtError("A language model holds fewer than 2**31 n-grams. Use a lower order or less text.")
        room = min(room, <i64>MOST_ROWS)
        contexts, tokens = self.columns()
        self.keys, self.slots, self.size = np.empty((room, 2), np.int32), np.zeros(2 * room, np.int32), 0
        self.add(contexts, tokens)

    cdef i64 add_while_room(self, const i32[:] contexts, const i32[:] tokens, i32[::1] rows, i64 at) noexcept:
        cdef i64 end = tokens.shape[0]
        with nogil:
            while at < end and self.size < self.keys.shape[0]:
                if at + LOOK_AHEAD < end:
                    prefetch(&self.slots[self.home(contexts[at + LOOK_AHEAD], tokens[at + LOOK_AHEAD])])
                rows[at] = self.row_of(contexts[at], tokens[at]) if contexts[at] >= 0 and tokens[at] >= 0 else -1
                at += 1
        return at

    cdef inline u64 home(self, i32 context, i32 token) noexcept nogil:
        return home_slot(context, token, self.slots.shape[0])

    cdef inline i32 row_of(self, i32 context, i32 token) noexcept nogil:
        cdef i64 at = self.home(context, token)
        cdef i32 row
        while self.slots[at]:
            row = self.slots[at] - 1
            if self.keys[row, 0] == context and self.keys[row, 1] == token:
                return row
            at = at + 1 if at + 1 < self.slots.shape[0] else 0
        self.keys[self.size, 0] = context
        self.keys[self.size, 1] = token
        self.size += 1
        self.slots[at] = self.size
        return self.size - 1
