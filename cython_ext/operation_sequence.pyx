"""The conversion of linked words into operations (Durrani, Schmid and Fraser 2011)."""

import numpy as np

from smt._ext.phrase_numbering cimport copied
from smt._ext.widths cimport i64, u32

cdef u64 WORDS_SEED = 0x243F6A8885A308D3ULL
cdef u64 CONTINUE_KEY = 0x13198A2E03707345ULL


cdef inline u64 with_source(u64 key, i32 word) noexcept nogil:
    return mix(key, <u32>word)


cdef inline u64 with_target(u64 key, i32 word) noexcept nogil:
    return mix(key, <u64>1 << 32 | <u32>word)


cdef class Converter:
    """Units come in the order of their first target words.

    An unlinked source word follows the word to its left. Unlinked target words come after the jump to the next unit,
    so whatever a phrase begins with, the one jump that depends on its context comes first.
    """

    cdef int start(self, i32 source_length, i32 target_length) except -1 nogil:
        cdef i32 word, words = source_length + target_length
        self.source_length, self.target_length = source_length, target_length
        self.leaders.resize(words)
        for word in range(words):
            self.leaders[word] = word
        self.followers.assign(words, 0)
        self.done.assign(words, False)
        self.keys.clear()
        self.entry = self.position = self.first_gap = 0
        self.width = self.gaps = self.early_words = self.deletions = 0
        return 0

    cdef void link(self, i32 source_word, i32 target_word) noexcept nogil:
        cdef i32 one, other
        if 0 <= source_word < self.source_length and 0 <= target_word < self.target_length:
            one, other = self.leader_of(source_word), self.leader_of(self.source_length + target_word)
            self.leaders[max(one, other)] = min(one, other)

    cdef i32 leader_of(self, i32 word) noexcept nogil:
        while self.leaders[word] != word:
            self.leaders[word] = self.leaders[self.leaders[word]]
            word = self.leaders[word]
        return word

    cdef void chain_units(self) noexcept nogil:
        cdef i32 word, leader
        for word in reversed(range(self.source_length + self.target_length)):
            leader = self.leader_of(word)
            if leader != word:
                self.followers[word] = self.followers[leader]
                self.followers[leader] = word

    cdef int convert(self, const i32* source, const i32* target) except -1 nogil:
        cdef i32 word, leader, written = 0
        self.source = source
        self.chain_units()
        self.delete_unlinked()
        for word in range(self.target_length):
            leader = self.leader_of(self.source_length + word)
            if leader >= self.source_length:
                continue
            if not self.done[leader]:
                self.jump_to(leader)
            self.insert_unlinked(target, written, word)
            if not self.done[leader]:
                self.generate(leader, target)
            written = word + 1
        return self.insert_unlinked(target, written, self.target_length)

    cdef int insert_unlinked(self, const i32* target, i32 start, i32 end) except -1 nogil:
        cdef i32 word
        for word in range(start, end):
            self.keys.push_back(with_target(WORDS_SEED, target[word]) | 1)
        return 0

    cdef int generate(self, i32 leader, const i32* target) except -1 nogil:
        """One operation names all of a unit's words; each further stretch of its source words adds a continuation."""
        cdef u64 key = with_source(WORDS_SEED, self.source[leader])
        cdef i32 word = self.followers[leader]
        while word:
            if word < self.source_length:
                key = with_source(key, self.source[word])
            else:
                key = with_target(key, target[word - self.source_length])
            word = self.followers[word]
        self.keys.push_back(key | 1)
        word = leader
        while word < self.source_length:
            if word != leader:
                self.jump_to(word)
                self.keys.push_back(CONTINUE_KEY)
            while word == self.position and word < self.source_length:
                self.cover()
                word = self.followers[word]
            self.delete_unlinked()
        return 0

    cdef int delete_unlinked(self) except -1 nogil:
        while self.position < self.source_length and not self.followers[self.position]:
            self.keys.push_back(with_source(WORDS_SEED, self.source[self.position]) | 1)
            self.deletions += 1
            self.cover()
        return 0

    cdef int jump_to(self, i32 word) except -1 nogil:
        cdef Passed passed = passed_words(self.position, word)
        cdef u64 translated = 0
        cdef Jump jump
        cdef i32 bit
        if self.position == 0:
            self.entry = word
        elif word != self.position:
            for bit in range(passed.count):
                translated |= <u64>self.done[passed.first + bit] << bit
            jump = jump_over(self.position, word, translated)
            self.keys.push_back(jump_key(jump.kind))
            self.width += jump.width
            self.gaps += jump.gaps
        self.position = word
        return 0

    cdef void cover(self) noexcept nogil:
        self.done[self.position] = True
        self.early_words += self.position > self.first_gap
        self.position += 1
        while self.first_gap < self.source_length and self.done[self.first_gap]:
            self.first_gap += 1


def convert_corpus(
    const i32[::1] source,
    const i64[::1] source_offsets,
    const i32[::1] target,
    const i64[::1] target_offsets,
    const i32[:, ::1] links,
    const i64[::1] link_offsets,
):
    """The keys of each pair's operations, and their offsets."""
    offsets = np.zeros(source_offsets.shape[0], np.int64)
    cdef i64[::1] ends = offsets[1:]
    cdef Converter converter = Converter()
    cdef vector[u64] keys
    cdef i64 pair, row
    cdef const i32* first_source = &source[0] if source.shape[0] else NULL
    cdef const i32* first_target = &target[0] if target.shape[0] else NULL
    with nogil:
        for pair in range(ends.shape[0]):
            converter.start(
                source_offsets[pair + 1] - source_offsets[pair], target_offsets[pair + 1] - target_offsets[pair]
            )
            for row in range(link_offsets[pair], link_offsets[pair + 1]):
                converter.link(links[row, 0], links[row, 1])
            converter.convert(first_source + source_offsets[pair], first_target + target_offsets[pair])
            if converter.entry:
                keys.push_back(jump_key(jump_over(0, converter.entry, 0).kind))
            keys.insert(keys.end(), converter.keys.begin(), converter.keys.end())
            ends[pair] = keys.size()
    return copied(keys.data(), keys.size() * sizeof(u64), np.uint64), offsets
