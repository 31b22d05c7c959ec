"""Cutting words into the pieces that are aligned: a prefix, where the corpus shows one, and a short stem.

Nothing here knows a language. In Arabic the prefixes turn out to be the article and the attached conjunctions and
prepositions, which then find English words of their own; English and French have almost none.
"""

from collections import Counter
from dataclasses import dataclass

import numpy as np

from smt.arrays import Ids, gather_runs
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


def cut_words(text: Text, stemmer: Stemmer | None, pieces: Vocabulary) -> tuple[Text, Ids]:
    """The pieces of `text`, added to `pieces`, and for each the position of its word in the sentence."""
    types = zip(text.vocabulary, text.counts().tolist(), strict=True)
    cuts = Text.from_sentences(((stemmer(w) if stemmer else (w,)) if count else () for w, count in types), pieces)
    taken, ends = gather_runs(cuts.offsets, text.ids)
    positions = (np.arange(len(text.ids)) - np.repeat(text.offsets[:-1], text.lengths)).astype(np.int32)
    return Text(cuts.ids[taken], ends[text.offsets], pieces), np.repeat(positions, np.diff(ends))
