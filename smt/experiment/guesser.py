"""Candidate translations for the words that a model never saw."""

import math
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

from smt.corpus.store import Component
from smt.corpus.vocabulary import Vocabulary
from smt.errors import SmtError
from smt.experiment.transliteration import Transliterator

if TYPE_CHECKING:
    from collections.abc import Callable

    from smt.lexicon import CrossLingualMap

_KIND, _VERSION = "guesser", 1
_CANDIDATES = 4  # of each kind
_SPELLINGS = 20  # that are sought among the lexicon's words
_SHORTEST, _LONGEST = 3, 30
_EMBEDDING_SHARE = 0.7  # of a lexicon candidate's score; the rest is likeness of spelling

USUAL_ODDS = {
    "stem": (0.0, 1.0),
    "given lexicon": (0.5, 1.0),
    "lexicon": (-2.5, 5.0),
    "name": (0.0, 1.0),
    "known name": (1.0, 1.0),
}
"""For each kind of guess, the log odds that one with score 0 is right, and their slope, before any evidence."""


@dataclass(frozen=True)
class UnknownSettings:
    """Attributes:
    names: Transliterate names, if the scripts differ and the corpus holds enough of them.
    stems: Offer the translations of the known words that have an unknown one's stem.
    least_confidence: A guess that is less likely to be right is not offered, so the word may be copied.
    """

    names: bool = False
    stems: bool = False
    least_confidence: float = 0.05

    def __post_init__(self) -> None:
        if not 0 <= self.least_confidence <= 1:
            raise SmtError(f"unknown.least_confidence is {self.least_confidence}. Give a number from 0 to 1.")


class Guess(NamedTuple):
    """`kind` is one of USUAL_ODDS, and `score` is on that kind's own scale. Users see a kind's last word."""

    kind: str
    word: str
    score: float


def is_word(token: str) -> bool:
    """Not a number, an address, a mark, an acronym or a brand such as McKinsey, which all stand as they are."""
    parts = token.split("-")
    return all(part.replace("'", "").isalpha() and part[1:] == part[1:].lower() for part in parts)


@dataclass(frozen=True)
class Guesser:
    """Attributes:
    stems: Each stem of the source language `lang` with its likeliest translations and their log probabilities.
    odds: As USUAL_ODDS, fitted to this corpus.
    """

    settings: UnknownSettings
    lang: str
    stems: Mapping[str, Sequence[tuple[str, float]]] = field(default_factory=dict)
    transliterator: Transliterator | None = None
    lexicon: "CrossLingualMap | None" = None
    odds: Mapping[str, Sequence[float]] = field(default_factory=USUAL_ODDS.copy)

    def confidence(self, guess: Guess) -> float:
        offset, slope = self.odds[guess.kind]
        return max(0.5 + math.tanh((offset + slope * guess.score) / 2) / 2, 1e-9)

    @cached_property
    def _stem(self) -> "Callable[[str], str]":
        from smt.factors.stems import stemmer

        return stemmer(self.lang)

    def guesses(self, words: Sequence[tuple[str, bool]], threads: int | None = None) -> list[list[Guess]]:
        """For each word as it was typed, given with whether it opens a sentence, where a capital marks no name."""
        fit = [(word, opens) for word, opens in words if is_word(word) and _SHORTEST <= len(word) <= _LONGEST]
        common = list(dict.fromkeys(word.lower() for word, opens in fit if opens or not word[0].isupper()))
        translated = dict(zip(common, self._translations(common, threads), strict=True))
        names = list(dict.fromkeys(word.lower() for word, _ in fit if not word[0].islower()))
        spelt = dict(zip(names, self._spellings(names), strict=True))
        found = {}
        for word, opens in fit:
            meanings = translated[word.lower()] if opens or not word[0].isupper() else self._given(word.lower())
            # A word with a known stem is seldom a name.
            is_name = not word[0].islower() and all(guess.kind != "stem" for guess in meanings)
            found[word, opens] = meanings + (spelt[word.lower()] if is_name else [])
        return [found.get(key, []) for key in words]

    def _translations(self, words: Sequence[str], threads: int | None) -> list[list[Guess]]:
        stems = [self.stems.get(self._stem(word), ()) if self.stems else () for word in words]
        guesses = [
            [*(Guess("stem", *pair) for pair in pairs), *self._given(word)]
            for word, pairs in zip(words, stems, strict=True)
        ]
        if self.lexicon and words:
            from smt.lexicon import induce

            induced = induce(self.lexicon, words, _CANDIDATES, weight=_EMBEDDING_SHARE, threads=threads)
            for word, found, pairs in zip(words, guesses, induced, strict=True):
                found.extend(Guess("lexicon", *pair) for pair in pairs if pair[0] != word and is_word(pair[0]))
        return guesses

    def _given(self, word: str) -> list[Guess]:
        """The translations in the dictionary that the lexicon was learnt from, which share the trust evenly."""
        known = self.lexicon.given.get(word, ()) if self.lexicon else ()
        others = [other for other in known if other != word and is_word(other)]
        return [Guess("given lexicon", other, -math.log(len(others))) for other in others[:_CANDIDATES]]

    def _spellings(self, names: Sequence[str]) -> Iterator[list[Guess]]:
        """Spellings that the lexicon's text has come before those that it lacks."""
        parts = list(dict.fromkeys(part for name in names for part in name.split("-")))
        lists = self.transliterator.spellings(parts, _SPELLINGS) if self.transliterator and parts else None
        spellings = dict(zip(parts, lists, strict=True)) if lists else {}
        attested = self.lexicon.target.vocabulary if self.lexicon and spellings else ()
        for name in names:
            first, *others = (spellings.get(part, []) for part in name.split("-"))
            if not all(others):
                first = []
            rest = "".join(f" {found[0][0]}" for found in others if found)
            guesses = [Guess("known name" if word in attested else "name", word + rest, score) for word, score in first]
            known, new = ([guess for guess in guesses if guess.kind == kind] for kind in ("known name", "name"))
            yield known[:_CANDIDATES] + new[:1]

    def pack(self) -> dict[str, Component]:
        rows = Vocabulary(f"{stem} {word} {score:.3f}" for stem, pairs in self.stems.items() for word, score in pairs)
        settings = {"lang": self.lang, "unknown": asdict(self.settings), "odds": self.odds}
        own = Component(_KIND, _VERSION, {"stems": rows.to_array()}, settings)
        parts = (part.pack() for part in (self.transliterator, self.lexicon) if part)
        return {_KIND: own} | {name: component for part in parts for name, component in part.items()}

    @classmethod
    def unpack(cls, components: Mapping[str, Component]) -> "Guesser | None":
        if _KIND not in components:
            return None
        own, lexicon = components[_KIND].expect(_KIND, _VERSION), None
        if "lexicon-map" in components:
            from smt.lexicon import CrossLingualMap

            lexicon = CrossLingualMap.unpack(components)
        stems = defaultdict(list)
        for stem, word, score in map(str.split, Vocabulary.from_array(own.arrays["stems"])):
            stems[stem].append((word, float(score)))
        settings, names = UnknownSettings(**own.settings["unknown"]), Transliterator.unpack(components)
        return cls(settings, own.settings["lang"], dict(stems), names, lexicon, own.settings["odds"])
