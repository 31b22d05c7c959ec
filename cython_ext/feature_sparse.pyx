"""Sparse features: which indicators a phrase fires, for the search and for tuning alike.

A word's rank is its place among the frequent words; all the others share the rank after the last.
"""

import numpy as np

from libcpp.vector cimport vector

from smt._ext.decode_arena cimport Arena
from smt._ext.decode_feature cimport Feature
from smt._ext.decode_types cimport FROM_TABLE, Option, Sentence, Step
from smt._ext.widths cimport i32, i64

cdef enum:
    LENGTHS = 8   # a longer phrase counts as one of LENGTHS - 1 words
    OFF = -1

cdef enum Move:
    ONWARD, AHEAD, BACK, MOVES

cdef struct Link:
    i32 source   # within the phrase
    i32 target


cdef inline i32 move_of(i32 previous_end, i32 start) noexcept nogil:
    """An orientation that needs no state, since hypotheses recombine only if they end alike."""
    return ONWARD if start == previous_end else AHEAD if start > previous_end else BACK


cdef class _Ranks:
    cdef vector[i32] by_word
    cdef i32 count

    def __init__(self, frequent):
        self.count = len(frequent) + 1
        self.by_word.assign(<size_t>(max(frequent, default=-1) + 1), self.count - 1)
        for rank, word in enumerate(frequent):
            if word >= 0:
                self.by_word[<i32>word] = rank

    cdef inline i32 of(self, i32 word) noexcept nogil:
        return self.by_word[word] if 0 <= word < <i32>self.by_word.size() else self.count - 1


cdef class Templates:
    """Numbers the indicators: `blocks` has each chosen template's first number and shape, and `size` their total.

    It keeps the sentence at hand, so one instance serves one thread.
    """

    cdef readonly dict blocks
    cdef readonly i32 size
    cdef i32 deleted, inserted, pairs, lengths, orientation  # each block's first number, or OFF
    cdef _Ranks source_ranks, target_ranks
    cdef vector[i32] source, target  # the ranks of the sentence's words, and of the phrase's translation
    cdef vector[Link] links
    cdef vector[char] source_linked, target_linked
    cdef vector[i32] fired

    def __init__(self, chosen, source_words, target_words):
        self.source_ranks, self.target_ranks, self.blocks = _Ranks(source_words), _Ranks(target_words), {}
        sources, targets = self.source_ranks.count, self.target_ranks.count
        self.deleted = self.place(chosen, "deleted", (sources,))
        self.inserted = self.place(chosen, "inserted", (targets,))
        self.pairs = self.place(chosen, "pairs", (sources, targets))
        self.lengths = self.place(chosen, "lengths", (LENGTHS, LENGTHS))
        self.orientation = self.place(chosen, "orientation", (2, sources, <i32>MOVES))

    cdef i32 place(self, chosen, name, shape) except -2:
        cdef i32 first = self.size
        if name not in chosen:
            return OFF
        self.blocks[name] = first, shape
        self.size = first + int(np.prod(shape))
        return first

    cdef int begin(self, const i32* words, i32 length) except -1 nogil:
        cdef i32 i
        self.source.resize(length)
        for i in range(length):
            self.source[i] = self.source_ranks.of(words[i])
        return 0

    cdef int fire_phrase(self, i32 start, i32 end) except -1 nogil:
        """Add the indicators of translating a span as `target`, with `links`."""
        cdef i32 i, width = end - start, length = self.target.size()
        cdef Link link
        self.source_linked.assign(width, False)
        self.target_linked.assign(length, False)
        for link in self.links:
            if 0 <= link.source < width and 0 <= link.target < length:
                self.source_linked[link.source] = self.target_linked[link.target] = True
                if self.pairs != OFF:
                    i = self.source[start + link.source] * self.target_ranks.count + self.target[link.target]
                    self.fired.push_back(self.pairs + i)
        for i in range(width):
            if self.deleted != OFF and not self.source_linked[i]:
                self.fired.push_back(self.deleted + self.source[start + i])
        for i in range(length):
            if self.inserted != OFF and not self.target_linked[i]:
                self.fired.push_back(self.inserted + self.target[i])
        if self.lengths != OFF:
            self.fired.push_back(self.lengths + min(width, LENGTHS - 1) * LENGTHS + min(length, LENGTHS - 1))
        return 0

    cdef inline i32 by_first(self, i32 start, i32 move) noexcept nogil:
        return self.orientation + self.source[start] * MOVES + move

    cdef inline i32 by_last(self, i32 end, i32 move) noexcept nogil:
        return self.orientation + (self.source_ranks.count + self.source[end - 1]) * MOVES + move

    def of_translations(
        self,
        const i32[::1] source,
        const i32[:, ::1] words,
        const i32[:, ::1] phrases,
        const i32[:, ::1] links,
        const i64[:, ::1] starts,
    ):
        """The indicators of a sentence's NBest, end to end, and how many each translation fires."""
        counts = np.zeros(starts.shape[0] - 1, np.int64)
        cdef i64[::1] count = counts
        cdef i64 rank, link, phrase, word, before
        cdef i32 start, end, first, move
        with nogil:
            self.begin(&source[0] if source.shape[0] else NULL, source.shape[0])
            self.fired.clear()
            for rank in range(count.shape[0]):
                link, end, before = starts[rank, 2], 0, self.fired.size()
                for phrase in range(starts[rank, 1], starts[rank + 1, 1]):
                    move = move_of(end, phrases[phrase, 0])
                    start, end, first = phrases[phrase, 0], phrases[phrase, 1], phrases[phrase, 2]
                    self.target.clear()
                    for word in range(starts[rank, 0] + first, starts[rank, 0] + phrases[phrase, 3]):
                        self.target.push_back(self.target_ranks.of(words[word, 0]))
                    self.links.clear()
                    while link < starts[rank + 1, 2] and start <= links[link, 0] < end:
                        self.links.push_back(Link(links[link, 0] - start, links[link, 1] - first))
                        link += 1
                    if phrases[phrase, 4] == FROM_TABLE:
                        self.fire_phrase(start, end)
                    if self.orientation != OFF:
                        self.fired.push_back(self.by_first(start, move))
                        self.fired.push_back(self.by_last(end, move))
                count[rank] = self.fired.size() - before
        if self.fired.empty():
            return np.zeros(0, np.int32), counts
        return np.array(<i32[:self.fired.size()]>self.fired.data()), counts


