from collections.abc import Sequence

from smt._ext.decode_chart import OptionSource
from smt._ext.decode_feature import Scorer
from smt.decode.sentence import Given

class GivenOptions(OptionSource):
    def __init__(self, scorer: Scorer) -> None: ...
    def offer(self, given: Sequence[Given]) -> None: ...

class UnknownWords(OptionSource):
    def __init__(self, scorer: Scorer, column: int) -> None: ...
