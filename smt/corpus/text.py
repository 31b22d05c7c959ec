"""The integer corpus."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, islice, pairwise

import numpy as np

from smt._ext.text_runs import digests
from smt._ext.text_words import Numbering
from smt.arrays import Array, Hashes, Ids, Offsets, expand_runs, joined, offsets_of, part_of, select_runs
from smt.corpus.vocabulary import Vocabulary

_TOKEN = re.compile(r"[^ \t\r]+")
_BATCH_LINES, _BATCH_IDS = 1 << 15, 1 << 18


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
        ids, offsets, words = _numbered(lines, False)
        if vocabulary is None:
            return cls(ids, offsets, Vocabulary(words))
        return cls(vocabulary.add(words)[ids], offsets, vocabulary)

    @classmethod
    def from_chunks(cls, lines: Iterable[str]) -> "Text":
        """What stands between the spaces of raw lines, of whatever kind the spaces are."""
        ids, offsets, words = _numbered(lines, True)
        return cls(ids, offsets, Vocabulary(words))

    @classmethod
    def joined(cls, texts: Sequence["Text"], vocabulary: Vocabulary) -> "Text":
        """One after the other. All have the ids of `vocabulary`."""
        lengths = joined((text.lengths for text in texts), np.int64)
        return cls(joined((text.ids for text in texts), np.int32), offsets_of(lengths), vocabulary)

    def __len__(self) -> int:
        return len(self.offsets) - 1

    def __add__(self, other: "Text") -> "Text":
        """These sentences and then the other's. These keep their ids."""
        vocabulary = Vocabulary(self.vocabulary)
        return Text.joined([self, other.renumbered(vocabulary)], vocabulary)

    def renumbered(self, vocabulary: Vocabulary) -> "Text":
        """In the ids of `vocabulary`, to which its own is added."""
        return Text(vocabulary.add(self.vocabulary)[self.ids], self.offsets, vocabulary)

    @property
    def lengths(self) -> Offsets:
        return np.diff(self.offsets)

    def sentences(self) -> Iterator[list[str]]:
        words = self.vocabulary.words
        for start, end in pairwise(self.offsets.tolist()):
            yield [words[i] for i in self.ids[start:end].tolist()]

    def select(self, rows: Array) -> "Text":
        """The sentences that `rows` numbers or masks, with the same vocabulary."""
        return Text(*select_runs(self.ids, self.offsets, rows), self.vocabulary)

    def part(self, start: int, end: int, vocabulary: Vocabulary | None = None) -> "Text":
        """Those sentences, without copying. A job that spells no word is better sent an empty `vocabulary`."""
        return Text(*part_of(self.ids, self.offsets, start, end), self.vocabulary if vocabulary is None else vocabulary)

    def compacted(self) -> "Text":
        """Without the words of its vocabulary that it does not use."""
        used = self.counts() > 0
        if used.all():
            return self
        words = Vocabulary(self.vocabulary.spell(np.flatnonzero(used).tolist()))
        return Text((np.cumsum(used, dtype=np.int32) - 1)[self.ids], self.offsets, words)

    def digests(self) -> Hashes:
        """A hash of each sentence's ids."""
        return digests(np.ascontiguousarray(self.ids), np.ascontiguousarray(self.offsets))

    def map_types(self, function: Callable[[str], str]) -> "Text":
        """Each word replaced by `function(word)`, which is called once per type that occurs."""
        return self.expand_types(lambda word: (function(word),))

    def expand_types(self, function: Callable[[str], Sequence[str]]) -> "Text":
        """Each word replaced by the words `function(word)`, which is called once per type that occurs."""
        types = zip(self.vocabulary, self.counts().tolist(), strict=True)
        pieces = Text.from_sentences(function(word) if count else () for word, count in types)
        return self.expanded(pieces)

    def expanded(self, pieces: "Text") -> "Text":
        """Each id replaced by the sentence of `pieces` that has its number."""
        if np.all(pieces.lengths == 1) and np.array_equal(pieces.ids, np.arange(len(pieces))):
            return Text(self.ids, self.offsets, pieces.vocabulary)
        return Text(*expand_runs(pieces.ids, pieces.offsets, self.ids, self.offsets), pieces.vocabulary)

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
        counts = np.zeros(max(len(self.vocabulary), self.ids.max(initial=-1) + 1), np.int64)
        step = max(_BATCH_IDS, len(counts))  # bincount widens what it is given
        for start in range(0, len(self.ids), step):
            counts += np.bincount(self.ids[start : start + step], minlength=len(counts))
        return counts


def _numbered(lines: Iterable[str], any_space: bool) -> tuple[Ids, Offsets, list[str]]:
    numbering = Numbering(any_space)
    rest = iter(lines)
    batches = [numbering.read(chain([first], islice(rest, _BATCH_LINES))) for first in rest]
    ids, lengths = joined((ids for ids, _ in batches), np.int32), joined((sizes for _, sizes in batches), np.int64)
    return ids, offsets_of(lengths), numbering.words
