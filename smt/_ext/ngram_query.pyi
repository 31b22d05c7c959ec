from collections.abc import Sequence

from smt.arrays import Array, Doubles, Ids, Offsets

UNKNOWN: int
START: int
END: int
HIGHEST_ORDER: int

class NgramModel:
    def __init__(
        self, tokens: Ids, unigrams: Array, contexts: Array, slots: Array, longer_than: Sequence[int]
    ) -> None: ...
    def score(self, words: Ids, offsets: Offsets) -> Doubles: ...
