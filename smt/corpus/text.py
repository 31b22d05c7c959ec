"""The integer corpus."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, pairwise

import numpy as np

from smt._ext.text_words import number_words
from smt.arrays import Array, Ids, Offsets, gather_runs, offsets_of
from smt.corpus.vocabulary import Vocabulary

_TOKEN = re.compile(r"[^ \t\r]+")


def split_tokens(line: str) -> list[str]:
    """The tokens of a line that is already tokenised. Only ASCII blanks separate them, as in other SMT tools."""
    return _TOKEN.findall(line)


@dataclass(frozen=True)
class Text:
    """One factor of one side of a corpus: sentence `i` is `ids[offsets[i]:offsets[i + 1]]`.

    The factors of one side are Texts with equal offsets.
    """

    ids: Ids
    offsets: Offsets
    vocabulary: Vocabulary

    @classmethod
    def from_sentences(cls, sentences: Iterable[Sequence[str]], vocabulary: Vocabulary | None = None) -> "Text":
        """Number the tokens of `sentences`, adding new ones to `vocabulary`."""
        vocabulary = Vocabulary() if vocabulary is None else vocabulary
        lengths: list[int] = []

        def measured(sentence: Sequence[str]) -> Sequence[str]:
            lengths.append(len(sentence))
            return sentence

        ids = vocabulary.add(chain.from_iterable(map(measured, sentences)))
        return cls(ids, offsets_of(lengths), vocabulary)

    @classmethod
    def from_tokenized(cls, lines: Iterable[str], vocabulary: Vocabulary | None = None) -> "Text":
        """The lines as `split_tokens` parts them."""
        ids, offsets, words = number_words(lines, False)
        if vocabulary is None:
            return cls(ids, offsets, Vocabulary(words))
        return cls(vocabulary.add(words)[ids], offsets, vocabulary)

    @classmethod
    def from_chunks(cls, lines: Iterable[str]) -> "Text":
        """What stands between the spaces of raw lines, of whatever kind the spaces are."""
        ids, offsets, words = number_words(lines, True)
        return cls(ids, offsets, Vocabulary(words))

    def __len__(self) -> int:
        return len(self.offsets) - 1

    def __add__(self, other: "Text") -> "Text":
        """These sentences and then the other's. These keep their ids."""
        vocabulary = Vocabulary(self.vocabulary)
        ids = np.concatenate([self.ids, vocabulary.add(other.vocabulary)[other.ids]])
        return Text(ids, np.concatenate([self.offsets, self.offsets[-1] + other.offsets[1:]]), vocabulary)

    @property
    def lengths(self) -> Offsets:
        return np.diff(self.offsets)

    def sentences(self) -> Iterator[list[str]]:
        words = self.vocabulary.words
        for start, end in pairwise(self.offsets.tolist()):
            yield [words[i] for i in self.ids[start:end].tolist()]

    def select(self, rows: Array) -> "Text":
        """The sentences that `rows` numbers or masks, with the same vocabulary."""
        positions, offsets = gather_runs(self.offsets, rows)
        return Text(self.ids[positions], offsets, self.vocabulary)

    def map_types(self, function: Callable[[str], str]) -> "Text":
        """Each word replaced by `function(word)`, which is called once per type that occurs."""
        return self.expand_types(lambda word: (function(word),))

    def expand_types(self, function: Callable[[str], Sequence[str]]) -> "Text":
        """Each word replaced by the words `function(word)`, which is called once per type that occurs."""
        types = zip(self.vocabulary, self.counts().tolist(), strict=True)
        pieces = Text.from_sentences(function(word) if count else () for word, count in types)
        if np.all(pieces.lengths <= 1) and len(pieces.ids) == np.count_nonzero(self.counts()):
            return Text(pieces.ids[pieces.offsets[self.ids]], self.offsets, pieces.vocabulary)
        positions, ends = gather_runs(pieces.offsets, self.ids)
        return Text(pieces.ids[positions], ends[self.offsets], pieces.vocabulary)

    def replaced(self, positions: Offsets, keys: Array, word_of: Callable[[int], str]) -> "Text":
        """The tokens at `positions` replaced by `word_of` their `keys`, which is called once per distinct key."""
        if not len(positions):
            return self
        vocabulary, ids = Vocabulary(self.vocabulary), self.ids.copy()
        distinct, inverse = np.unique(keys, return_inverse=True)
        ids[positions] = vocabulary.add(map(word_of, distinct.tolist()))[inverse]
        return Text(ids, self.offsets, vocabulary).map_types(str)

    def counts(self) -> Offsets:
        """How often each id occurs."""
        return np.bincount(self.ids, minlength=len(self.vocabulary))
