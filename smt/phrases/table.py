"""The one stored form of translation, reordering and generation tables."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple, TypeAlias

import numpy as np

from smt.arrays import Array, Bytes, Floats, Ids, Offsets
from smt.corpus.store import Component

LONGEST_PHRASE = 255
"""Lengths and inner links are stored in bytes."""

LEVELS = 256
"""The values that a quantized score can have."""

_POSITIONS = {
    "node_children": np.int64,
    "node_entries": np.int64,
    "target_start": np.int64,
    "link_set": np.int32,
    "link_offsets": np.int64,
    "orientation_set": np.int32,
}
"""The arrays that are stored as unsigned numbers of 16 or 32 bits where that holds them, with their full types."""

Word: TypeAlias = tuple[int, ...]
"""One id per factor."""


class Entry(NamedTuple):
    """One row of a table. Scores and orientations are natural logarithms; a link is (source, target) position."""

    source: Sequence[Word]
    target: Sequence[Word]
    scores: Sequence[float]
    links: Sequence[tuple[int, int]] = ()
    orientations: Sequence[float] = ()


@dataclass(frozen=True)
class PhraseTable:
    """Source phrases in a trie, each with a run of entries. Ids are those of the system's vocabularies.

    Attributes:
        source_keys: (keys, source factors), rows sorted. With several source factors, a word's key in the trie is the
            number of its row here. With one, there are no rows and the key is the word's id.
        node_key: (nodes,) The key that leads to each node. Node 0 is the root, and nodes lie breadth first.
        node_children: (nodes + 1,) Node n's children are nodes `node_children[n]:node_children[n + 1]`, by key.
        node_entries: (nodes + 1,) Its entries are `node_entries[n]:node_entries[n + 1]`.
        target_words: (target factors, words) A pool of words that entries may share.
        target_start: (entries,) Where each entry's target phrase starts in the pool.
        target_length: (entries,) Its length.
        scores: (entries, scores) Natural logarithms, in Moses's order. A table of orientations alone has no column.
        link_set: (entries,) Which set of inner links each entry has.
        link_offsets: (sets + 1,) Set s is `links[link_offsets[s]:link_offsets[s + 1]]`.
        links: (links, 2) Source and target position within the phrase pair.
        orientation_set: (entries,) Each entry's row of `orientations`; empty if the table has none.
        orientations: (rows, orientations) Natural logarithms of the reordering probabilities, in Moses's order.
        levels: (scores, LEVELS) If it has rows, `scores` holds bytes, which stand for these values of their column.
    """

    source_keys: Ids
    node_key: Ids
    node_children: Offsets
    node_entries: Offsets
    target_words: Ids
    target_start: Offsets
    target_length: Bytes
    scores: Array
    link_set: Ids
    link_offsets: Offsets
    links: Bytes
    orientation_set: Ids
    orientations: Floats
    levels: Floats = field(default_factory=lambda: np.empty((0, LEVELS), np.float32))

    def __len__(self) -> int:
        return len(self.target_start)

    def entries(self) -> Iterator[Entry]:
        """Every entry, made of tuples, in the order of the source phrases' ids."""
        pending: list[tuple[int, tuple[Word, ...]]] = [(0, ())]
        while pending:
            node, source = pending.pop()
            for index in range(self.node_entries[node], self.node_entries[node + 1]):
                yield self._entry(index, source)
            children = range(self.node_children[node], self.node_children[node + 1])
            pending.extend((child, (*source, self._source_word(child))) for child in reversed(children))

    def _source_word(self, node: int) -> Word:
        key = int(self.node_key[node])
        return tuple(self.source_keys[key].tolist()) if len(self.source_keys) else (key,)

    def _entry(self, index: int, source: Sequence[Word]) -> Entry:
        start, link_set = int(self.target_start[index]), self.link_set[index]
        target = self.target_words[:, start : start + int(self.target_length[index])].T.tolist()
        links = self.links[self.link_offsets[link_set] : self.link_offsets[link_set + 1]].tolist()
        orientations = self.orientations[self.orientation_set[index]].tolist() if len(self.orientation_set) else ()
        scores = self._values(self.scores[index]).tolist()
        return Entry(source, tuple(map(tuple, target)), tuple(scores), tuple(map(tuple, links)), tuple(orientations))

    def pack(self) -> Component:
        """Version 2 is that of quantized tables alone."""
        arrays = vars(self) | {name: _narrowed(vars(self)[name]) for name in _POSITIONS}
        if not len(self.levels):
            del arrays["levels"]
        return Component("phrase-table", 2 if len(self.levels) else 1, arrays)

    def widened(self) -> "PhraseTable":
        """With each array in its full type, which one that was stored need not have."""
        positions = {name: vars(self)[name].astype(kind, copy=False) for name, kind in _POSITIONS.items()}
        return replace(self, **positions, scores=self._values(self.scores), levels=self.levels[:0])

    def _values(self, scores: Array) -> Floats:
        return self.levels[np.arange(len(self.levels)), scores] if len(self.levels) else scores

    @classmethod
    def unpack(cls, component: Component) -> "PhraseTable":
        return cls(**component.expect("phrase-table", 2).arrays)


def _narrowed(values: Array) -> Array:
    highest = values.max(initial=0)
    if values.min(initial=0) < 0 or highest >= 2**32:
        return values
    return values.astype(np.uint16 if highest < 2**16 else np.uint32, copy=False)
