from smt._ext.align_model import Model
from smt.arrays import Floats, Ids

NEAR_JUMPS: range

class Hmm(Model):
    def __init__(self, choices: Floats, classes: Ids) -> None: ...
