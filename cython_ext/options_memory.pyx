"""The options that near matches in a translation memory suggest.

Where a stretch of the sentence equals one of the match, the match's links say how it was translated. An option that
agrees is rewarded; if there is none, the stored translation of the stretch becomes one.
"""

from libc.string cimport memcmp, memcpy
from libcpp.vector cimport vector

from smt._ext.decode_arena cimport take
from smt._ext.decode_chart cimport Chart, OptionSource, sort_options
from smt._ext.decode_feature cimport Scorer
from smt._ext.decode_types cimport FROM_MEMORY, Option, OptionList, Sentence
from smt._ext.widths cimport i32, u8

cdef enum:
    # The columns. The first three count the source words that agree with a match, by its share of the matches...
    AGREEING = 0
    NEAR = 1          # ... times its similarity,
    VERY_NEAR = 2     # ... and times the similarity's fourth power.
    NEW_PHRASES = 3   # Options that no table offered,
    NEW_WORDS = 4     # and their source words.

cdef i32 SHORT = 10     # spans up to this length are suggested anywhere in a stretch,
cdef i32 MARGIN = 3     # longer ones only this near to both its ends
cdef i32 LONGEST = 255  # links count in bytes

cdef struct Stretch:
    i32 start           # in the sentence
    i32 end
    i32 shift           # from there to the match's source
    i32 low             # the target words that they link to,
    i32 high
    i32 lowest          # and as far as unlinked words go on around those
    i32 highest


