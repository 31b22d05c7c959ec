from collections.abc import Sequence

from smt._ext.tagger_weights import Weights
from smt.arrays import Array, Ids, Offsets
from smt.corpus.text import Text

class Search:
    def __init__(
        self,
        weights: Weights,
        templates: Sequence[Sequence[tuple[int, int]]],
        atoms: Array,
        groups: Ids,
        candidates: Text,
        parts: Text,
        width: int,
        threshold: int,
    ) -> None: ...
    def label(self, words: Ids, offsets: Offsets) -> Ids: ...
