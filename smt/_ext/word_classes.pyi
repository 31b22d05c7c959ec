from smt.arrays import Ids, Offsets

class Exchange:
    def __init__(
        self, after: tuple[Offsets, Ids, Offsets], before: tuple[Offsets, Ids, Offsets], classes: Ids, choices: int
    ) -> None: ...
    def sweep(self, words: Ids) -> int: ...
