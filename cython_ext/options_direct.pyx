"""The options that need no table: those that the caller gives, and copies of unknown words."""

from libcpp.vector cimport vector

from smt._ext.decode_arena cimport take
from smt._ext.decode_chart cimport Chart, OptionSource
from smt._ext.decode_feature cimport Scorer
from smt._ext.decode_types cimport FROM_CALLER, FROM_UNKNOWN, NO_WORD, Option, Sentence
from smt._ext.widths cimport i32, u8

cdef float UNKNOWN_WORD_VALUE = -100
cdef u8[2] FIRST_TO_FIRST = [0, 0]


cdef class GivenOptions(OptionSource):
    """Offers the options of the next sentence, as smt.decode.Given describes them."""

    cdef Scorer scorer
    cdef object given

    def __init__(self, Scorer scorer not None):
        self.scorer, self.given = scorer, None

    def offer(self, given):
        self.given = given or None

    cdef int collect(self, const Sentence* sentence, Chart chart) except -1 nogil:
        if self.given is not None:
            with gil:
                for given in self.given:
                    self.add(given, chart)
        return 0

    cdef int add(self, given, Chart chart) except -1:
        cdef vector[i32] words = [word for factor in given.words for word in factor]
        cdef vector[u8] links = [position for link in given.links for position in link]
        cdef i32 i, start = given.start, end = given.end, length = len(given.words[0])
        cdef Option* option = self.scorer.new_option(length, chart.arena)
        cdef u8* stored_links = <u8*>take(chart.arena, links.size())
        if not 0 <= start < end <= chart.length or <i32>words.size() != length * self.scorer.target_factors:
            raise ValueError("a given option does not fit its sentence")
        for i in range(<i32>words.size()):
            option.words[i] = words[i]
        for i in range(<i32>links.size()):
            stored_links[i] = links[i]
        for column, value in given.values.items():
            if not 0 <= column < self.scorer.weights.size():
                raise ValueError("a given option has a value for no feature")
            option.values[<i32>column] = value
        option.links, option.link_count, option.origin = stored_links, links.size() // 2, FROM_CALLER
        self.scorer.prepare(option, start, end, chart.arena)
        if given.exclusive:
            for i in range(start, end):
                chart.reserved[i] = True
        return chart.add_one(start, end, option)


cdef class UnknownWords(OptionSource):
    """Copies or drops each word that has no option of its own."""

    cdef Scorer scorer
    cdef i32 column

    def __init__(self, Scorer scorer not None, i32 column):
        self.scorer, self.column = scorer, column

    cdef int collect(self, const Sentence* sentence, Chart chart) except -1 nogil:
        cdef Option* option
        cdef i32 word, factor
        for word in range(sentence.length):
            if chart.reserved[word] or chart.options_of(word, word + 1) != NULL:
                continue
            option = self.scorer.new_option(sentence.copies[word] != NO_WORD, chart.arena)
            for factor in range(self.scorer.target_factors * option.length):
                option.words[factor] = sentence.copies[factor * sentence.length + word]
            option.links, option.link_count, option.origin = FIRST_TO_FIRST, option.length, FROM_UNKNOWN
            option.values[self.column] = UNKNOWN_WORD_VALUE
            self.scorer.prepare(option, word, word + 1, chart.arena)
            chart.add_one(word, word + 1, option)
        return 0
