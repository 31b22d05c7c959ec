from collections.abc import Iterable

from smt.arrays import Ids, Offsets

class Numbering:
    words: list[str]
    def __init__(self, any_space: bool) -> None: ...
    def read(self, lines: Iterable[str]) -> tuple[Ids, Offsets]: ...
