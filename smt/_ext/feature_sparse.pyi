from collections.abc import Collection, Sequence

from smt._ext.decode_feature import Feature
from smt.arrays import Floats, Ids, Offsets

class Templates:
    blocks: dict[str, tuple[int, tuple[int, ...]]]
    size: int
    def __init__(self, chosen: Collection[str], source_words: Sequence[int], target_words: Sequence[int]) -> None: ...
    def of_translations(
        self, source: Ids, words: Ids, phrases: Ids, links: Ids, starts: Offsets
    ) -> tuple[Ids, Offsets]: ...

class SparseFeature(Feature):
    def __init__(self, column: int, templates: Templates, own: Floats) -> None: ...
