from smt._ext.decode_feature import Feature
from smt._ext.decode_table import Table
from smt.phrases.orientation import ReorderingModel

class Reordering(Feature):
    def __init__(self, column: int, table: Table, model: ReorderingModel) -> None: ...

class HierarchicalReordering(Reordering): ...