cdef class SparseFeature(Feature):
    """One column, whose value is the sum of the weights of the indicators that fire."""

    cdef Templates templates
    cdef const float[::1] own

    def __init__(self, i32 column, Templates templates not None, const float[::1] own not None):
        super().__init__(column)
        if own.shape[0] != templates.size:
            raise ValueError(f"{templates.size} indicators have {own.shape[0]} weights")
        self.templates, self.own = templates, own
        self.reads_context = self.anticipates = templates.orientation != OFF

    cdef i32 begin(self, const Sentence* sentence) except -1 nogil:
        return self.templates.begin(sentence.words, sentence.length)

    cdef inline float oriented(self, i32 start, i32 end, i32 move) noexcept nogil:
        return self.own[self.templates.by_first(start, move)] + self.own[self.templates.by_last(end, move)]

    cdef float prepare(self, Option* option, i32 start, i32 end, Arena arena) except? -1 nogil:
        cdef i32 i
        self.templates.fired.clear()
        if option.origin == FROM_TABLE:
            self.templates.target.resize(option.length)
            for i in range(option.length):
                self.templates.target[i] = self.templates.target_ranks.of(option.words[i])
            self.templates.links.resize(option.link_count)
            for i in range(option.link_count):
                self.templates.links[i] = Link(option.links[2 * i], option.links[2 * i + 1])
            self.templates.fire_phrase(start, end)
        option.values[self.column] = 0
        for i in self.templates.fired:
            option.values[self.column] += self.own[i]
        return self.weights[0] * self.oriented(start, end, ONWARD) if self.reads_context else 0

    cdef float anticipate(self, const Step* step) except? -1 nogil:
        cdef float guessed = self.weights[0] * self.oriented(step.start, step.end, ONWARD)
        return SparseFeature.extend(self, step, NULL, NULL) - guessed

    cdef float extend(self, const Step* step, i32* state, float* values) except? -1 nogil:
        cdef float value = self.oriented(step.start, step.end, move_of(step.previous.best.end, step.start))
        if values != NULL:
            values[0] += value
        return self.weights[0] * value
