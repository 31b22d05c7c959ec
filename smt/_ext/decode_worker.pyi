from collections.abc import Iterable

from smt._ext.decode_chart import OptionSource
from smt._ext.decode_feature import Scorer
from smt._ext.search_stacks import Search
from smt.arrays import Floats, Ids, Offsets

class Worker:
    def __init__(
        self, scorer: Scorer, sources: Iterable[OptionSource], search: Search, source_factors: int
    ) -> None: ...
    def decode(
        self, words: Ids, copies: Ids, count: int, distinct: int
    ) -> tuple[Floats, Floats, Ids, Ids, Ids, Offsets]: ...
