from collections.abc import Callable, Sequence

from smt._ext.decode_chart import OptionSource
from smt._ext.decode_feature import Scorer
from smt.decode.sentence import Hint

class MemoryOptions(OptionSource):
    def __init__(self, scorer: Scorer, column: int, hints: Callable[[], Sequence[Hint]]) -> None: ...
