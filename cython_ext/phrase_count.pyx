"""Counts phrase pairs by walking the trie of source phrases.

The walk sorts source tokens by the words that follow them, so all occurrences of a source phrase are found together
and are tallied at once. Only distinct pairs are stored, and they come out in the order of the final table.
"""

import numpy as np

from libcpp.algorithm cimport is_sorted, sort
from libcpp.vector cimport vector

from smt._ext.phrase_corpus cimport Token
from smt._ext.phrase_finder cimport Finder
from smt._ext.phrase_numbering cimport copied
from smt._ext.phrase_tally cimport Pair, Tally
from smt._ext.widths cimport i32, prefetch, u64

# An item holds a source token's number, and above it the key plus one of the word that the token is now sorted by.
cdef enum:
    TOKEN_BITS = 33
    LOOKAHEAD = 8

cdef u64 TOKEN_MASK = (<u64>1 << TOKEN_BITS) - 1


def sorted_tokens(keys):
    """An item for each source token, sorted by word. Any slice that splits no word can be counted by itself."""
    items = (keys.astype(np.uint64) + 1) << TOKEN_BITS | np.arange(len(keys), dtype=np.uint64)
    items.sort()
    return items


cdef class Level:
    def nodes(self):
        """A row for each node: its key, and how many children and pairs it has."""
        return copied(self.node_list.data(), self.node_list.size() * sizeof(Node), np.int32).reshape(-1, 3)


cdef class _Walk:
    cdef Finder finder
    cdef Tally tally
    cdef const u64* stop
    cdef vector[vector[Node]] nodes  # by depth
    cdef vector[vector[Pair]] pairs

    cdef i32 visit_children(self, u64* start, u64* stop, int depth) except -1 nogil:
        """Visit each run of items with one key as a node at `depth`, and count the nodes that are kept."""
        cdef u64* end
        cdef i32 kept = 0
        while start < stop:
            end = start + 1
            while end < stop and end[0] >> TOKEN_BITS == start[0] >> TOKEN_BITS:
                end += 1
            kept += self.visit(start, end, depth)
            start = end
        return kept

    cdef int visit(self, u64* start, u64* stop, int depth) except -1 nogil:
        """Count the phrases that start with the `depth` words that these items share. 1 if there are any."""
        cdef Node node = Node((start[0] >> TOKEN_BITS) - 1, 0, 0)
        cdef size_t before = self.pairs[depth].size()
        if depth < self.finder.max_length:
            self.sort_by_word(start, stop, depth)
        while start < stop and (depth == self.finder.max_length or start[0] >> TOKEN_BITS == 0):
            self.look_ahead(start)
            self.finder.find(start[0] & TOKEN_MASK)
            start += 1
        node.children = self.visit_children(start, stop, depth + 1)
        if not self.finder.found[depth].empty():
            self.tally.add_pairs(self.finder.found[depth], self.pairs[depth])
            self.finder.found[depth].clear()
        node.pairs = self.pairs[depth].size() - before
        if not (node.children or node.pairs):
            return 0
        self.nodes[depth].push_back(node)
        return 1

    cdef void sort_by_word(self, u64* start, u64* stop, int offset) noexcept nogil:
        """Sort by the word `offset` places on. Tokens whose sentence ends before it get key 0."""
        cdef const Token* tokens = self.finder.corpus.source
        cdef const Token* token
        cdef u64* item = start
        while item < stop:
            if item + LOOKAHEAD < self.stop:
                prefetch(tokens + (item[LOOKAHEAD] & TOKEN_MASK) + offset)
            item[0] &= TOKEN_MASK
            token = tokens + item[0] + offset
            if token.sentence == (token - 1).sentence:
                item[0] |= (<u64>token.key + 1) << TOKEN_BITS
            item += 1
        if not is_sorted(start, stop):
            sort(start, stop)

    cdef void look_ahead(self, const u64* item) noexcept nogil:
        """Start to fetch what the finder will read for the items that come next."""
        if item + LOOKAHEAD < self.stop:
            self.finder.fetch_source(item[LOOKAHEAD] & TOKEN_MASK)
            self.finder.fetch_target(item[LOOKAHEAD // 2] & TOKEN_MASK)


def count_pairs(u64[::1] items, Finder finder not None, Tally tally not None):
    """The Levels, from depth 1 on, of the phrases that start at `items`, which are left in another order."""
    cdef _Walk walk = _Walk()
    cdef Level level
    cdef u64* start = &items[0]
    walk.finder, walk.tally, walk.stop = finder, tally, start + items.shape[0]
    walk.nodes.resize(finder.max_length + 1)
    walk.pairs.resize(finder.max_length + 1)
    with nogil:
        walk.visit_children(start, start + items.shape[0], 1)
    levels = [Level() for _ in range(finder.max_length)]
    for depth, level in enumerate(levels, 1):
        level.node_list.swap(walk.nodes[depth])
        level.pairs.swap(walk.pairs[depth])
    return levels
