from smt._ext.phrase_numbering import RunPool
from smt.arrays import Array

class Malformed(Exception): ...

class Block:
    source_pool: RunPool
    target_pool: RunPool
    link_pool: RunPool
    orientation_pool: RunPool
    def __init__(self, text: bytes, layout: str, source_factors: int, target_factors: int, columns: int) -> None: ...
    def arrays(self) -> dict[str, Array]: ...
