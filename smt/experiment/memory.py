"""A model's translation memory: what it recalls for a sentence."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from functools import partial

import numpy as np

from smt.arrays import Ids
from smt.corpus.store import Component
from smt.decode import Hint, Sentence
from smt.errors import SmtError
from smt.phrases.memory import Archive, Examples
from smt.work import ordered_map

_KIND, _VERSION = "memory", 1
_SHARPNESS = 12.0  # a match that is a tenth less similar has e**-1.2 of the share
_CORRECTION_LEAD = 0.25  # a reviser's pair that is all but equal counts as this much more similar,
_CORRECTION_AUTHORITY = 80.0  # and must outweigh tables and language models that never saw its wording


@dataclass(frozen=True)
class MemorySettings:
    """Attributes:
    exact: A line that the memory holds gets its stored translation.
    matches: How many near matches guide the search.
    similarity: The least that a near match has, from 0 to 1.
    """

    exact: bool = False
    matches: int = 0
    similarity: float = 0.3

    def __post_init__(self) -> None:
        if self.matches < 0 or not 0 < self.similarity <= 1:
            raise SmtError("The memory needs matches of 0 or more, and a similarity above 0 and up to 1.")


@dataclass(frozen=True)
class Match:
    """A stored pair as it was typed. `similarity` is 1 minus the share of tokens that differ; slots are equal."""

    source: str
    target: str
    similarity: float
    exact: bool


@dataclass(frozen=True)
class Memory:
    """The last `corrections` pairs of the archive came after training."""

    settings: MemorySettings
    archive: Archive
    examples: Examples | None
    corrections: int = 0

    def exact_matches(self, lines: Sequence[str]) -> list[Match | None]:
        numbers = self.archive.find(lines) if self.settings.exact else [None] * len(lines)
        return [None if number is None else Match(*self.archive.pair(number), 1.0, True) for number in numbers]

    def near_matches(self, sentences: Sequence[Sentence], threads: int | None) -> list[tuple[list[Hint], Match | None]]:
        """For each sentence, the hints for the decoder and the nearest match."""
        if (examples := self.examples) is None:
            return [([], None) for _ in sentences]
        words = [examples.source.vocabulary.lookup(sentence.tokens[0]) for sentence in sentences]
        search = partial(examples.finder.nearest, least=self.settings.similarity)
        found = list(ordered_map(search, words, threads if words[1:] else 1, len(words)))
        return list(map(partial(self._hints, examples), sentences, words, found))

    def _hints(
        self, examples: Examples, sentence: Sentence, words: Ids, nearest: Sequence[tuple[int, float]]
    ) -> tuple[list[Hint], Match | None]:
        if not nearest:
            return [], None

        def force(row: int, similarity: float) -> float:
            """Near 1 for a correction of nearly this sentence, and 0 for a training pair."""
            return similarity**4 if examples.origins[row] >= len(self.archive) - self.corrections else 0

        def standing(match: tuple[int, float]) -> float:
            return match[1] + _CORRECTION_LEAD * force(*match)

        found = sorted(nearest, key=standing, reverse=True)[: self.settings.matches]
        shares = [math.exp(_SHARPNESS * standing(match)) for match in found]
        hints = []
        for (row, similarity), share in zip(found, shares, strict=True):
            start, end = examples.target[0].offsets[row : row + 2].tolist()
            target = [
                vocabulary.add(text.vocabulary.spell(text.ids[start:end].tolist()))
                for text, vocabulary in zip(examples.target, sentence.target, strict=True)
            ]
            links = examples.links.pairs[examples.links.offsets[row] : examples.links.offsets[row + 1]]
            length = int(examples.source.offsets[row + 1] - examples.source.offsets[row])
            pairing = examples.finder.pairing(words, row)
            authority = 1 + _CORRECTION_AUTHORITY * force(row, similarity)
            hints.append(Hint(similarity, share / sum(shares), pairing, length, np.stack(target), links, authority))
        return hints, Match(*self.archive.pair(int(examples.origins[nearest[0][0]])), nearest[0][1], False)

    def pack(self) -> dict[str, Component]:
        settings = {"memory": asdict(self.settings), "corrections": self.corrections}
        components = {_KIND: Component(_KIND, _VERSION, settings=settings), "archive": self.archive.pack()}
        return components | ({"examples": self.examples.pack()} if self.examples else {})

    @classmethod
    def unpack(cls, components: Mapping[str, Component]) -> "Memory | None":
        if _KIND not in components:
            return None
        stored = components[_KIND].expect(_KIND, _VERSION).settings
        examples = Examples.unpack(components["examples"]) if "examples" in components else None
        archive = Archive.unpack(components["archive"])
        return cls(MemorySettings(**stored["memory"]), archive, examples, stored["corrections"])
