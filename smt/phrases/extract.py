"""Phrase extraction and scoring."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import NamedTuple, get_args

import numpy as np

from smt._ext.phrase_corpus import AlignedCorpus
from smt._ext.phrase_count import Level, count_pairs, sorted_tokens
from smt._ext.phrase_finder import Finder
from smt._ext.phrase_numbering import RunPool
from smt._ext.phrase_score import Columns, Scorer
from smt._ext.phrase_tally import Tally
from smt.arrays import Floats, Hashes, Ids, Offsets, offsets_of
from smt.corpus.links import Links
from smt.corpus.text import Text
from smt.errors import SmtError
from smt.phrases.lexical import lexical_factors
from smt.phrases.orientation import ReorderingModel
from smt.phrases.side import Side
from smt.phrases.smoothing import Smoothing, discounts, orientation_scores
from smt.phrases.table import LONGEST_PHRASE, PhraseTable
from smt.work import Progress, ordered_map, silent

_SHARD_TOKENS = 1 << 16
_MOST_PAIRS = np.iinfo(np.int32).max


@dataclass(frozen=True)
class PhraseSettings:
    """How a phrase table is made.

    Attributes:
        max_length: The most words on either side of a pair.
        smoothing: How the two phrase probabilities are smoothed.
        keep: If not 0, only this many entries are stored for a source phrase, once all have been scored.
    """

    max_length: int = 7
    smoothing: Smoothing = "none"
    keep: int = 0

    def __post_init__(self) -> None:
        if not 1 <= self.max_length <= LONGEST_PHRASE:
            raise SmtError(f"max_length is {self.max_length}. Give a phrase length from 1 to {LONGEST_PHRASE}.")
        if self.smoothing not in get_args(Smoothing):
            raise SmtError(f"smoothing is {self.smoothing!r}. Choose from {', '.join(get_args(Smoothing))}.")
        if self.keep < 0:
            raise SmtError(f"keep is {self.keep}. Give the entries to keep for each source phrase, or 0 for all.")


_DEFAULTS = PhraseSettings()


class _Piece(NamedTuple):
    """One shard's nodes of one depth, with the table's number for each of the shard's link and orientation sets."""

    depth: int
    level: Level
    link_sets: Ids
    orientation_sets: Ids


class _Extraction:
    """One run of extraction: pairs are counted shard by shard, then scored against the totals of all shards."""

    def __init__(
        self, settings: PhraseSettings, reordering: ReorderingModel | None, threads: int | None, progress: Progress
    ) -> None:
        self._settings, self._reordering, self._threads, self._progress = settings, reordering, threads, progress
        self._scorer, self._link_sets, self._orientation_sets = Scorer(), RunPool(), RunPool()

    def run(
        self, source: Side, target: Side, links: Links, marks: tuple[Hashes, Hashes] | None, with_counts: bool
    ) -> tuple[PhraseTable, Offsets]:
        self._progress("Extracting phrases", 0, 0)
        counted = self._count(_aligned_corpus(source, target, links, marks), source.keys)
        pieces = sorted(counted, key=lambda piece: piece.depth)
        nodes = [piece.level.nodes() for piece in pieces]
        root = [0, sum(len(rows) for piece, rows in zip(pieces, nodes, strict=True) if piece.depth == 1), 0]
        keys, children, pairs = np.concatenate([np.array([root], np.int32), *nodes]).T
        keep = min(self._settings.keep or _MOST_PAIRS, _MOST_PAIRS)
        node_entries = offsets_of(np.minimum(pairs, keep))
        columns = Columns(node_entries[-1], with_counts)
        self._score(pieces, node_entries[1 + offsets_of([len(rows) for rows in nodes])], keep, columns)
        link_bytes, link_offsets = self._link_sets.arrays()
        counts = columns.arrays.pop("counts")
        table = PhraseTable(
            source_keys=source.key_rows,
            node_key=keys.copy(),
            node_children=1 + offsets_of(children),
            node_entries=node_entries,
            target_words=target.words,
            link_offsets=link_offsets // 2,
            links=link_bytes.reshape(-1, 2),
            orientations=self._orientations(),
            **columns.arrays,
        )
        return table if self._reordering else replace(table, orientation_set=np.empty(0, np.int32)), counts

    def _count(self, corpus: AlignedCorpus, keys: Ids) -> Iterator[_Piece]:
        model = self._reordering

        def count(items: Hashes) -> tuple[list[Level], Tally]:
            finder = Finder(corpus, self._settings.max_length, model.kind if model else None)
            tally = Tally(corpus, model is not None and model.conditioned == "f")
            return count_pairs(items, finder, tally), tally

        shards = _shards(keys)
        for done, (levels, tally) in enumerate(ordered_map(count, shards, self._threads, ahead=4), 1):
            sets = self._link_sets.absorb(tally.link_sets), self._orientation_sets.absorb(tally.orientation_sets)
            for depth, level in enumerate(levels, 1):
                self._scorer.add(level)
                yield _Piece(depth, level, *sets)
            self._progress("Extracting phrases", done, len(shards))

    def _score(self, pieces: Sequence[_Piece], first_rows: Offsets, keep: int, columns: Columns) -> None:
        smoothing = self._settings.smoothing
        self._scorer.smooth(discounts(smoothing, self._scorer.counts_of_counts()), smoothing == "kneser-ney")

        def score(number: int) -> None:
            _, level, link_sets, orientation_sets = pieces[number]
            self._scorer.score(level, link_sets, orientation_sets, keep, columns, first_rows[number])

        for done, _ in enumerate(ordered_map(score, range(len(pieces)), self._threads), 1):
            self._progress("Scoring phrases", done, len(pieces))

    def _orientations(self) -> Floats:
        if self._reordering is None:
            return np.empty((0, 0), np.float32)
        counts = self._orientation_sets.arrays()[0].view(np.uint32).reshape(-1, 2, 4)
        return orientation_scores(counts, self._reordering)


