"""The options that the tables give, along each path of mapping steps."""

from cpython.ref cimport PyObject
from cython.operator cimport dereference
from libcpp.unordered_map cimport unordered_map
from libcpp.vector cimport vector

from smt._ext.decode_arena cimport Arena, take
from smt._ext.decode_chart cimport Chart, OptionSource, sort_options
from smt._ext.decode_feature cimport Scorer
from smt._ext.decode_types cimport NO_WORD, Option, OptionList, Sentence
from smt._ext.options_steps cimport Drafts, MappingStep, Translation, keep_best
from smt._ext.widths cimport i32, mix, u32, u64

cdef size_t CACHE_BYTES = 48 << 20
cdef u64 KEY_SEED = 0x243F6A8885A308D3ULL  # a seed that equals a word id would cancel it

cdef struct Path:
    size_t first_step    # its steps are steps[first_step:end_step]; the first is a Translation
    size_t end_step
    i32 backoff          # if not 0, it serves only spans of up to this many words that no earlier path translates


cdef class MappedOptions(OptionSource):
    """A source phrase's options depend on its words alone, so they are built once and kept, up to a size."""

    cdef Scorer scorer
    cdef list owned
    cdef vector[Path] paths
    cdef vector[PyObject*] steps, translations
    cdef i32 source_factors, longest
    cdef size_t step_limit
    cdef Arena scratch, kept
    cdef unordered_map[u64, OptionList] cache
    cdef Drafts drafts, found

    def __init__(self, Scorer scorer not None, paths, i32 source_factors, i32 longest, size_t step_limit):
        """`paths` holds (steps, backoff). After each step but a path's first, `step_limit` options go on."""
        self.scorer, self.source_factors, self.longest, self.step_limit = scorer, source_factors, longest, step_limit
        self.scratch, self.kept, self.owned = Arena(), Arena(), []
        for steps, backoff in paths:
            if not isinstance(steps[0], Translation):
                raise ValueError("a path must begin with a translation step")
            self.paths.push_back(Path(self.steps.size(), self.steps.size() + len(steps), backoff))
            for step in steps:
                self.owned.append(<MappingStep?>step)
                self.steps.push_back(<PyObject*>step)
        for step in dict.fromkeys(self.owned):
            if isinstance(step, Translation):
                self.translations.push_back(<PyObject*>step)

    cdef int collect(self, const Sentence* sentence, Chart chart) except -1 nogil:
        cdef i32 start, word, factor
        cdef u64 key
        cdef bint all_known
        cdef OptionList options
        if self.kept.taken > CACHE_BYTES:
            self.kept.reset()
            self.cache.clear()
        for start in range(sentence.length):
            for step in self.translations:
                (<Translation>step).node = 0
            key, all_known = KEY_SEED, True
            for word in range(start, min(sentence.length, start + self.longest)):
                if chart.reserved[word] or not self.follow(sentence, word):
                    break
                for factor in range(self.source_factors):
                    key = mix(key, <u32>sentence.words[factor * sentence.length + word])
                    all_known = all_known and sentence.words[factor * sentence.length + word] != NO_WORD
                if all_known:
                    self.recall(key, start, word + 1, &options)
                else:
                    self.build(start, word + 1, chart.arena, &options)
                chart.add(start, word + 1, options)
        return 0

    cdef bint follow(self, const Sentence* sentence, i32 word) noexcept nogil:
        """Lengthen the span by a word in every table. False once no table has a phrase that starts so."""
        cdef bint alive = False
        for step in self.translations:
            if (<Translation>step).node >= 0:
                (<Translation>step).node = (<Translation>step).table.child(
                    (<Translation>step).node, sentence.words + word, sentence.length
                )
                alive = alive or (<Translation>step).node >= 0
        return alive

    cdef int recall(self, u64 key, i32 start, i32 end, OptionList* options) except -1 nogil:
        cdef unordered_map[u64, OptionList].iterator place = self.cache.find(key)
        if place != self.cache.end():
            options[0] = dereference(place).second
        else:
            self.build(start, end, self.kept, options)
            self.cache[key] = options[0]
        return 0

    cdef int build(self, i32 start, i32 end, Arena arena, OptionList* options) except -1 nogil:
        cdef size_t i
        self.scratch.reset()
        self.found.clear()
        for path in self.paths:
            if path.backoff and (end - start > path.backoff or not self.found.empty()):
                continue
            (<Translation>self.steps[path.first_step]).start(self.drafts, self.scratch)
            for i in range(path.first_step + 1, path.end_step):
                (<MappingStep>self.steps[i]).apply(self.drafts, self.scratch)
                keep_best(self.drafts, self.step_limit, self.scorer)
            self.found.insert(self.found.end(), self.drafts.begin(), self.drafts.end())
        options[0] = OptionList(<Option**>take(arena, self.found.size() * sizeof(Option*)), self.found.size())
        for i in range(self.found.size()):
            options.items[i] = self.scorer.copy_option(self.found[i], arena)
            self.scorer.prepare(options.items[i], start, end, arena)
        sort_options(options.items, options.count)
        return 0
