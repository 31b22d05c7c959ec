"""Counts the phrase pairs of one part of a corpus into a run, by walking the trie of source phrases.

The walk sorts source tokens by the words that follow them, so all occurrences of a source phrase are found together
and are counted at once. They come out in the order of the final table.
"""

import numpy as np

from libc.string cimport memcpy
from libcpp.algorithm cimport is_sorted, sort
from libcpp.vector cimport vector

from smt._ext.phrase_corpus cimport Link, Sentence, Token
from smt._ext.phrase_finder cimport Finder, Occurrence
from smt._ext.phrase_numbering cimport KeyNumbers, copied
from smt._ext.phrase_run cimport CLOSE, Record, words_of
from smt._ext.widths cimport i32, i64, mix, prefetch, u8, u32, u64

# An item holds a source token's number, and above it the key plus one of the word that the token is now sorted by.
cdef enum:
    TOKEN_BITS = 33
    LOOKAHEAD = 8

cdef u64 TOKEN_MASK = (<u64>1 << TOKEN_BITS) - 1


cdef inline float _lexical_weight(const Token* tokens, int length) noexcept nogil:
    """A pair holds all the links of its words, so each word's factor is the same in every pair that holds it."""
    cdef float total = 0
    cdef int n
    for n in range(length):
        total += tokens[n].lexical
    return total


cdef class _Walk:
    cdef Finder finder
    cdef const u64* stop
    cdef u32[::1] run
    cdef size_t size                 # the words of `run` that are written
    cdef vector[u64] heads           # of each of the run's items, the first two words,
    cdef vector[i64] starts          # and where it starts
    cdef KeyNumbers numbers
    cdef vector[size_t] records      # where the current phrase's start

    cdef int grow(self, size_t words) except -1 with gil:
        grown = np.empty(2 * words, np.uint32)
        grown[: self.size] = self.run.base[: self.size]
        self.run = grown
        return 0

    cdef inline u32* extend(self, size_t words) except NULL nogil:
        if self.size + words > <size_t>self.run.shape[0]:
            self.grow(self.size + words)
        self.size += words
        return &self.run[self.size - words]

    cdef int visit_children(self, u64* start, u64* stop, int depth, u32 first_key) except -1 nogil:
        """Visit each run of items with one key as a phrase of `depth` words."""
        cdef u64* end
        cdef u32 key
        while start < stop:
            end, key = start + 1, (start[0] >> TOKEN_BITS) - 1
            while end < stop and end[0] >> TOKEN_BITS == start[0] >> TOKEN_BITS:
                end += 1
            self.visit(start, end, depth, key if depth == 1 else first_key, key)
            start = end
        return 0

    cdef int visit(self, u64* start, u64* stop, int depth, u32 first_key, u32 key) except -1 nogil:
        """Write the phrases that start with the `depth` words that these items share, if any has a pair."""
        cdef size_t before = self.size
        if depth == 2:
            self.extend(1)[0] = first_key
        if depth > 1:
            self.extend(1)[0] = key
        cdef size_t opened = self.size
        if depth < self.finder.max_length:
            self.sort_by_word(start, stop, depth)
        while start < stop and (depth == self.finder.max_length or start[0] >> TOKEN_BITS == 0):
            self.look_ahead(start)
            self.finder.find(start[0] & TOKEN_MASK)
            start += 1
        self.visit_children(start, stop, depth + 1, first_key)
        if self.size == opened and self.finder.found[depth].empty():
            self.size = before
            return 0
        if depth <= 2:
            self.heads.push_back(<u64>first_key << 32 | (key if depth == 2 else CLOSE))
            self.starts.push_back(before if depth == 2 else self.size)
        if depth == 1:
            self.extend(1)[0] = first_key
        self.write_records(self.finder.found[depth])
        self.finder.found[depth].clear()
        return 0

    cdef int write_records(self, const vector[Occurrence]& found) except -1 nogil:
        cdef const Occurrence* occurrence
        cdef size_t n, number = 0, head = self.size
        self.extend(2)[0] = CLOSE
        self.records.clear()
        if found.size() > 1:
            self.numbers.reset(min(found.size(), <size_t>1024))
        for n in range(found.size()):
            occurrence = &found[n]
            if found.size() > 1:
                number = self.numbers.number(mix(occurrence.variant, occurrence.backward | occurrence.forward << 4))
            if number == self.records.size():
                self.records.push_back(self.size)
                self.write_record(occurrence)
            else:
                (<Record*>&self.run[self.records[number]]).count += 1
        self.run[head + 1] = self.records.size()
        return 0

    cdef int write_record(self, const Occurrence* occurrence) except -1 nogil:
        cdef const Sentence* sentence = &self.finder.corpus.sentences[occurrence.sentence]
        cdef const Token* source = sentence.source + occurrence.source_start
        cdef const Token* target = sentence.target + occurrence.target_start
        cdef const Link* links = sentence.links + source.first_link
        cdef bint ends = occurrence.source_start + occurrence.source_length == sentence.source_length
        cdef i32 n, count = (sentence.link_count if ends else source[occurrence.source_length].first_link)
        count -= source.first_link
        cdef u32* words = self.extend(words_of(count))
        cdef u8* spelling = <u8*>words + sizeof(Record)
        cdef Record record = Record(
            occurrence.target, target - self.finder.corpus.target, 1,
            _lexical_weight(source, occurrence.source_length), _lexical_weight(target, occurrence.target_length),
            count, occurrence.target_length, occurrence.backward | occurrence.forward << 4,
        )
        words[words_of(count) - 1] = 0
        memcpy(words, &record, sizeof(Record))
        for n in range(count):
            spelling[2 * n] = links[n].source - occurrence.source_start
            spelling[2 * n + 1] = links[n].target - occurrence.target_start
        return 0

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


def count_pairs(keys, Finder finder not None):
    """The run of the finder's corpus, whose source has `keys`; each item's first two words; and their offsets."""
    cdef _Walk walk = _Walk()
    cdef u64[::1] items = np.sort((keys.astype(np.uint64) + 1) << TOKEN_BITS | np.arange(len(keys), dtype=np.uint64))
    cdef u64* start = &items[0] if items.shape[0] else NULL
    walk.finder, walk.numbers, walk.stop = finder, KeyNumbers(), start + items.shape[0]
    walk.run = np.empty(64 * items.shape[0], np.uint32)  # pages that are never written cost nothing
    with nogil:
        walk.visit_children(start, start + items.shape[0], 1, 0)
        walk.starts.push_back(walk.size)
    heads = copied(walk.heads.data(), walk.heads.size() * sizeof(u64), np.uint64)
    return walk.run.base[: walk.size], heads, copied(walk.starts.data(), walk.starts.size() * sizeof(i64), np.int64)
