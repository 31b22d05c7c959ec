from collections.abc import Sequence

from smt.phrases.table import PhraseTable

class Table:
    def __init__(self, table: PhraseTable, inputs: Sequence[int], outputs: Sequence[int]) -> None: ...
