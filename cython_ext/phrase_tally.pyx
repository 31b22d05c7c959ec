"""Turns the occurrences of one source phrase into its distinct phrase pairs."""

from libc.string cimport memset

from smt._ext.phrase_corpus cimport AlignedCorpus, Link, Sentence, Token
from smt._ext.phrase_numbering cimport KeyNumbers, RunPool
from smt._ext.phrase_orientation cimport ORIENTATIONS
from smt._ext.widths cimport i32, i64, u16, u32

cdef enum:
    SOURCE = 0
    TARGET = 1


cdef inline float _lexical_weight(const Token* tokens, int length) noexcept nogil:
    """A pair holds all the links of its words, so each word's factor is the same in every pair that holds it."""
    cdef float total = 0
    cdef int n
    for n in range(length):
        total += tokens[n].lexical
    return total


cdef class Tally:
    def __init__(self, AlignedCorpus corpus not None, bint by_source):
        self.corpus = corpus
        self.by_source = by_source
        self.link_sets = RunPool()
        self.orientation_sets = RunPool()
        self.target_numbers = KeyNumbers()
        self.variant_numbers = KeyNumbers()

    cdef int add_pairs(self, const vector[Occurrence]& occurrences, vector[Pair]& pairs) except -1 nogil:
        cdef u32 pooled[2 * ORIENTATIONS]
        cdef size_t n, column
        self.group(occurrences)
        if self.by_source:
            memset(pooled, 0, sizeof(pooled))
            for n in range(self.groups.size()):
                for column in range(2 * ORIENTATIONS):
                    pooled[column] += self.groups[n].orientations[column]
        for n in range(self.groups.size()):
            self.add_pair(&self.groups[n], &pooled[0] if self.by_source else &self.groups[n].orientations[0], pairs)
        return 0

    cdef int group(self, const vector[Occurrence]& occurrences) except -1 nogil:
        """Count the occurrences by target phrase, and find the commonest inner links of each."""
        cdef const Occurrence* occurrence
        cdef Variant* variant
        cdef Group* group
        cdef Group empty
        cdef size_t n
        cdef i64 number
        memset(&empty, 0, sizeof(Group))
        self.variants.clear()
        self.groups.clear()
        self.target_numbers.reset(min(occurrences.size(), <size_t>1024))
        self.variant_numbers.reset(min(occurrences.size(), <size_t>1024))
        for n in range(occurrences.size()):
            occurrence = &occurrences[n]
            number = self.variant_numbers.number(occurrence.variant)
            if number == <i64>self.variants.size():
                self.variants.push_back(Variant(occurrence, self.target_numbers.number(occurrence.target), 0))
                self.groups.resize(self.target_numbers.count, empty)
            variant = &self.variants[number]
            variant.count += 1
            group = &self.groups[variant.group]
            group.count += 1
            group.orientations[occurrence.backward] += 1
            group.orientations[ORIENTATIONS + occurrence.forward] += 1
        for n in range(self.variants.size()):
            variant = &self.variants[n]
            group = &self.groups[variant.group]
            if self.beats(variant, group.for_source, SOURCE):
                group.for_source = variant
            if self.beats(variant, group.for_target, TARGET):
                group.for_target = variant
        return 0

    cdef int beats(self, const Variant* ours, const Variant* theirs, int side) except -1 nogil:
        """The commoner links win. Ties go, as in Moses, to the greater list of each word's partners."""
        if theirs == NULL or ours.count != theirs.count:
            return theirs == NULL or ours.count > theirs.count
        self.spell_partners(ours.example, side, self.ours)
        self.spell_partners(theirs.example, side, self.theirs)
        return self.ours > self.theirs

    cdef int spell_links(self, const Occurrence* occurrence) except -1 nogil:
        """Put the inner links of an occurrence into `links`."""
        cdef const Sentence* sentence = &self.corpus.sentences[occurrence.sentence]
        cdef const Link* link = sentence.links + sentence.source[occurrence.source_start].first_link
        cdef i32 stop = occurrence.source_start + occurrence.source_length
        self.links.clear()
        while link < sentence.links + sentence.link_count and link.source < stop:
            self.links.push_back(link.source - occurrence.source_start)
            self.links.push_back(link.target - occurrence.target_start)
            link += 1
        return 0

    cdef int spell_partners(self, const Occurrence* occurrence, int side, vector[u16]& spelling) except -1 nogil:
        """For each word of one side: its partners' positions from 1, then 0."""
        cdef int position
        cdef size_t n
        self.spell_links(occurrence)
        spelling.clear()
        for position in range(occurrence.source_length if side == SOURCE else occurrence.target_length):
            for n in range(0, self.links.size(), 2):
                if self.links[n + side] == position:
                    spelling.push_back(self.links[n + 1 - side] + 1)
            spelling.push_back(0)
        return 0

    cdef int add_pair(self, const Group* group, const u32* orientations, vector[Pair]& pairs) except -1 nogil:
        cdef const Occurrence* direct = group.for_target.example
        cdef const Occurrence* inverse = group.for_source.example
        cdef const Token* target = self.corpus.sentences[direct.sentence].target + direct.target_start
        cdef const Token* source = self.corpus.sentences[inverse.sentence].source + inverse.source_start
        cdef Pair pair
        self.spell_links(direct)
        pair.target = direct.target
        pair.target_start = target - self.corpus.target
        pair.target_length = direct.target_length
        pair.count = group.count
        pair.source_lexical = _lexical_weight(source, inverse.source_length)
        pair.target_lexical = _lexical_weight(target, direct.target_length)
        pair.link_set = self.link_sets.number(self.links.data(), self.links.size())
        pair.orientation_set = self.orientation_sets.number(orientations, sizeof(group.orientations))
        pairs.push_back(pair)
        return 0
