"""One thread's decoder: from a sentence's ids to the arrays of its best translations."""

from cpython.bytes cimport PyBytes_FromStringAndSize
from cpython.ref cimport PyObject
from libcpp.unordered_set cimport unordered_set
from libcpp.vector cimport vector

from smt._ext.decode_chart cimport Chart, OptionSource
from smt._ext.decode_feature cimport Scorer
from smt._ext.decode_types cimport Arc, Hypothesis, Option, Sentence, Step, covering
from smt._ext.search_beam cimport Stack
from smt._ext.search_paths cimport Paths
from smt._ext.search_stacks cimport Search
from smt._ext.widths cimport i32, i64, mix, u32, u64

import numpy as np

cdef i64 TRIES_PER_DISTINCT = 20


cdef object as_array(const void* data, size_t count, dtype, i32 columns=0):
    array = np.frombuffer(PyBytes_FromStringAndSize(<char*>data, count * np.dtype(dtype).itemsize), dtype)
    return array.reshape(-1, columns) if columns else array


cdef class Worker:
    cdef Scorer scorer
    cdef Search search
    cdef Chart chart
    cdef Paths paths
    cdef list owned
    cdef vector[PyObject*] sources
    cdef i32 source_factors
    cdef Sentence sentence
    cdef Hypothesis empty
    cdef unordered_set[u64] seen
    # The result, as smt.decode.NBest describes it.
    cdef vector[float] scores, features
    cdef vector[i32] words, phrases, links
    cdef vector[i64] ends

    def __init__(self, Scorer scorer not None, sources, Search search not None, i32 source_factors):
        self.scorer, self.search, self.source_factors = scorer, search, source_factors
        self.chart, self.paths, self.owned = Chart(), Paths(), [<OptionSource?>source for source in sources]
        for source in self.owned:
            self.sources.push_back(<PyObject*>source)

    def decode(self, const i32[:, ::1] words, const i32[:, ::1] copies, i64 count, u32 distinct):
        """The `count` best translations, which differ in the target factors whose bits `distinct` sets, if any."""
        cdef i32 length = words.shape[1]
        cdef Stack stack = Stack(&self.empty, 1)
        if words.shape[0] != self.source_factors or copies.size != self.scorer.target_factors * length:
            raise ValueError("a sentence's arrays do not fit the system's factors")
        self.sentence.length = length
        if length:
            self.sentence.words, self.sentence.copies = &words[0, 0], &copies[0, 0]
        with nogil:
            self.chart.clear(length)
            self.scorer.begin(&self.sentence, &self.empty)
            for source in self.sources:
                (<OptionSource>source).collect(&self.sentence, self.chart)
            self.search.strategy.beam.keeps_rivals = count > 1
            self.search.run(self.chart, &stack)
            self.paths.start(stack)
            self.gather(count, distinct)
        return (
            as_array(self.scores.data(), self.scores.size(), np.float32),
            as_array(self.features.data(), self.features.size(), np.float32, self.scorer.weights.size()),
            as_array(self.words.data(), self.words.size(), np.int32, self.scorer.target_factors),
            as_array(self.phrases.data(), self.phrases.size(), np.int32, 5),
            as_array(self.links.data(), self.links.size(), np.int32, 2),
            as_array(self.ends.data(), self.ends.size(), np.int64, 3),
        )

    cdef int gather(self, i64 count, u32 distinct) except -1 nogil:
        cdef i64 tries = count * TRIES_PER_DISTINCT
        self.scores.clear()
        self.features.clear()
        self.words.clear()
        self.phrases.clear()
        self.links.clear()
        self.ends.assign(3, 0)
        self.seen.clear()
        while <i64>self.scores.size() < count and tries and self.paths.advance():
            tries -= 1
            if not distinct or self.seen.insert(self.digest(distinct)).second:
                self.record()
        return 0

    cdef u64 digest(self, u32 factors) noexcept nogil:
        cdef const Option* option
        cdef u64 digest = 0x243F6A8885A308D3ULL
        cdef i32 word, factor
        cdef size_t arc
        for arc in range(self.paths.arcs.size()):
            option = self.paths.arcs[arc].option
            for word in range(option.length - 1, -1, -1):
                for factor in range(self.scorer.target_factors):
                    if factors >> factor & 1:
                        digest = mix(digest, <u32>option.words[factor * option.length + word])
        return digest

    cdef int record(self) except -1 nogil:
        """Append the current path. The search kept only totals, so its feature values are worked out here."""
        cdef size_t first_value = self.features.size()
        cdef i32 place, written = 0
        cdef const Arc* arc
        cdef Step step
        self.scores.push_back(self.paths.score)
        self.features.resize(first_value + self.scorer.weights.size(), 0)
        for place in range(<i32>self.paths.arcs.size() - 1, -1, -1):
            arc = self.paths.arcs[place]
            step = Step(
                arc.previous, arc.option, arc.start, arc.end, covering(arc.previous.coverage, arc.start, arc.end),
                place == 0,
            )
            self.scorer.explain(&step, &self.features[first_value])
            self.record_phrase(arc, written)
            written += arc.option.length
        self.ends.push_back(self.words.size() // self.scorer.target_factors)
        self.ends.push_back(self.phrases.size() // 5)
        self.ends.push_back(self.links.size() // 2)
        return 0

    cdef int record_phrase(self, const Arc* arc, i32 written) except -1 nogil:
        cdef const Option* option = arc.option
        cdef i32 i, factor
        for i in range(option.length):
            for factor in range(self.scorer.target_factors):
                self.words.push_back(option.words[factor * option.length + i])
        for i in range(option.link_count):
            self.links.push_back(arc.start + option.links[2 * i])
            self.links.push_back(written + option.links[2 * i + 1])
        self.phrases.push_back(arc.start)
        self.phrases.push_back(arc.end)
        self.phrases.push_back(written)
        self.phrases.push_back(written + option.length)
        self.phrases.push_back(option.origin)
        return 0