def _aligned_corpus(source: Side, target: Side, links: Links, marks: tuple[Hashes, Hashes] | None) -> AlignedCorpus:
    if marks is not None:
        if [len(side) for side in marks] != [len(source.keys), len(target.keys)]:
            raise SmtError("The marks do not match the corpus. Give one for each source token and each target token.")
        marks = np.ascontiguousarray(marks[0], np.uint64), np.ascontiguousarray(marks[1], np.uint64)
    source_factors, target_factors = lexical_factors(source, target, links)
    return AlignedCorpus(
        (source.keys, source.offsets, source_factors),
        (target.keys, target.offsets, target_factors),
        np.ascontiguousarray(links.pairs, np.int32),
        np.ascontiguousarray(links.offsets, np.int64),
        marks,
    )


def _shards(keys: Ids) -> list[Hashes]:
    """The source tokens in slices that split no word. They depend on the corpus alone."""
    items = sorted_tokens(keys)
    word_starts = offsets_of(np.bincount(keys))
    cuts = word_starts[np.searchsorted(word_starts, np.arange(0, len(keys), _SHARD_TOKENS))]
    return [items[start:stop] for start, stop in pairwise(sorted({*cuts.tolist(), len(keys)}))]


def extract_phrases(
    source: Sequence[Text],
    target: Sequence[Text],
    links: Links,
    settings: PhraseSettings = _DEFAULTS,
    reordering: ReorderingModel | None = None,
    *,
    marks: tuple[Hashes, Hashes] | None = None,
    threads: int | None = None,
    progress: Progress = silent,
) -> PhraseTable:
    """The phrase pairs that agree with `links`, best first for each source phrase. Each side is a list of factors.

    The scores are p(source | target), lex(source | target), p(target | source) and lex(target | source).

    `marks` has a number for each source token and each target token, 0 for most. An occurrence is not counted if its
    source marks have a wrapping sum other than 0 that its target marks lack, or if their sum is 0 and it holds a
    marked target token without a link.
    """
    extraction = _Extraction(settings, reordering, threads, progress)
    return extraction.run(Side.of(source), Side.of(target), links, marks, with_counts=False)[0]


def extract_with_counts(
    source: Sequence[Text],
    target: Sequence[Text],
    links: Links,
    settings: PhraseSettings = _DEFAULTS,
    reordering: ReorderingModel | None = None,
    *,
    threads: int | None = None,
    progress: Progress = silent,
) -> tuple[PhraseTable, Offsets]:
    """`extract_phrases`, and a row for each entry: how often its target, its source and the pair were extracted."""
    extraction = _Extraction(settings, reordering, threads, progress)
    return extraction.run(Side.of(source), Side.of(target), links, None, with_counts=True)


def extract_orientations(
    source: Sequence[Text],
    target: Sequence[Text],
    links: Links,
    reordering: ReorderingModel,
    max_length: int = _DEFAULTS.max_length,
    *,
    threads: int | None = None,
    progress: Progress = silent,
) -> PhraseTable:
    """A table with orientations and no scores. Conditioned on "f", each source phrase has one entry, with no target."""
    by_source = reordering.conditioned == "f"
    settings = PhraseSettings(max_length, keep=int(by_source))
    table = extract_phrases(source, target, links, settings, reordering, threads=threads, progress=progress)
    return replace(
        table,
        target_length=np.zeros_like(table.target_length) if by_source else table.target_length,
        scores=np.empty((len(table), 0), np.float32),
        link_set=np.zeros_like(table.link_set),
        link_offsets=np.zeros(2, np.int64),
        links=np.empty((0, 2), np.uint8),
    )
