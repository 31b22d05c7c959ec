"""Cutting words into the pieces that are aligned: a prefix, where the corpus shows one, and a short stem.

Nothing here knows a language. In Arabic the prefixes turn out to be the article and the attached conjunctions and
prepositions, which then find English words of their own; English and French have almost none.
"""

from collections import Counter
from dataclasses import dataclass

import numpy as np

from smt.arrays import Ids, Offsets
from smt.corpus.text import Text
from smt.corpus.vocabulary import Vocabulary

_STEM_LETTERS = 5
_LONGEST_PREFIX = 4
_SHORTEST_REST = 3
# A prefix leaves a known word in this share of the words that it starts, and in this share and number of all words.
_PRODUCTIVE = 0.4
_COMMON = 0.002
_FEWEST_WORDS = 20


def _prefix_lengths(word: str) -> range:
    return range(min(_LONGEST_PREFIX, len(word) - _SHORTEST_REST), 0, -1)


def _is_code(word: str) -> bool:
    """Numbers and symbols differ in their last characters as often as in their first, so they stay whole."""
    return not word.isalpha() and any(map(str.isdigit, word))


@dataclass(frozen=True)
class Stemmer:
    words: Vocabulary
    """The lower-cased words of the training text."""
    prefixes: frozenset[str]

    @classmethod
    def learn(cls, text: Text) -> "Stemmer":
        words = Vocabulary(text.vocabulary.words[i].lower() for i in np.flatnonzero(text.counts()).tolist())
        cuts = [(word[:n], word[n:]) for word in words if not _is_code(word) for n in _prefix_lengths(word)]
        starts = Counter(start for start, _ in cuts)
        known = Counter(start for start, rest in cuts if rest in words)
        fewest = max(_FEWEST_WORDS, _COMMON * len(words))
        return cls(words, frozenset(p for p, count in known.items() if count >= max(fewest, _PRODUCTIVE * starts[p])))

    def __call__(self, word: str) -> tuple[str, ...]:
        """A prefix ends in a space, which sets it apart from a word that is spelt alike."""
        word = word.lower()
        if _is_code(word):
            return (word,)
        for n in _prefix_lengths(word):
            # One letter starts many words by chance, so what it leaves has to be known.
            if word[:n] in self.prefixes and (n > 1 or word[n:] in self.words):
                return f"{word[:n]} ", word[n : n + _STEM_LETTERS]
        return (word[:_STEM_LETTERS],)


def cut_words(words: Vocabulary, counts: Offsets, stemmer: Stemmer | None, pieces: Vocabulary) -> Text:
    """A sentence of pieces for each word, empty unless it has a count. The pieces are added to `pieces`."""
    types = zip(words, counts.tolist(), strict=True)
    return Text.from_sentences(((stemmer(w) if stemmer else (w,)) if count else () for w, count in types), pieces)


def word_positions(text: Text, cut_offsets: Offsets) -> Ids:
    """For each piece of a text with a first, empty word in each sentence, the position of its word."""
    positions = (np.arange(len(text.ids)) - np.repeat(text.offsets[:-1], text.lengths)).astype(np.int32)
    sizes = np.insert(np.diff(cut_offsets)[text.ids], text.offsets[:-1], 1)
    return np.repeat(np.insert(positions, text.offsets[:-1], 0), sizes)
