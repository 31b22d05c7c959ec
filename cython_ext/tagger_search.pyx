"""Beam search for the labels of a sentence. The .pxd has the terms."""

import numpy as np

from libc.limits cimport INT_MIN
from libc.string cimport memset

from smt._ext.tagger_weights cimport Weights
from smt._ext.widths cimport i32, i64, mix

cdef i64 CACHE_CELLS = 1 << 23


cdef class Search:
    """One thread's search. `templates` holds lists of (offset, column); `candidates` and `parts` are Texts."""

    def __init__(self, Weights weights, templates, atoms, groups, candidates, parts, i32 width, i32 threshold):
        self.weights, self.atoms, self.groups, self.width, self.threshold = weights, atoms, groups, width, threshold
        self.candidates, self.candidate_offsets = candidates.ids, candidates.offsets
        self.parts, self.part_offsets = parts.ids, parts.offsets
        self.scores.resize(weights.part_count)
        self.features.resize(len(templates))
        self.single.resize(2 * REACH + 1)
        cdef Template shape
        for number, terms in enumerate(templates):
            shape.seed, shape.size = mix(1, number), len(terms)
            for term, (offset, column) in enumerate(terms):
                shape.offsets[term], shape.columns[term] = offset, column
            if any([column == LABEL for _, column in terms]):
                self.history.push_back(shape)
            elif len({offset for offset, _ in terms}) > 1:
                self.joint.push_back(shape)
            else:
                self.single[shape.offsets[0] + REACH].push_back(shape)

    def label(self, const i32[::1] words, const i64[::1] offsets):
        """The labels of `words[offsets[0]:offsets[-1]]`, which `offsets` cuts into sentences."""
        cdef i32[::1] labels = np.empty(offsets[offsets.shape[0] - 1] - offsets[0], np.int32)
        cdef i64 i, start, length
        cdef i64 cells = self.atoms.shape[0] * self.single.size() * self.scores.size()
        self.cache, self.cache_used = np.zeros(min(cells, CACHE_CELLS), np.int32), 0
        self.cached_at.resize(self.single.size())
        with nogil:
            for i in range(<i64>self.single.size()):
                self.cached_at[i].assign(self.atoms.shape[0], -1)
            for i in range(offsets.shape[0] - 1):
                start, length = offsets[i], offsets[i + 1] - offsets[i]
                if length:
                    self.run(&words[start], length, &labels[start - offsets[0]], NULL, 0)
        return np.asarray(labels)

    cdef int run(self, const i32* words, i64 length, i32* labels, const i32* gold, i32 margin) except -1 nogil:
        cdef i64 at, parent, first = 0, end
        self.words, self.length = words, length
        self.paths.assign(1, Path(OUTSIDE, OUTSIDE, 0, 0))
        for at in range(length):
            self._choose(at, gold[at] if gold else OUTSIDE, margin)
            end = self.paths.size()
            if self.choices.size() == 1 and end - first == 1:
                self.paths.push_back(Path(self.choices[0].label, self.paths[first].label, 0, first))
            else:
                for parent in range(first, end):
                    self._extend(at, parent, end)
                while self.paths.back().score < self.paths[end].score - self.threshold:
                    self.paths.pop_back()
                for parent in range(self.paths.size() - 1, end - 1, -1):
                    self.paths[parent].score -= self.paths[end].score
            first = end
        for at in range(length - 1, -1, -1):
            labels[at] = self.paths[first].label
            first = self.paths[first].parent

    cdef int _choose(self, i64 at, i32 gold, i32 margin) except -1 nogil:
        """Fill `choices` with the labels that the words make likely at `at`. Most are settled by the cached sums."""
        cdef i32 group = self.groups[self.words[at]], side
        cdef i64 i, start = self.candidate_offsets[group]
        self.choices.resize(self.candidate_offsets[group + 1] - start)
        for i in range(<i64>self.choices.size()):
            self.choices[i] = Choice(self.candidates[start + i], margin if self.candidates[start + i] != gold else 0)
        if self.choices.size() > 1:
            self._clear_scores()
            for side in range(2 * REACH + 1):
                if not self.single[side].empty():
                    self._add_single(at, side)
            self._rescore_choices()
        if self.choices.size() > 1:
            self._clear_scores()
            self._add(self.joint, at, OUTSIDE, OUTSIDE, self.scores.data())
            self._rescore_choices()

    cdef void _add(self, vector[Template]& shapes, i64 at, i32 label, i32 previous_label, i32* scores) noexcept nogil:
        cdef size_t i
        for i in range(shapes.size()):
            self.features[i] = self.feature(&shapes[i], at, label, previous_label)
        self.weights.add(self.features.data(), shapes.size(), scores)

    cdef void _clear_scores(self) noexcept nogil:
        memset(self.scores.data(), 0, self.scores.size() * sizeof(i32))

    cdef int _rescore_choices(self) except -1 nogil:
        """Add `scores` to each choice, and drop those that now trail too far."""
        cdef Choice* choices = self.choices.data()
        cdef i32 best = INT_MIN
        cdef i64 i, kept = 0, count = self.choices.size()
        for i in range(count):
            choices[i].score += self.label_score(choices[i].label)
            best = max(best, choices[i].score)
        cdef i32 least = best - self.threshold
        for i in range(count):
            if choices[i].score >= least:
                choices[kept] = choices[i]
                kept += 1
        self.choices.resize(kept)

    cdef int _add_single(self, i64 at, i32 side) except -1 nogil:
        cdef i64 i, position = at + side - REACH, size = self.scores.size()
        cdef i32* scores = self.scores.data()
        cdef i32* sums = scores
        cdef i32* place = NULL
        if not self.cached_at.empty() and 0 <= position < self.length:
            place = &self.cached_at[side][self.words[position]]
        if place and place[0] >= 0:
            sums = &self.cache[place[0]]
        else:
            if place and self.cache_used + size <= self.cache.shape[0]:
                place[0] = self.cache_used
                self.cache_used += size
                sums = &self.cache[place[0]]
            self._add(self.single[side], at, OUTSIDE, OUTSIDE, sums)
        if sums != scores:
            for i in range(size):
                scores[i] += sums[i]

    cdef int _extend(self, i64 at, i64 parent, i64 first) except -1 nogil:
        cdef Path path = self.paths[parent]
        cdef Choice choice
        self._clear_scores()
        self._add(self.history, at, path.label, path.previous_label, self.scores.data())
        for choice in self.choices:
            choice.score += path.score + self.label_score(choice.label)
            self._offer(Path(choice.label, path.label, choice.score, parent), first)

    cdef int _offer(self, Path path, i64 first) except -1 nogil:
        """Keep `paths[first:]` the best `width` paths that differ in their last two labels, best first."""
        cdef i64 at = first, end = self.paths.size()
        while at < end and (self.paths[at].label != path.label or self.paths[at].previous_label != path.previous_label):
            at += 1
        if at == end and end - first < self.width:
            self.paths.push_back(path)
        else:
            at = min(at, end - 1)
            if self.paths[at].score >= path.score:
                return 0
        while at > first and self.paths[at - 1].score < path.score:
            self.paths[at] = self.paths[at - 1]
            at -= 1
        self.paths[at] = path
