from smt._ext.decode_feature import Feature
from smt.lm.network import Network

class NeuralFeature(Feature):
    def __init__(self, column: int, network: Network) -> None: ...
