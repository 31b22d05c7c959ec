"""Finds the occurrences of phrase pairs that start at one source token."""

from smt._ext.phrase_corpus cimport NOWHERE, AlignedCorpus, Link, Sentence, Span, Token, is_aligned, widen
from smt._ext.phrase_orientation cimport BACKWARD, FORWARD, orientation
from smt._ext.widths cimport i32, i64, mix, prefetch, u32, u64

# The two hashes are mixed together, so with one seed they could cancel.
cdef u64 WORDS_SEED = 0x243F6A8885A308D3ULL
cdef u64 LINKS_SEED = 0xA4093822299F31D1ULL


cdef inline void _fetch(const Token* tokens) noexcept nogil:
    cdef int line
    for line in range(4):
        prefetch(<const char*>tokens + 64 * line)


cdef inline Span _partners_of(const Sentence* sentence, Span target) noexcept nogil:
    cdef Span partners = Span(NOWHERE, -1)
    cdef i32 position
    for position in range(target.first, target.last + 1):
        widen(&partners, sentence.target[position].partners)
    return partners


cdef class Finder:
    """`reordering` is the kind of model to find orientations for, or None."""

    def __init__(self, AlignedCorpus corpus not None, i32 max_length, reordering):
        self.corpus = corpus
        self.max_length = max_length
        self.oriented = reordering is not None
        self.block_limit = {"phrase": max_length, "hier": NOWHERE}.get(reordering, 0)
        self.found.resize(max_length + 1)

    cdef void fetch_source(self, i64 token) noexcept nogil:
        """Start to load the source side of what `find(token)` reads."""
        _fetch(self.corpus.source + token)
        if self.corpus.source_marks != NULL:
            prefetch(self.corpus.source_marks + token)

    cdef void fetch_target(self, i64 token) noexcept nogil:
        """Start to load the rest, once the source side has arrived."""
        cdef const Token* source = self.corpus.source + token
        cdef const Sentence* sentence = &self.corpus.sentences[source.sentence]
        cdef const Token* target = sentence.target + max(source.partners.last, source[1].partners.last) - 1
        prefetch(sentence.links + source.first_link)
        _fetch(target - 1)
        if self.corpus.target_marks != NULL:
            prefetch(self.corpus.target_marks + (target - self.corpus.target))

    cdef int find(self, i64 token) except -1 nogil:
        cdef i32 number = self.corpus.source[token].sentence
        cdef const Sentence* sentence = &self.corpus.sentences[number]
        cdef i32 first = self.corpus.source + token - sentence.source, last
        cdef const Link* anchor = sentence.links + sentence.source[first].first_link
        cdef const Link* link = anchor
        cdef Span core = Span(NOWHERE, -1), reached
        cdef u64 shape = LINKS_SEED  # a hash of the links so far, placed against the first of them
        for last in range(first, first + min(self.max_length, sentence.source_length - first)):
            widen(&core, sentence.source[last].partners)
            if core.last < 0:
                continue
            if core.last - core.first >= self.max_length:
                break
            reached = _partners_of(sentence, core)
            if reached.first < first:
                break
            if reached.last > last:
                continue
            while link < sentence.links + sentence.link_count and link.source <= last:
                shape = mix(shape, <u64>(link.source - first) << 32 | <u32>(link.target - anchor.target))
                link += 1
            self.add_targets(number, Span(first, last), core, shape, anchor.target)
        return 0

    cdef int add_targets(self, i32 number, Span source, Span core, u64 shape, i32 anchor) except -1 nogil:
        """Add an occurrence for the target span `core`, and for each way to extend it over unaligned words."""
        cdef const Sentence* sentence = &self.corpus.sentences[number]
        cdef Occurrence occurrence
        cdef i32 first, last
        cdef u64 words
        occurrence.sentence = number
        occurrence.source_start = source.first
        occurrence.source_length = source.last - source.first + 1
        occurrence.backward = occurrence.forward = 0
        for first in range(core.first, max(core.last - self.max_length, -1), -1):
            if first < core.first and is_aligned(sentence.target + first):
                break
            if self.oriented:
                occurrence.backward = orientation(sentence, source, first - 1, BACKWARD, self.block_limit)
            occurrence.target_start = first
            words = WORDS_SEED
            for last in range(first, first + min(self.max_length, sentence.target_length - first)):
                if last > core.last and is_aligned(sentence.target + last):
                    break
                words = mix(words, sentence.target[last].key)
                if last < core.last or not self.keeps_marks(sentence, source, Span(first, last)):
                    continue
                if self.oriented:
                    occurrence.forward = orientation(sentence, source, last + 1, FORWARD, self.block_limit)
                occurrence.target = words
                occurrence.variant = mix(mix(shape, anchor - first), words)
                occurrence.target_length = last - first + 1
                self.found[occurrence.source_length].push_back(occurrence)
        return 0

    cdef bint keeps_marks(self, const Sentence* sentence, Span source, Span target) noexcept nogil:
        """Whether the target repeats the source's marks or, if there are none, gains none without a link."""
        if self.corpus.source_marks == NULL:
            return True
        cdef const u64* source_marks = self.corpus.source_marks + (sentence.source - self.corpus.source)
        cdef const u64* target_marks = self.corpus.target_marks + (sentence.target - self.corpus.target)
        cdef u64 wanted = 0, given = 0
        cdef i32 position
        for position in range(source.first, source.last + 1):
            wanted += source_marks[position]
        for position in range(target.first, target.last + 1):
            given += target_marks[position]
            if not wanted and target_marks[position] and not is_aligned(sentence.target + position):
                return False
        return not wanted or wanted == given
