from smt._ext.decode_feature import Scorer

class Beam:
    def __init__(self, scorer: Scorer, size: int, threshold: float) -> None: ...

class Strategy:
    def __init__(self, scorer: Scorer, beam: Beam) -> None: ...
