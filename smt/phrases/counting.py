"""Counting phrase pairs in three rounds of jobs, none of which holds more than a share of them.

Each part of the corpus is counted into a sorted run. The runs are merged band by band of source phrases. What each pair
adds to its target phrase is sent to a bucket by that phrase's hash, where it is summed.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np

from smt._ext.phrase_corpus import AlignedCorpus
from smt._ext.phrase_count import count_pairs
from smt._ext.phrase_finder import Finder
from smt._ext.phrase_merge import merge_runs
from smt._ext.phrase_totals import target_totals
from smt.arrays import Array, Bytes, Hashes, Offsets, offsets_of, slices
from smt.phrases.lexical import WordPairs, lexical_factors, linked_words
from smt.phrases.orientation import ReorderingModel
from smt.phrases.parts import Part
from smt.work import Progress, Workspace, counted

_BAND_WORDS = 1 << 23  # of the runs, of 4 bytes each
_SAMPLES_PER_BAND = 1024
_BANDS_PER_BUCKET = 2


class Band(NamedTuple):
    """What cython_ext/phrase_pairs.pxd describes, as bytes, and the pools that the pairs refer to."""

    nodes: Bytes
    pairs: Bytes
    link_sets: tuple[Bytes, Offsets]
    orientation_sets: tuple[Bytes, Offsets]
    totals: Sequence[Bytes]


class _Run(NamedTuple):
    words: Array
    heads: Hashes
    offsets: Offsets


@dataclass(frozen=True)
class Counting:
    max_length: int
    reordering: ReorderingModel | None
    workspace: Workspace
    threads: int | None
    progress: Progress

    def count(self, parts: Sequence[Part]) -> tuple[list[Band], Offsets]:
        """One or more bands in the order of their phrases, and how many pairs have each count."""
        nodes, pairs, uses, link_sets, orientation_sets, by_count = zip(*self._merged(parts), strict=True)
        buckets = (slices(uses, bucket) for bucket in range(len(uses[0][1]) - 1))
        totals = list(self.workspace.collect(_sum_targets, buckets, self.threads))
        answers = (slices(totals, band) for band in range(len(nodes)))
        return list(map(Band, nodes, pairs, link_sets, orientation_sets, answers)), np.sum(by_count, axis=0)

    def _merged(self, parts: Sequence[Part]) -> list[tuple[Bytes, Bytes, *tuple[tuple[Bytes, Offsets], ...], Offsets]]:
        workspace, threads, model = self.workspace, self.threads, self.reordering
        job = partial(
            _count_pairs, linked_words(parts, workspace, threads), self.max_length, model.kind if model else None
        )
        runs = list(counted(workspace.collect(job, parts, threads), self.progress, "Extracting phrases", len(parts)))
        cuts = _band_starts(runs)
        ragged = [(run.words, run.offsets[np.r_[0, np.searchsorted(run.heads, cuts), len(run.heads)]]) for run in runs]
        count = len(cuts) + 1
        merge = partial(
            merge_runs,
            part_starts=[part.starts[1] for part in parts],
            max_length=self.max_length,
            by_source=model is not None and model.conditioned == "f",
            bucket_count=-(-count // _BANDS_PER_BUCKET),
        )
        merged = workspace.collect(merge, (slices(ragged, band) for band in range(count)), threads)
        return list(counted(merged, self.progress, "Merging phrases", count))


def _count_pairs(words: WordPairs, max_length: int, reordering: str | None, part: Part) -> _Run:
    source_factors, target_factors = lexical_factors(words, part)
    corpus = AlignedCorpus(
        (*part.source, source_factors),
        (*part.target, target_factors),
        np.ascontiguousarray(part.links.pairs, np.int32),
        np.ascontiguousarray(part.links.offsets, np.int64),
        part.marks,
    )
    return _Run(*count_pairs(part.source[0], Finder(corpus, max_length, reordering)))


def _band_starts(runs: Sequence[_Run]) -> Hashes:
    """The heads at which the second and later bands start, from samples that lie evenly in the runs."""
    step = max(1, _BAND_WORDS // _SAMPLES_PER_BAND)
    places = (np.searchsorted(run.offsets, np.arange(0, len(run.words), step), side="right") - 1 for run in runs)
    samples = np.sort(np.concatenate([run.heads[place] for run, place in zip(runs, places, strict=True)]))
    return np.unique(samples[_BAND_WORDS // step :: _BAND_WORDS // step])


def _sum_targets(uses: Sequence[Bytes]) -> tuple[Bytes, Offsets]:
    """The answer to each band's uses."""
    return target_totals(np.concatenate(uses)), offsets_of(list(map(len, uses)))
