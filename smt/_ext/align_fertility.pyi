from smt._ext.align_model import Model
from smt.arrays import Doubles, Ids

FERTILITY_COUNT: int
OFFSET_COUNT: int

class Model3(Model):
    def __init__(self, start: Model, scores: Doubles, words: int, least: float, trained: bool) -> None: ...

class Model4(Model3):
    def __init__(
        self,
        start: Model,
        scores: Doubles,
        words: int,
        least: float,
        trained: bool,
        given_classes: Ids,
        generated_classes: Ids,
        class_count: int,
    ) -> None: ...
