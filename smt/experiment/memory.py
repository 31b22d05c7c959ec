"""A model's translation memory: what it recalls for a sentence."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass

import numpy as np

from smt.corpus.store import Component
from smt.decode import Hint, Sentence
from smt.errors import SmtError
from smt.phrases.memory import Archive, Examples

_KIND, _VERSION = "memory", 1
_SHARPNESS = 12.0  # a match that is a tenth less similar has e**-1.2 of the share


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
    settings: MemorySettings
    archive: Archive
    examples: Examples | None

    def exact_matches(self, lines: Sequence[str]) -> list[Match | None]:
        numbers = self.archive.find(lines) if self.settings.exact else [None] * len(lines)
        return [None if number is None else Match(*self.archive.pair(number), 1.0, True) for number in numbers]

    def near_matches(self, sentence: Sentence) -> tuple[list[Hint], Match | None]:
        """The hints for the decoder, and the nearest match."""
        if (examples := self.examples) is None:
            return [], None
        words = examples.source.vocabulary.lookup(sentence.tokens[0])
        found = examples.finder.nearest(words, self.settings.similarity)[: self.settings.matches]
        if not found:
            return [], None
        shares = [math.exp(_SHARPNESS * similarity) for _, similarity in found]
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
            hints.append(Hint(similarity, share / sum(shares), pairing, length, np.stack(target), links))
        return hints, Match(*self.archive.pair(int(examples.origins[found[0][0]])), found[0][1], False)

    def pack(self) -> dict[str, Component]:
        components = {_KIND: Component(_KIND, _VERSION, settings=asdict(self.settings)), "archive": self.archive.pack()}
        return components | ({"examples": self.examples.pack()} if self.examples else {})

    @classmethod
    def unpack(cls, components: Mapping[str, Component]) -> "Memory | None":
        if _KIND not in components:
            return None
        settings = MemorySettings(**components[_KIND].expect(_KIND, _VERSION).settings)
        examples = Examples.unpack(components["examples"]) if "examples" in components else None
        return cls(settings, Archive.unpack(components["archive"]), examples)
