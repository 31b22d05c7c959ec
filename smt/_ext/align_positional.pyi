from smt._ext.align_model import Model
from smt.arrays import Floats

class Model1(Model): ...

class Model2(Model1):
    def __init__(self, table: Floats) -> None: ...

class Diagonal(Model1):
    def __init__(self, tension: float, empty: float) -> None: ...
