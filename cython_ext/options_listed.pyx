"""Shows the options that the earlier sources have for a whole sentence."""

from smt._ext.decode_chart cimport Chart, OptionSource
from smt._ext.decode_feature cimport Scorer
from smt._ext.decode_types cimport Option, OptionList, Sentence
from smt._ext.widths cimport i32


cdef class ListedOptions(OptionSource):
    """Calls `take` with the fields of smt.decode.probes.Option for each, best first."""

    cdef Scorer scorer
    cdef object take

    def __init__(self, Scorer scorer not None, take):
        self.scorer, self.take = scorer, take

    cdef int collect(self, const Sentence* sentence, Chart chart) except -1 nogil:
        cdef OptionList* options = chart.options_of(0, sentence.length) if sentence.length else NULL
        cdef i32 i
        if options != NULL:
            with gil:
                for i in range(options.count):
                    self.show(options.items[i])
        return 0

    cdef int show(self, const Option* option) except -1:
        cdef i32 size = option.length
        self.take(
            [[option.words[f * size + i] for i in range(size)] for f in range(self.scorer.target_factors)],
            [option.values[column] for column in range(self.scorer.weights.size())],
            [(option.links[2 * i], option.links[2 * i + 1]) for i in range(option.link_count)],
            option.estimate,
        )
        return 0
