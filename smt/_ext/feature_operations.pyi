from smt._ext.decode_feature import Feature
from smt._ext.ngram_query import NgramModel
from smt.arrays import Hashes

class OperationFeature(Feature):
    def __init__(
        self, column: int, model: NgramModel, table: Hashes, source_factor: int, target_factor: int
    ) -> None: ...
