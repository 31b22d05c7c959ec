"""Laying entries out as a PhraseTable."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from smt._ext.phrase_numbering import number_keys
from smt.arrays import Array, Bytes, Floats, Ids, Offsets, offsets_of
from smt.errors import SmtError
from smt.phrases.table import LONGEST_PHRASE, Entry, PhraseTable


@dataclass(frozen=True)
class EntryList:
    """Entries in any order. Source phrase `p` is `source_words[:, source_offsets[p]:source_offsets[p + 1]]`.

    `source` gives each entry's source phrase; several numbers may spell the same one. The rest is as in PhraseTable.
    """

    source_words: Ids
    source_offsets: Offsets
    source: Array
    target_words: Ids
    target_start: Offsets
    target_length: Bytes
    scores: Floats
    link_set: Ids
    link_offsets: Offsets
    links: Bytes
    orientation_set: Ids
    orientations: Floats

    def indexed(self) -> PhraseTable:
        """The table of these entries. Those of one source phrase keep their order."""
        source_keys, keys = word_keys(self.source_words)
        node_key, node_children, node_of_phrase = _trie(keys, self.source_offsets)
        nodes = node_of_phrase[self.source]
        order = np.argsort(nodes, kind="stable")
        return PhraseTable(
            source_keys=source_keys,
            node_key=node_key,
            node_children=node_children,
            node_entries=offsets_of(np.bincount(nodes, minlength=len(node_key))),
            target_words=self.target_words,
            target_start=self.target_start[order],
            target_length=self.target_length[order],
            scores=self.scores.take(order, axis=0),
            link_set=self.link_set[order],
            link_offsets=self.link_offsets,
            links=self.links,
            orientation_set=self.orientation_set[order] if len(self.orientation_set) else self.orientation_set,
            orientations=self.orientations,
        )


def word_keys(words: Ids) -> tuple[Ids, Ids]:
    """One integer for each of `words` (factors, words): PhraseTable's `source_keys`, and each word's key."""
    keys = words[0]
    if len(words) == 1:
        return np.empty((0, 1), np.int32), keys
    for factor in words[1:]:
        distinct, keys = _ranks(keys.astype(np.int64) << 32 | factor)
    rows = np.empty((len(distinct), len(words)), np.int32)
    rows[keys] = words.T
    return rows, keys


def _ranks(values: Offsets) -> tuple[Offsets, Ids]:
    """The distinct values in order, and where each of `values` is among them. Quick when few are distinct."""
    distinct, numbers = number_keys(values)
    ordered, ranks = np.unique(distinct, return_inverse=True)
    return ordered, ranks.astype(np.int32)[numbers]


def _trie(keys: Ids, offsets: Offsets) -> tuple[Ids, Offsets, Offsets]:
    """The `node_key` and `node_children` of the trie of some phrases, and the node of each phrase."""
    lengths = np.diff(offsets)
    nodes = np.zeros(len(lengths), np.int64)
    levels = [np.zeros(1, np.int64)]
    phrases = np.arange(len(lengths))
    for depth in range(lengths.max(initial=0)):
        phrases = phrases[lengths[phrases] > depth]
        edges, ranks = np.unique(nodes[phrases] << 32 | keys[offsets[phrases] + depth], return_inverse=True)
        nodes[phrases] = sum(map(len, levels)) + ranks
        levels.append(edges)
    edges = np.concatenate(levels)
    return edges.astype(np.int32), 1 + offsets_of(np.bincount(edges[1:] >> 32, minlength=len(edges))), nodes


def table_from_entries(entries: Iterable[Entry], source_factors: int = 1, target_factors: int = 1) -> PhraseTable:
    """A table of entries given in any order. Those of one source phrase keep their order."""
    rows = list(entries)
    for row in rows:
        _check(row)
    source_words, source_offsets = _ragged([row.source for row in rows], source_factors, np.int32, "source words")
    target_words, target_offsets = _ragged([row.target for row in rows], target_factors, np.int32, "target words")
    links, link_offsets = _ragged([row.links for row in rows], 2, np.uint8, "links")
    scores = _matrix([row.scores for row in rows], len(rows[0].scores) if rows else 0, np.float32, "scores")
    oriented = [row.orientations for row in rows] if any(len(row.orientations) for row in rows) else []
    return EntryList(
        source_words=source_words.T,
        source_offsets=source_offsets,
        source=np.arange(len(rows)),
        target_words=np.ascontiguousarray(target_words.T),
        target_start=target_offsets[:-1],
        target_length=np.diff(target_offsets).astype(np.uint8),
        scores=scores,
        link_set=np.arange(len(rows), dtype=np.int32),
        link_offsets=link_offsets,
        links=links,
        orientation_set=np.arange(len(oriented), dtype=np.int32),
        orientations=_matrix(oriented, len(oriented[0]) if oriented else 0, np.float32, "orientations"),
    ).indexed()


def _check(entry: Entry) -> None:
    if not 1 <= len(entry.source) <= LONGEST_PHRASE or len(entry.target) > LONGEST_PHRASE:
        raise SmtError(f"{entry}: give 1 to {LONGEST_PHRASE} source words and at most as many target words.")
    if any(number < 0 for word in (*entry.source, *entry.target) for number in word):
        raise SmtError(f"{entry}: a word id is negative. Add the word to its vocabulary first.")
    if not all(0 <= i < len(entry.source) and 0 <= j < len(entry.target) for i, j in entry.links):
        raise SmtError(f"{entry}: a link lies outside the phrases. Count positions from 0 within each phrase.")


def _matrix(rows: Sequence[Sequence[float]], width: int, dtype: Any, what: str) -> Array:
    if any(len(row) != width for row in rows):
        raise SmtError(f"The entries' {what} do not all have {width} values. Give every one the same number.")
    return np.array(rows, dtype).reshape(len(rows), width)


def _ragged(runs: Sequence[Sequence[Sequence[int]]], width: int, dtype: Any, what: str) -> tuple[Array, Offsets]:
    return _matrix([row for run in runs for row in run], width, dtype, what), offsets_of([len(run) for run in runs])
