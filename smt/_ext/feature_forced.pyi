from collections.abc import Callable

from smt._ext.decode_chart import OptionSource
from smt._ext.decode_feature import Feature
from smt.decode.probes import Goal

class Forced(Feature):
    def __init__(self, column: int, goal: Callable[[], Goal]) -> None: ...

class FittingOptions(OptionSource):
    def __init__(self, goal: Callable[[], Goal]) -> None: ...
