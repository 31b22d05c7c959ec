"""Typed slots over a corpus: which source and target tokens hold the same value."""

from dataclasses import dataclass

import numpy as np

from smt.arrays import Hashes, Offsets, even_ranges
from smt.corpus.links import Links
from smt.corpus.text import Text
from smt.text.numbers import number_mark
from smt.text.slots import NumberStyle, slot_of

_BATCH = 1 << 20  # links
_SENTENCE_STEP, _REPEAT_STEP = np.uint64(0x9E3779B97F4A7C15), np.uint64(0xC2B2AE3D27D4EB4F)


def masked(surface: Text, typed: Text) -> Text:
    """`surface` with a slot in place of every value."""
    positions = _slot_positions(typed)
    return _with_slots(surface, positions, typed, positions)


@dataclass(frozen=True)
class Matches:
    """The tokens, counted from the start of each side, that hold equal values in one pair, in the source's order.

    A value that the other side lacks is no slot but stays a word, so a phrase pair never gains or loses a slot.
    """

    source: Text
    target: Text
    source_tokens: Offsets
    target_tokens: Offsets

    @classmethod
    def find(cls, source: Text, target: Text) -> "Matches":
        """Both sides are as typed. Repeats of one value pair up in their order."""
        marks = _word_marks(target)
        first, second = _slot_positions(source), np.flatnonzero((marks != 0)[target.ids])
        keys = _keys(source, _word_marks(source), first), _keys(target, marks, second)
        _, left, right = np.intersect1d(*keys, return_indices=True)
        order = np.argsort(left)
        return cls(source, target, first[left[order]], second[right[order]])

    def mask(self, source: Text, target: Text) -> tuple[Text, Text]:
        """The surface factors with slots, which the source's value names on both sides."""
        return (
            _with_slots(source, self.source_tokens, self.source, self.source_tokens),
            _with_slots(target, self.target_tokens, self.source, self.source_tokens),
        )

    def style(self, spaced: bool) -> NumberStyle:
        pairs = np.stack([self.source.ids[self.source_tokens], self.target.ids[self.target_tokens]], axis=1)
        distinct, counts = np.unique(pairs, axis=0, return_counts=True)
        source, target = self.source.vocabulary.words, self.target.vocabulary.words
        rows = zip(distinct.tolist(), counts.tolist(), strict=True)
        return NumberStyle.learn(((source[s], target[t], count) for (s, t), count in rows), spaced)

    def tie(self, links: Links) -> Links:
        """`links` in which each slot is linked to its match, and to no other slot."""
        ranges = even_ranges(links.offsets, _BATCH, spread=1)
        return Links.joined([self._part(*rows)._tie(links.part(*rows)) for rows in ranges])

    def _part(self, start: int, end: int) -> "Matches":
        own = slice(*np.searchsorted(self.source_tokens, self.source.offsets[[start, end]]))
        first, second = self.source_tokens[own] - self.source.offsets[start], self.target_tokens[own]
        return Matches(
            self.source.part(start, end), self.target.part(start, end), first, second - self.target.offsets[start]
        )

    def _tie(self, links: Links) -> Links:
        pair = np.repeat(np.arange(len(links)), np.diff(links.offsets))
        first, second = self.source.offsets[pair] + links.pairs[:, 0], self.target.offsets[pair] + links.pairs[:, 1]
        keep = ~(np.isin(first, self.source_tokens, kind="table") & np.isin(second, self.target_tokens, kind="table"))
        first = np.concatenate([first[keep], self.source_tokens])
        second = np.concatenate([second[keep], self.target_tokens])
        order = np.lexsort((second, first))
        first, second = first[order], second[order]
        offsets = np.searchsorted(first, self.source.offsets)
        pair = np.repeat(np.arange(len(links)), np.diff(offsets))
        pairs = np.stack([first - self.source.offsets[pair], second - self.target.offsets[pair]], axis=1)
        return Links(pairs.astype(np.int32), offsets)


def marks_of(text: Text) -> Hashes:
    """Each token's `number_mark`."""
    return _word_marks(text)[text.ids]


def _word_marks(text: Text) -> Hashes:
    return np.fromiter((number_mark(word.lower()) for word in text.vocabulary), np.uint64)


def _slot_positions(typed: Text) -> Offsets:
    return np.flatnonzero(np.array([bool(slot_of(word)) for word in typed.vocabulary], bool)[typed.ids])


def _keys(text: Text, word_marks: Hashes, positions: Offsets) -> Hashes:
    """A hash of each token's sentence and value, and of how often that value came before in the sentence."""
    sentences = np.searchsorted(text.offsets, positions, side="right").astype(np.uint64)
    keys = word_marks[text.ids[positions]] + sentences * _SENTENCE_STEP
    order = np.argsort(keys, kind="stable")
    repeats = np.arange(len(keys)) - np.searchsorted(keys[order], keys[order])
    keys[order] += repeats.astype(np.uint64) * _REPEAT_STEP
    return keys


def _with_slots(surface: Text, positions: Offsets, typed: Text, values: Offsets) -> Text:
    """`surface`, whose tokens at `positions` become the slots of the tokens of `typed` at `values`."""
    words = typed.vocabulary.words
    return surface.replaced(positions, typed.ids[values], lambda number: slot_of(words[number]))
