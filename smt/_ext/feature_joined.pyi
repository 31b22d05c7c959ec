from smt._ext.decode_feature import Feature
from smt._ext.decode_table import Table
from smt._ext.ngram_query import NgramModel
from smt.arrays import Bytes

class JoinedNgrams(Feature):
    def __init__(self, column: int, model: NgramModel, words: Table, roles: Bytes) -> None: ...
