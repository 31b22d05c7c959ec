from collections.abc import Iterable

class Feature:
    def __init__(self, column: int) -> None: ...

class Scorer:
    def __init__(self, features: Iterable[Feature], weights: Iterable[float], target_factors: int) -> None: ...
