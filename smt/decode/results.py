"""What the decoder finds."""

from dataclasses import dataclass
from enum import IntEnum

import numpy as np

from smt.arrays import Array, Floats, Ids, Offsets, gather_runs


class Origin(IntEnum):
    """Where a phrase's translation came from. The values are those of decode_types.pxd."""

    TABLE = 0
    UNKNOWN = 1
    GIVEN = 2
    MEMORY = 3


@dataclass(frozen=True)
class NBest:
    """A sentence's translations, best first, laid end to end.

    Attributes:
        scores: (n,) The weighted sum of each row of `features`.
        features: (n, columns)
        words: (words, target factors)
        phrases: (phrases, 5) In target order: source start and end, target start and end, and Origin.
        links: (links, 2) Source and target position.
        starts: (n + 1, 3) Where each translation starts in `words`, `phrases` and `links`.
    """

    scores: Floats
    features: Floats
    words: Ids
    phrases: Ids
    links: Ids
    starts: Offsets

    def __len__(self) -> int:
        return len(self.scores)

    def words_of(self, rank: int) -> Ids:
        return self.words[self.starts[rank, 0] : self.starts[rank + 1, 0]]

    def phrases_of(self, rank: int) -> Ids:
        return self.phrases[self.starts[rank, 1] : self.starts[rank + 1, 1]]

    def links_of(self, rank: int) -> Ids:
        return self.links[self.starts[rank, 2] : self.starts[rank + 1, 2]]

    def select(self, ranks: Array) -> "NBest":
        """The translations at `ranks`, in that order."""
        rows, starts = zip(*(gather_runs(column, ranks) for column in self.starts.T), strict=True)
        parts = self.words[rows[0]], self.phrases[rows[1]], self.links[rows[2]]
        return NBest(self.scores[ranks], self.features[ranks], *parts, np.stack(starts, axis=1))
