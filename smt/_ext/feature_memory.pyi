from collections.abc import Callable, Sequence

from smt._ext.decode_feature import Feature
from smt.decode.sentence import Hint

class MemoryNgrams(Feature):
    def __init__(self, column: int, hints: Callable[[], Sequence[Hint]]) -> None: ...
