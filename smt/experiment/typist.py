"""Types the decoder's folded tokens as the training text would."""

from collections import Counter
from collections.abc import Container, Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass

import numpy as np

from smt.corpus.store import Component
from smt.corpus.text import Text
from smt.corpus.vocabulary import Vocabulary
from smt.experiment.reader import Reader, Tokens
from smt.text import Detokenizer
from smt.text.clitics import join_clitics
from smt.text.detokenizer import Habit
from smt.text.slots import NumberStyle
from smt.text.vowels import usual_vowels, without_vowels

_KIND, _VERSION = "typist", 1
_SENTENCE_ENDS = (".", "?", "!")


@dataclass(frozen=True)
class Typist:
    """Restores case, whole words, vowel marks and spacing.

    Attributes:
        spellings: The usual spelling of each word that is not usually in lower case.
        capitalizes: Whether sentences begin with a capital.
        joins_clitics: Whether the tokens are segmented.
        vowels: The usual spelling of each Arabic word that usually has marks.
        numbers: How the values of slots are written.
    """

    detokenizer: Detokenizer
    spellings: Mapping[str, str]
    capitalizes: bool
    joins_clitics: bool
    vowels: Mapping[str, str]
    numbers: NumberStyle

    @classmethod
    def learn(cls, reader: Reader, chunks: Text | None, tokens: Tokens) -> "Typist":
        """From the tokens that `reader` made of a text and, if that was raw, its chunks."""
        counted = list(zip(chunks.vocabulary, chunks.counts().tolist(), strict=True)) if chunks else []
        detokenizer = Detokenizer.learn(reader.lang, ((c, reader.split_chunk(c), count) for c, count in counted))
        vowels = {without_vowels(word): word for word in usual_vowels(counted)}
        spellings, capitalizes = _usual_case(tokens.typed, tokens.surface.vocabulary)
        return cls(detokenizer, spellings, capitalizes, reader.segmenter is not None, vowels, NumberStyle())

    def spell(self, words: Iterable[str], source: Iterable[str]) -> list[str]:
        """A phrase's words. One that its source phrase holds too is spelt as it was typed there."""
        typed = {word.lower(): word for word in source}
        return [typed.get(word) or self.spellings.get(word, word) for word in words]

    def whole_words(self, tokens: Sequence[str], verbatim: Container[str] = ()) -> list[str]:
        """Clitics joined and marks restored, except in the tokens that are `verbatim`."""
        words = join_clitics(tokens) if self.joins_clitics else list(tokens)
        return [word if word in verbatim else self.vowels.get(word, word) for word in words] if self.vowels else words

    def join(self, tokens: Sequence[str], verbatim: Container[str] = ()) -> str:
        """The typed line. The tokens that are `verbatim` keep their case even at the start of a sentence."""
        words, starts = self.whole_words(tokens, verbatim), True
        for place, word in enumerate(words if self.capitalizes else ()):
            if starts and word.isalpha() and word.islower() and word not in verbatim:
                words[place] = word.capitalize()
            starts = word in _SENTENCE_ENDS or (starts and not word[:1].isalnum())
        return self.detokenizer.detokenize(words)

    def pack(self) -> Component:
        settings = {
            "lang": self.detokenizer.lang,
            "habits": self.detokenizer.habits,
            "apostrophe": self.detokenizer.apostrophe,
            "capitalizes": self.capitalizes,
            "joins_clitics": self.joins_clitics,
            "numbers": asdict(self.numbers),
        }
        arrays = {name: Vocabulary(getattr(self, name).values()).to_array() for name in ("spellings", "vowels")}
        return Component(_KIND, _VERSION, arrays, settings)

    @classmethod
    def unpack(cls, component: Component) -> "Typist":
        settings = component.expect(_KIND, _VERSION).settings
        habits = {mark: Habit(*habit) for mark, habit in settings["habits"].items()}
        return cls(
            Detokenizer(settings["lang"], habits, settings["apostrophe"]),
            {word.lower(): word for word in Vocabulary.from_array(component.arrays["spellings"])},
            settings["capitalizes"],
            settings["joins_clitics"],
            {without_vowels(word): word for word in Vocabulary.from_array(component.arrays["vowels"])},
            NumberStyle(**settings["numbers"]),
        )


def _usual_case(typed: Text, surface: Vocabulary) -> tuple[dict[str, str], bool]:
    """The `spellings`, leaving out acronyms that are words of their own, and whether the text `capitalizes`."""
    words = typed.vocabulary.words
    first = np.bincount(typed.ids[typed.offsets[:-1][typed.lengths > 0]], minlength=len(words))
    # A sentence's first word says little about its case, and decides only where the word stands nowhere else.
    evidence = (typed.counts() - first) * (first.max(initial=0) + 1) + first
    by_use = [words[i] for i in np.argsort(evidence, kind="stable").tolist() if evidence[i]]
    usual = {word.lower(): word for word in by_use if word == word.lower() or word not in surface}
    openings: Counter[bool] = Counter()
    for number in np.flatnonzero(first).tolist():
        if words[number][0].isalpha():
            openings[words[number][0].isupper()] += int(first[number])
    return {lower: word for lower, word in usual.items() if word != lower}, openings[True] > openings[False]
