"""Words and their integer ids."""

from collections.abc import Iterable, Iterator
from itertools import count, repeat

import numpy as np

from smt.arrays import Bytes, Ids

UNKNOWN = -1


class _Numbering(dict[str, int]):
    """Gives a word that it lacks the next id."""

    def __missing__(self, word: str) -> int:
        self[word] = number = len(self)
        return number


class Vocabulary:
    """Numbers words from 0 in the order they were added. No id is reserved and no word is special.

    A word is any string without a line feed.
    """

    def __init__(self, words: Iterable[str] = ()) -> None:
        self._ids = _Numbering(zip(dict.fromkeys(words), count()))
        self._words: list[str] = []

    @property
    def words(self) -> list[str]:
        """The words by id."""
        if len(self._words) != len(self._ids):
            self._words = list(self._ids)
        return self._words

    def __len__(self) -> int:
        return len(self._ids)

    def __iter__(self) -> Iterator[str]:
        return iter(self._ids)

    def __contains__(self, word: object) -> bool:
        return word in self._ids

    def id_of(self, word: str) -> int:
        """The id of `word`, or UNKNOWN."""
        return self._ids.get(word, UNKNOWN)

    def spell(self, ids: Iterable[int]) -> list[str]:
        """The words of `ids`. An id that no word has, which only a damaged array can give, is spelt as nothing."""
        words = self.words
        return [words[i] if 0 <= i < len(words) else "" for i in ids]

    def lookup(self, words: Iterable[str]) -> Ids:
        """The ids of `words`, with UNKNOWN for those it lacks."""
        return np.fromiter(map(self._ids.get, words, repeat(UNKNOWN)), np.int32)

    def add(self, words: Iterable[str]) -> Ids:
        """The ids of `words`, numbering those it lacks."""
        return np.fromiter(map(self._ids.__getitem__, words), np.int32)

    def to_array(self) -> Bytes:
        """UTF-8, with a line feed after each word."""
        return np.frombuffer("".join(f"{word}\n" for word in self).encode(), np.uint8)

    @classmethod
    def from_array(cls, array: Bytes) -> "Vocabulary":
        return cls(array.tobytes().decode().split("\n")[:-1])
