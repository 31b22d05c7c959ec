"""Types the decoder's lower-cased tokens as the training text would."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from smt.corpus.store import Component
from smt.corpus.text import Text
from smt.corpus.vocabulary import Vocabulary
from smt.text import Detokenizer
from smt.text.detokenizer import Habit

_KIND, _VERSION = "typist", 1
_SENTENCE_ENDS = (".", "?", "!")


@dataclass(frozen=True)
class Typist:
    """Restores case and spacing.

    Attributes:
        spellings: The usual spelling of each word that is not usually in lower case.
        capitalizes: Whether sentences begin with a capital.
    """

    detokenizer: Detokenizer
    spellings: Mapping[str, str]
    capitalizes: bool

    @classmethod
    def learn(cls, detokenizer: Detokenizer, typed: Text) -> "Typist":
        words = typed.vocabulary.words
        first = np.bincount(typed.ids[typed.offsets[:-1][typed.lengths > 0]], minlength=len(words))
        # A sentence's first word says little about its case, and decides only where the word stands nowhere else.
        evidence = (typed.counts() - first) * (first.max(initial=0) + 1) + first
        by_use = [words[i] for i in np.argsort(evidence, kind="stable").tolist() if evidence[i]]
        usual = {word.lower(): word for word in by_use}
        openings: Counter[bool] = Counter()
        for number in np.flatnonzero(first).tolist():
            if words[number][0].isalpha():
                openings[words[number][0].isupper()] += int(first[number])
        spellings = {lower: word for lower, word in usual.items() if word != lower}
        return cls(detokenizer, spellings, openings[True] > openings[False])

    def spell(self, words: Iterable[str], source: Iterable[str]) -> list[str]:
        """A phrase's words. One that its source phrase holds too is spelt as it was typed there."""
        typed = {word.lower(): word for word in source}
        return [typed.get(word) or self.spellings.get(word, word) for word in words]

    def join(self, tokens: Sequence[str], verbatim: Iterable[int] = ()) -> str:
        """The typed line. The tokens at the places `verbatim` keep their case even at the start of a sentence."""
        if self.capitalizes:
            tokens, kept, starts = list(tokens), set(verbatim), True
            for place, token in enumerate(tokens):
                if starts and token.isalpha() and token.islower() and place not in kept:
                    tokens[place] = token.capitalize()
                starts = token in _SENTENCE_ENDS or (starts and not token[:1].isalnum())
        return self.detokenizer.detokenize(tokens)

    def pack(self) -> Component:
        settings = {
            "lang": self.detokenizer.lang,
            "habits": self.detokenizer.habits,
            "apostrophe": self.detokenizer.apostrophe,
            "capitalizes": self.capitalizes,
        }
        return Component(_KIND, _VERSION, {"spellings": Vocabulary(self.spellings.values()).to_array()}, settings)

    @classmethod
    def unpack(cls, component: Component) -> "Typist":
        settings = component.expect(_KIND, _VERSION).settings
        habits = {mark: Habit(*habit) for mark, habit in settings["habits"].items()}
        spellings = {word.lower(): word for word in Vocabulary.from_array(component.arrays["spellings"])}
        return cls(Detokenizer(settings["lang"], habits, settings["apostrophe"]), spellings, settings["capitalizes"])