cdef class MemoryOptions(OptionSource):
    """`hints()` gives the current sentence's smt.decode.Hint list."""

    cdef Scorer scorer
    cdef i32 column
    cdef object hints
    cdef const i32[::1] pairing
    cdef const i32[:, ::1] words, links
    cdef float rewards[3]
    cdef bint is_strict             # the match's unlinked words may not be left out
    cdef vector[i32] first_link     # by source word of the match, into `links`
    cdef vector[i32] links_before   # by target word, how many links the words before it have

    def __init__(self, Scorer scorer not None, i32 column, hints):
        self.scorer, self.column, self.hints = scorer, column, hints

    cdef int collect(self, const Sentence* sentence, Chart chart) except -1 nogil:
        with gil:
            for hint in self.hints():
                self.load(hint, sentence.length)
                with nogil:
                    self.follow(chart)
        return 0

    cdef int load(self, hint, i32 length) except -1:
        cdef i32 i, source_length = hint.source_length
        self.pairing, self.words, self.links = hint.pairing, hint.words, hint.links
        share, self.is_strict = hint.share * hint.authority, hint.authority > 1
        self.rewards = [share, share * hint.similarity, share * hint.similarity ** 4]
        if self.pairing.shape[0] != length or self.words.shape[0] != self.scorer.target_factors:
            raise ValueError("a hint does not fit its sentence")
        self.first_link.assign(source_length + 1, 0)
        self.links_before.assign(self.words.shape[1] + 1, 0)
        for i in range(self.links.shape[0]):
            if not (0 <= self.links[i, 0] < source_length and 0 <= self.links[i, 1] < self.words.shape[1]):
                self.first_link.assign(source_length + 1, 0)  # a damaged memory suggests nothing
                return 0
            self.first_link[self.links[i, 0] + 1] += 1
            self.links_before[self.links[i, 1] + 1] += 1
        for i in range(source_length):
            self.first_link[i + 1] += self.first_link[i]
        for i in range(self.words.shape[1]):
            self.links_before[i + 1] += self.links_before[i]
        return 0

    cdef int follow(self, Chart chart) except -1 nogil:
        cdef i32 start, end, first = 0
        while first < chart.length:
            end = first + 1
            if self.pairing[first] >= 0 and not chart.reserved[first]:
                while end < chart.length and self.pairing[end] == self.pairing[end - 1] + 1 and not chart.reserved[end]:
                    end += 1
                for start in range(first, end):
                    self.suggest_from(start, end, start - first <= MARGIN, chart)
            first = end
        return 0

    cdef int suggest_from(self, i32 start, i32 stretch_end, bint may_be_long, Chart chart) except -1 nogil:
        cdef i32 end, link, size = self.words.shape[1]
        cdef Stretch s = Stretch(start, start, self.pairing[start] - start, size, 0, 0, 0)
        for end in range(start + 1, min(stretch_end, start + (LONGEST if may_be_long else SHORT)) + 1):
            for link in range(self.first_link[end - 1 + s.shift], self.first_link[end + s.shift]):
                s.low, s.high = min(s.low, self.links[link, 1]), max(s.high, self.links[link, 1] + 1)
            if s.low >= s.high or (end - start > SHORT and stretch_end - end > MARGIN):
                continue
            link = self.first_link[end + s.shift] - self.first_link[start + s.shift]
            if self.links_before[s.high] - self.links_before[s.low] != link:
                continue
            s.end, s.lowest, s.highest = end, s.low, s.high
            while s.lowest and self.links_before[s.lowest - 1] == self.links_before[s.low]:
                s.lowest -= 1
            while s.highest < size and self.links_before[s.highest + 1] == self.links_before[s.high]:
                s.highest += 1
            if not self.reward_agreeing(&s, chart) and s.highest - s.lowest <= LONGEST:
                self.add_new(&s, chart)
        return 0

    cdef i32 usual_length(self, const Stretch* s) noexcept nogil:
        """An unlinked word goes with the phrase after it, or at the end of the sentence with the one before."""
        return (s.highest if s.highest == self.words.shape[1] else s.high) - s.lowest

    cdef bint agrees(self, const Option* option, const Stretch* s) noexcept nogil:
        cdef i32 low
        if self.is_strict and option.length != self.usual_length(s):
            return False
        for low in range(max(s.lowest, s.high - option.length), min(s.low, s.highest - option.length) + 1):
            if memcmp(option.words, &self.words[0, low], option.length * sizeof(i32)) == 0:
                return True
        return False

    cdef bint reward_agreeing(self, const Stretch* s, Chart chart) except -1 nogil:
        """Other sentences share the span's options, so the rewarded ones and their list are copies."""
        cdef OptionList* options = chart.options_of(s.start, s.end)
        cdef bint found = False
        cdef size_t size
        cdef i32 i
        for i in range(options.count if options != NULL else 0):
            if self.agrees(options.items[i], s):
                if not found:
                    size = options.count * sizeof(Option*)
                    options.items = <Option**>memcpy(take(chart.arena, size), options.items, size)
                options.items[i] = self.scorer.copy_option(options.items[i], chart.arena)
                self.reward(options.items[i], s.end - s.start)
                found = True
        if found:
            sort_options(options.items, options.count)
        return found

    cdef void reward(self, Option* option, i32 words) noexcept nogil:
        cdef float gain
        cdef i32 k
        for k in range(AGREEING, VERY_NEAR + 1):
            option.values[self.column + k] += words * self.rewards[k]
            gain = self.scorer.weights[self.column + k] * words * self.rewards[k]
            option.score += gain
            option.estimate += gain

    cdef int add_new(self, const Stretch* s, Chart chart) except -1 nogil:
        cdef i32 length = self.usual_length(s)
        cdef Option* option = self.scorer.new_option(length, chart.arena)
        cdef i32 i, first = self.first_link[s.start + s.shift]
        cdef u8* links
        for i in range(self.scorer.target_factors):
            memcpy(option.words + i * length, &self.words[i, s.lowest], length * sizeof(i32))
        option.link_count = self.first_link[s.end + s.shift] - first
        option.links = links = <u8*>take(chart.arena, 2 * option.link_count)
        for i in range(option.link_count):
            links[2 * i] = self.links[first + i, 0] - s.start - s.shift
            links[2 * i + 1] = self.links[first + i, 1] - s.lowest
        option.origin = FROM_MEMORY
        option.values[self.column + NEW_PHRASES] = 1
        option.values[self.column + NEW_WORDS] = s.end - s.start
        self.scorer.prepare(option, s.start, s.end, chart.arena)
        self.reward(option, s.end - s.start)
        return chart.add_one(s.start, s.end, option)
