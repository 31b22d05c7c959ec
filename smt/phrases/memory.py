"""A translation memory: lines as they were typed, for exact matches, and aligned pairs, for near ones."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from hashlib import blake2b

import numpy as np

from smt._ext.memory_search import Finder, postings_of
from smt.arrays import Array, Bytes, Hashes, Offsets, even_ranges
from smt.corpus.links import Links
from smt.corpus.packed import PackedLines
from smt.corpus.store import Component
from smt.corpus.text import Text
from smt.corpus.vocabulary import Vocabulary
from smt.text import normalize

_VERSION = 1
_BATCH = 1 << 18


def _folded(text: str) -> list[str]:
    return normalize(text).split()


def _line_keys(lines: Sequence[str]) -> Hashes:
    """A hash of each line that ignores what normalising does, and the amount of space."""
    text = Text.from_chunks(lines).expand_types(_folded)
    words = np.frombuffer(b"".join(blake2b(w.encode(), digest_size=8).digest() for w in text.vocabulary), "<u8")

    def keys(part: Text) -> Hashes:
        places = np.arange(len(part.ids)) - np.repeat(part.offsets[:-1], part.lengths)
        terms = words[part.ids] * (2 * places + 1).astype(np.uint64)
        return np.diff(np.concatenate([np.zeros(1, np.uint64), np.cumsum(terms)])[part.offsets])

    return np.concatenate([keys(text.part(*rows)) for rows in even_ranges(text.offsets, _BATCH, spread=1)])


@dataclass(frozen=True)
class Archive:
    """Pairs of lines, oldest first.

    Attributes:
        text: UTF-8. Pair n's source is `text[bounds[2 * n]:bounds[2 * n + 1]]`, and its target follows.
        keys: The sources' hashes, sorted, and `numbers` the pair of each.
    """

    text: Bytes
    bounds: Offsets
    keys: Hashes
    numbers: Offsets

    @classmethod
    def of(cls, sources: Sequence[str], targets: Sequence[str]) -> "Archive":
        lines = PackedLines.of(line.replace("\n", " ") for pair in zip(sources, targets, strict=True) for line in pair)
        keys = _line_keys(sources)
        order = np.argsort(keys, kind="stable")
        return cls(lines.data, lines.offsets, keys[order], order)

    def __len__(self) -> int:
        return len(self.keys)

    def __add__(self, newer: "Archive") -> "Archive":
        places = np.searchsorted(self.keys, newer.keys, side="right")
        return Archive(
            np.concatenate([self.text, newer.text]),
            np.concatenate([self.bounds, self.bounds[-1] + newer.bounds[1:]]),
            np.insert(self.keys, places, newer.keys),
            np.insert(self.numbers, places, len(self) + newer.numbers),
        )

    def pair(self, number: int) -> tuple[str, str]:
        start, middle, end = self.bounds.take(range(2 * number, 2 * number + 3), mode="clip").tolist()
        return self.text[start:middle].tobytes().decode(errors="replace"), self.text[middle:end].tobytes().decode(
            errors="replace"
        )

    def find(self, lines: Sequence[str]) -> list[int | None]:
        """For each line, the newest pair with that source."""
        keys = _line_keys(lines)
        bounds = zip(np.searchsorted(self.keys, keys), np.searchsorted(self.keys, keys, side="right"), strict=True)

        def newest(line: str, numbers: Offsets) -> int | None:
            return next((n for n in map(int, numbers[::-1]) if _folded(self.pair(n)[0]) == _folded(line)), None)

        return [newest(line, self.numbers[start:end]) for line, (start, end) in zip(lines, bounds, strict=True)]

    def superseded(self, first: int) -> Offsets:
        """The pairs whose source comes again later, in pair `first` or a newer one."""
        newest = self.numbers[np.searchsorted(self.keys, self.keys, side="right") - 1]
        return np.extract((newest >= first) & (newest != self.numbers), self.numbers)

    def pack(self) -> Component:
        return Component("archive", _VERSION, vars(self))

    @classmethod
    def unpack(cls, component: Component) -> "Archive":
        return cls(**component.expect("archive", _VERSION).arrays)


@dataclass(frozen=True)
class Examples:
    """Aligned pairs in the decoder's tokens, oldest first. Their vocabularies are their own, so they can grow.

    Attributes:
        target: One Text per factor.
        origins: Each one's number in the Archive.
        postings: The sorted index of the sources' trigrams.
    """

    source: Text
    target: Sequence[Text]
    links: Links
    origins: Offsets
    postings: Hashes

    @classmethod
    def of(cls, source: Text, target: Sequence[Text], links: Links, origins: Offsets) -> "Examples":
        postings = postings_of(source.ids, source.offsets)
        postings.sort()
        is_new = np.ones(len(postings), bool)
        np.not_equal(postings[1:], postings[:-1], out=is_new[1:])
        return cls(source, target, links, origins, postings[is_new])

    def revised(self, newer: "Examples", superseded: Offsets) -> "Examples":
        """These and the newer ones, without those that come from the Archive's `superseded` pairs."""
        origins = np.concatenate([self.origins, newer.origins])
        kept = ~np.isin(origins, superseded)
        return Examples.of(
            (self.source + newer.source).select(kept),
            [(old + new).select(kept) for old, new in zip(self.target, newer.target, strict=True)],
            (self.links + newer.links).select(kept),
            origins[kept],
        )

    @cached_property
    def finder(self) -> Finder:
        return Finder(self.source.ids, self.source.offsets, self.postings)

    def pack(self) -> Component:
        arrays: dict[str, Array] = {
            "source_offsets": self.source.offsets,
            "target_offsets": self.target[0].offsets,
            "links": self.links.pairs,
            "link_offsets": self.links.offsets,
            "origins": self.origins,
            "postings": self.postings,
        }
        for number, text in enumerate([self.source, *self.target]):
            arrays |= {f"ids{number}": text.ids, f"words{number}": text.vocabulary.to_array()}
        return Component("examples", _VERSION, arrays, {"target_factors": len(self.target)})

    @classmethod
    def unpack(cls, component: Component) -> "Examples":
        arrays = component.expect("examples", _VERSION).arrays
        source, *target = (
            Text(
                arrays[f"ids{number}"],
                arrays["target_offsets" if number else "source_offsets"],
                Vocabulary.from_array(arrays[f"words{number}"]),
            )
            for number in range(1 + component.settings["target_factors"])
        )
        return cls(
            source, target, Links(arrays["links"], arrays["link_offsets"]), arrays["origins"], arrays["postings"]
        )
