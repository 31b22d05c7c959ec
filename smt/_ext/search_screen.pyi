from smt._ext.decode_feature import Scorer
from smt._ext.feature_ngram import NgramFeature
from smt._ext.search_beam import Beam, Strategy

class Screening(Strategy):
    def __init__(self, scorer: Scorer, beam: Beam, guide: NgramFeature) -> None: ...
