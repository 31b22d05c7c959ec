"""A test set's sentences as each system translated them, and where the translations differ."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache
from typing import Any, NamedTuple

from rapidfuzz.distance import Indel

from smt.experiment.outputs import Output
from smt.text import normalize

_WORD = re.compile("[\\w\u064b-\u065f\u0670]+|\\S")


class _Words(NamedTuple):
    folded: list[str]
    runs: list[tuple[int, int]]

    def lacking_in(self, other: "_Words") -> list[tuple[int, int]]:
        """The runs of characters that lie outside the longest sequence of words that both have."""
        edits = Indel.opcodes(self.folded, other.folded)
        return [(self.runs[e.src_start][0], self.runs[e.src_end - 1][1]) for e in edits if e.tag == "delete"]


@dataclass(frozen=True)
class Comparison:
    """The first of the `outputs` is the baseline's."""

    source: Sequence[str]
    reference: Sequence[str]
    outputs: dict[str, Output] = field(default_factory=dict)

    def unknown(self, system: str) -> Counter[str]:
        """The words that a system had to copy or guess at."""
        lines = zip(self.source, self.outputs[system].phrase_links(), strict=True)
        words = (line[start:end] for line, links in lines for start, end, *_, origin in links if origin == "unknown")
        return Counter(filter(None, words))

    def sentences(self) -> Iterator[dict[str, Any]]:
        """For report.js. An `agreement` is the percentage of words that a translation and the reference share."""
        fold = cache(lambda word: normalize(word).lower())

        def words(line: str) -> _Words:
            found = list(_WORD.finditer(line))
            return _Words([fold(word[0]) for word in found], [word.span() for word in found])

        systems = (zip(output.lines, output.phrase_links(), strict=True) for output in self.outputs.values())
        for source, reference, *outputs in zip(self.source, self.reference, *systems, strict=True):
            right, ours = words(reference), [words(text) for text, _ in outputs]
            translations = [
                {
                    "text": text,
                    "links": links,
                    "agreement": round(100 * Indel.normalized_similarity(own.folded, right.folded)),
                    "reference": own.lacking_in(right),
                    "baseline": own.lacking_in(ours[0] if own is not ours[0] else ours[-1]),
                }
                for (text, links), own in zip(outputs, ours, strict=True)
            ]
            yield {"source": source, "reference": reference, "translations": translations}
