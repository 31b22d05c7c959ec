"""The sentence pairs that the kernels see, and the way back from them to the user's lines."""

from dataclasses import dataclass

import numpy as np

from smt.align.shards import shard
from smt.align.stems import Stemmer, cut_words
from smt.arrays import Doubles, Offsets
from smt.corpus.files import require_same_length
from smt.corpus.links import Links
from smt.corpus.text import Text
from smt.corpus.vocabulary import Vocabulary
from smt.errors import SmtError
from smt.work import Workspace

MAX_WORDS = 10_000
_MIXER = np.uint64(0xC2B2AE3D27D4EB4F)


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

    Attributes:
        frequencies: For each side, how often the empty word and each piece occur.
    """

    def __init__(
        self,
        texts: tuple[Text, Text],
        stemmers: list[Stemmer | None],
        vocabularies: list[Vocabulary],
        workspace: Workspace,
        threads: int | None,
    ) -> None:
        _require_alignable(*texts)
        first_lines, self._pair_of_line = _distinct_pairs(*texts)
        distinct = [text.select(first_lines) for text in texts]
        counts = [text.counts() for text in distinct]
        cuts = list(map(cut_words, (text.vocabulary for text in texts), counts, stemmers, vocabularies))
        self.frequencies: list[Offsets] = [
            np.append(len(first_lines), np.bincount(c.ids, np.repeat(n, c.lengths), len(c.vocabulary))).astype(np.int64)
            for c, n in zip(cuts, counts, strict=True)
        ]
        self.shards, self.entries = shard(distinct, cuts, workspace, threads)

    def by_line(self, parts: list[Alignment]) -> Alignment:
        """The alignment of every line, from those of the shards."""
        links = Links.joined([*(part.links for part in parts), Links.from_lists([[]])])
        scores = np.concatenate([*(part.scores for part in parts), [-np.inf]])
        return Alignment(links.select(self._pair_of_line), scores[self._pair_of_line])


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
    lines = np.flatnonzero(np.minimum(source.lengths, target.lengths))
    keys = (source.digests() * _MIXER + target.digests())[lines]
    _, firsts, inverse = np.unique(keys, return_index=True, return_inverse=True)
    order = np.argsort(firsts)
    pair_of_line = np.full(len(source), len(firsts))
    pair_of_line[lines] = np.argsort(order)[inverse]
    return lines[firsts[order]], pair_of_line
