from smt._ext.decode_feature import Feature
from smt._ext.ngram_query import NgramModel

class NgramFeature(Feature):
    def __init__(self, column: int, model: NgramModel, factor: int) -> None: ...
