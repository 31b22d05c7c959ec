"""The sentence pairs that the kernels see, and the way back from them to the user's lines and words."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from smt.align.bitext import Bitext
from smt.align.stems import Stemmer, cut_words
from smt.arrays import Array, Doubles, Offsets, gather_runs
from smt.corpus.files import require_same_length
from smt.corpus.links import Links
from smt.corpus.text import Text
from smt.corpus.vocabulary import Vocabulary
from smt.errors import SmtError

MAX_WORDS = 10_000
_POSITION_BITS = 16
_POSITION_MASK = (1 << _POSITION_BITS) - 1


@dataclass(frozen=True)
class Alignment:
    links: Links
    scores: Doubles
    """For each pair, how much likelier its words are given the other side than alone, in nats per word.

    A pair with an empty side has minus infinity.
    """


class Pairs:
    """The distinct pairs of a corpus that have no empty side, cut into pieces and indexed.

    The pieces are added to `vocabularies`.
    """

    def __init__(
        self,
        texts: tuple[Text, Text],
        stemmers: list[Stemmer | None],
        vocabularies: list[Vocabulary],
        threads: int | None,
    ) -> None:
        _require_alignable(*texts)
        first_lines, self._pair_of_line = _distinct_pairs(*texts)
        cut = [cut_words(t.select(first_lines), s, v) for t, s, v in zip(texts, stemmers, vocabularies, strict=True)]
        self._word_positions = [(positions, pieces.offsets) for pieces, positions in cut]
        self.bitext = Bitext(cut[0][0], cut[1][0], threads)

    def link_keys(self, pairs: Array, source_pieces: Array, target_pieces: Array) -> Offsets:
        """Links between pieces, counted from 1, as numbers that sort by pair, source word and target word."""
        keys = pairs.astype(np.int64)
        for pieces, (positions, offsets) in zip((source_pieces, target_pieces), self._word_positions, strict=True):
            keys = keys << _POSITION_BITS | positions[offsets[pairs] + pieces - 1]
        return keys

    def links(self, keys: Offsets) -> Links:
        """The links of every line, from sorted and distinct keys."""
        offsets = np.searchsorted(keys, np.arange(len(self.bitext) + 2) << 2 * _POSITION_BITS)
        taken, line_offsets = gather_runs(offsets, self._pair_of_line)
        halves = keys.astype(np.uint32)[taken]
        return Links(np.column_stack([halves >> _POSITION_BITS, halves & _POSITION_MASK]).view(np.int32), line_offsets)

    def scores(self, by_pair: Doubles) -> Doubles:
        """The score of every line."""
        return np.append(by_pair, -np.inf)[self._pair_of_line]


def _require_alignable(source: Text, target: Text) -> None:
    require_same_length({"the source": source, "the target": target})
    longer = np.maximum(source.lengths, target.lengths)
    if len(too_long := np.flatnonzero(longer > MAX_WORDS)):
        raise SmtError(
            f"Line {too_long[0] + 1} has {longer[too_long[0]]} words on one side, and at most {MAX_WORDS} can be "
            "aligned. Split it into sentences, or drop it with smt clean."
        )


def _distinct_pairs(source: Text, target: Text) -> tuple[Offsets, Offsets]:
    """The first line of each distinct pair, and each line's pair; for a line with an empty side, one past the last."""
    numbers: dict[tuple[bytes, bytes], int] = {}
    pairs = zip(_sentence_bytes(source), _sentence_bytes(target), strict=True)
    pair_of_line = np.array([numbers.setdefault(pair, len(numbers)) if all(pair) else -1 for pair in pairs], np.int64)
    pair_of_line[pair_of_line < 0] = len(numbers)
    return np.unique(pair_of_line, return_index=True)[1][: len(numbers)], pair_of_line


def _sentence_bytes(text: Text) -> list[bytes]:
    data = text.ids.tobytes()
    return [data[start:end] for start, end in pairwise((text.offsets * text.ids.itemsize).tolist())]
