from collections.abc import Callable

from smt._ext.decode_chart import OptionSource
from smt._ext.decode_feature import Scorer

class ListedOptions(OptionSource):
    def __init__(
        self, scorer: Scorer, take: Callable[[list[list[int]], list[float], list[tuple[int, int]], float], None]
    ) -> None: ...
