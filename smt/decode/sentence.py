"""What the decoder is given."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import pairwise

import numpy as np

from smt.arrays import Ids
from smt.corpus.text import Text
from smt.corpus.vocabulary import UNKNOWN, Vocabulary


class ExtendedVocabulary:
    """A model's vocabulary, left as it is, followed by the words that some sentences bring."""

    def __init__(self, base: Vocabulary) -> None:
        self.base = base
        self.local = Vocabulary()

    def add(self, words: Iterable[str]) -> Ids:
        words = list(words)
        ids = self.base.lookup(words)
        new = np.flatnonzero(ids == UNKNOWN)
        ids[new] = len(self.base) + self.local.add(words[i] for i in new.tolist())
        return ids

    def spell(self, ids: Iterable[int]) -> list[str]:
        """The words of `ids`. An id that no word has, which only a damaged table can give, is spelt as nothing."""
        base, local = self.base.words, self.local.words
        size = len(base)
        return [base[i] if 0 <= i < size else local[i - size] if 0 <= i - size < len(local) else "" for i in ids]


@dataclass(frozen=True)
class Given:
    """An option that the caller offers for the source words from `start` up to `end`.

    Attributes:
        words: Target ids, factor by factor.
        values: Feature values by column.
        exclusive: No table may translate these source words. Exclusive spans are equal or apart.
        links: Source and target positions within the phrase.
    """

    start: int
    end: int
    words: Sequence[Sequence[int]]
    values: Mapping[int, float] = field(default_factory=dict)
    exclusive: bool = True
    links: Sequence[tuple[int, int]] = ()


@dataclass(frozen=True)
class Hint:
    """A near match of the sentence in a translation memory.

    Attributes:
        similarity: From 0 to 1.
        share: Its part of the trust in all the sentence's hints.
        pairing: For each word of the sentence, the place of its equal among the match's `source_length` words, or -1.
        words: (target factors, length) The match's translation.
        links: (links, 2) The match's own, sorted.
        authority: Multiplies what an option earns by agreeing with it. Above 1, it must keep unlinked words too.
    """

    similarity: float
    share: float
    pairing: Ids
    source_length: int
    words: Ids
    links: Ids
    authority: float = 1.0


@dataclass(frozen=True)
class Sentence:
    """One input.

    Attributes:
        words: (source factors, length) Ids, UNKNOWN where the model lacks a word.
        copies: (target factors, length) What each word becomes if nothing translates it; UNKNOWN in row 0 drops it.
        tokens: The source words as text, factor by factor.
        target: Spells the target ids, factor by factor.
    """

    words: Ids
    copies: Ids
    tokens: Sequence[Sequence[str]] = ()
    target: Sequence[ExtendedVocabulary] = ()
    given: Sequence[Given] = ()
    hints: Sequence[Hint] = ()


def encode(
    source: Sequence[Text],
    copies: Sequence[Text],
    source_vocabularies: Sequence[Vocabulary],
    target_vocabularies: Sequence[Vocabulary],
) -> list[Sentence]:
    """Put texts, one per factor, into a model's ids. The sentences share one extension of its target vocabularies."""
    target = [ExtendedVocabulary(vocabulary) for vocabulary in target_vocabularies]
    words = np.stack([v.lookup(text.vocabulary)[text.ids] for text, v in zip(source, source_vocabularies, strict=True)])
    copied = np.stack([v.add(text.vocabulary)[text.ids] for text, v in zip(copies, target, strict=True)])
    tokens = zip(*(text.sentences() for text in source), strict=True)
    return [
        Sentence(words[:, start:end].copy(), copied[:, start:end].copy(), factors, target)
        for (start, end), factors in zip(pairwise(source[0].offsets.tolist()), tokens, strict=True)
    ]
