"""Turns a batch's unknown words into options for the search, or has them dropped or marked."""

import math
from collections.abc import Iterator, Sequence, Set
from dataclasses import replace
from itertools import filterfalse
from typing import TYPE_CHECKING, Literal, TypeAlias

import numpy as np

from smt.corpus.vocabulary import UNKNOWN
from smt.decode import Given
from smt.experiment.guesser import Guess, Guesser, is_word
from smt.text.clitics import role_of

if TYPE_CHECKING:
    from smt.experiment.pipeline import Input, Pipeline

Handling: TypeAlias = Literal["guess", "copy", "drop", "mark"]
MARKS = "⟦", "⟧"
_BEFORE_SENTENCE = frozenset('.?!:"“')


def _unknown(item: "Input") -> list[int]:
    """The places of the unknown words that no prescribed term covers."""
    covered = {place for given in item.sentence.given for place in range(given.start, given.end)}
    places: list[int] = np.flatnonzero(item.sentence.words[0] == UNKNOWN).tolist()
    return [place for place in places if place not in covered and is_word(item.typed[place])]


def without_unknown(item: "Input") -> "Input":
    copies = item.sentence.copies.copy()
    copies[0, _unknown(item)] = UNKNOWN
    return replace(item, sentence=replace(item.sentence, copies=copies))


def _surest_first(guesses: Sequence[Guess], guesser: Guesser) -> list[Guess]:
    offered = (guess for guess in guesses if guesser.confidence(guess) >= guesser.settings.least_confidence)
    return sorted(offered, key=guesser.confidence, reverse=True)


def _tokens(guesses: Set[Guess], pipeline: "Pipeline") -> dict[Guess, list[str]]:
    """A word from the lexicon loses its clitics, which belong to the text that it came from. A name stays whole."""
    tokens = {guess: guess.word.split() for guess in sorted(guesses)}
    if raw := [guess for guess in tokens if guess.kind.endswith("lexicon")]:
        pieces = pipeline.target_reader.phrases([guess.word for guess in raw]).surface.sentences()
        tokens |= {guess: list(filterfalse(role_of, words)) for guess, words in zip(raw, pieces, strict=True)}
    return tokens


def with_guesses(
    inputs: Sequence["Input"], pipeline: "Pipeline", column: int, threads: int | None
) -> Iterator["Input"]:
    """`column` is that of the model's Guesses feature."""
    guesser = pipeline.guesser
    assert guesser
    keys = [
        {place: (item.typed[place], not place or item.typed[place - 1] in _BEFORE_SENTENCE) for place in _unknown(item)}
        for item in inputs
    ]
    words = list(dict.fromkeys(key for places in keys for key in places.values()))
    guesses = {
        key: _surest_first(found, guesser) for key, found in zip(words, guesser.guesses(words, threads), strict=True)
    }
    spelt = _tokens({guess for found in guesses.values() for guess in found}, pipeline)
    factors = dict(zip(spelt, pipeline.target.with_factors(spelt.values()), strict=True)) if spelt else {}
    for item, places in zip(inputs, keys, strict=True):
        given, kinds = list(item.sentence.given), dict(item.guesses)
        for place, key in places.items():
            for guess in guesses[key]:
                ids = [v.add(words).tolist() for v, words in zip(item.sentence.target, factors[guess], strict=True)]
                if ids[0] and (place, *ids[0]) not in kinds:
                    kinds[place, *ids[0]] = guess.kind.split()[-1], (confidence := guesser.confidence(guess))
                    links = [(0, i) for i in range(len(ids[0]))]
                    given.append(Given(place, place + 1, ids, {column: math.log(confidence)}, False, links))
        yield replace(item, sentence=replace(item.sentence, given=given), guesses=kinds) if kinds else item
