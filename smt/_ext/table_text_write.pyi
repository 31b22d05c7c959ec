from smt.arrays import Bytes, Ids, Offsets
from smt.phrases.table import PhraseTable

class Spelling:
    ranks: Ids
    def __init__(self, words: list[str]) -> None: ...

class Writer:
    def __init__(
        self,
        table: PhraseTable,
        layout: str,
        source: Spelling,
        node_ranks: Ids,
        target: Spelling,
        target_ranks: Ids,
        links: Bytes,
        counts: Offsets,
    ) -> None: ...
    def __len__(self) -> int: ...
    def lines(self, start: int, stop: int) -> bytes: ...
