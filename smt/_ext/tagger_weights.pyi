from smt.arrays import Array

class Weights:
    @property
    def part_count(self) -> int: ...

class StoredWeights(Weights):
    def __init__(self, features: Array, starts: Array, parts: Array, values: Array, part_count: int) -> None: ...
