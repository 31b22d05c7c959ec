"""Writes names in the target's script, with a phrase-based system whose words are letters."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from smt.corpus.store import Component
from smt.corpus.text import Text
from smt.corpus.vocabulary import Vocabulary
from smt.decode import Decoder, LogLinearModel, Origin, Path, SearchSettings, encode, features
from smt.decode.storage import pack_model, unpack_model

_KIND, _VERSION = "transliterator", 1
_PREFIX = f"{_KIND}-"
_EDGE = " "  # stands before and after a word, since letters are written otherwise there
_SEARCH = SearchSettings(beam=30, distortion_limit=0)
_WEIGHTS = {"letters": [0.5], "translation": [0.3, 0.1, 0.5, 0.1], "length": [-0.9], "phrases": [0.0]}
_FEWEST_PAIRS = 100
_KEPT_SHARES = 0.8, 0.8, 0.8
_LEAST_SCORE = 1.1  # nats a letter by which each side must explain the other
_LONGEST = 4
_ORDER = 4


@dataclass(frozen=True)
class Transliterator:
    source: Vocabulary
    target: Vocabulary
    model: LogLinearModel

    @cached_property
    def _decoder(self) -> Decoder:
        return Decoder(self.model, self.model.weights(_WEIGHTS), _SEARCH)

    def spellings(self, words: Sequence[str], count: int) -> list[list[tuple[str, float]]]:
        """Each lower-case word's best spellings, scored by the best's score a letter and by their lag behind it.

        A word with a letter that training never saw has none.
        """
        text = _letters(words)
        sentences = encode([text], [text], [self.source], [self.target])
        results = []
        for sentence, found in zip(sentences, self._decoder.decode(sentences, count, [0], 1), strict=True):
            whole = [rank for rank in range(len(found)) if Origin.UNKNOWN not in found.phrases_of(rank)[:, 4]]
            spelt = ("".join(sentence.target[0].spell(found.words_of(rank)[:, 0].tolist())).strip() for rank in whole)
            scores = (found.scores[whole] - found.scores[0] * (1 - 1 / sentence.words.shape[1])).tolist()
            results.append([pair for pair in zip(spelt, scores, strict=True) if pair[0].isalpha()])
        return results

    def pack(self) -> dict[str, Component]:
        letters = Component(_KIND, _VERSION, {"source": self.source.to_array(), "target": self.target.to_array()})
        return {_KIND: letters} | {_PREFIX + name: part for name, part in pack_model(self.model).items()}

    @classmethod
    def unpack(cls, components: Mapping[str, Component]) -> "Transliterator | None":
        if _KIND not in components:
            return None
        arrays = components[_KIND].expect(_KIND, _VERSION).arrays
        own = {name.removeprefix(_PREFIX): part for name, part in components.items() if name.startswith(_PREFIX)}
        letters = (Vocabulary.from_array(arrays[side]) for side in ("source", "target"))
        return cls(next(letters), next(letters), unpack_model(own, lambda name: None))


def _letters(words: Iterable[str]) -> Text:
    return Text.from_sentences(f"{_EDGE}{word}{_EDGE}" for word in words)


def mine(pairs: Sequence[tuple[str, str]], likely: Sequence[tuple[str, str]]) -> list[tuple[str, str]]:
    """Those of `pairs` that are transliterations, of which the `likely` ones hold many (Sajjad et al. 2011).

    An aligner of letters is trained on ever fewer of the likely pairs, those that it explains best, and judges all.
    """
    from smt.align import AlignSettings, train_aligner

    if len(likely) < _FEWEST_PAIRS:
        return []
    for share in _KEPT_SHARES:
        aligner, alignment = train_aligner(*_sides(likely), AlignSettings(stems=False), threads=1)
        likely = [likely[i] for i in np.argsort(-alignment.scores, kind="stable")[: int(share * len(likely))].tolist()]
    scores = aligner.align(*_sides(pairs), threads=1).scores.tolist()
    return [pair for pair, score in zip(pairs, scores, strict=True) if score >= _LEAST_SCORE]


def _sides(pairs: Sequence[tuple[str, str]]) -> tuple[Text, Text]:
    return _letters(word for word, _ in pairs), _letters(word for _, word in pairs)


def train_transliterator(pairs: Sequence[tuple[str, str]]) -> Transliterator | None:
    """From lower-case transliterations. None if they are too few."""
    from smt.align import AlignSettings, align
    from smt.lm import estimate
    from smt.phrases import PhraseSettings, extract_phrases

    if len(pairs) < _FEWEST_PAIRS:
        return None
    source, target = _sides(pairs)
    links = align(source, target, AlignSettings(stems=False), threads=1)
    table = extract_phrases([source], [target], links, PhraseSettings(_LONGEST, "kneser-ney"), threads=1)
    parts = [
        features.Ngrams("letters", estimate(target, _ORDER, threads=1), 0),
        features.Translation("translation", table, [0], [0]),
        features.WordPenalty("length"),
        features.PhrasePenalty("phrases"),
        features.UnknownPenalty("unknown"),
    ]
    return Transliterator(source.vocabulary, target.vocabulary, LogLinearModel(parts, [Path(("translation",))]))
