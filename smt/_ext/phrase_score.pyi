from smt.arrays import Array, Bytes, Doubles, Ids

class Scorer:
    def __init__(
        self, discounts: Doubles, returned_share: float, keep: int, threshold: float, trials: float
    ) -> None: ...
    def score(
        self, node_bytes: Bytes, pair_bytes: Bytes, totals: Bytes, depths: int, with_counts: bool
    ) -> tuple[list[tuple[Ids, dict[str, Array]]], int]: ...
