"""A neural joint model as a feature."""

from dataclasses import dataclass

from smt._ext.feature_neural import NeuralFeature
from smt.decode.features import Feature, Workplace
from smt.lm.network import Network


@dataclass(frozen=True, eq=False)
class Neural(Feature):
    """The network's log probability of the words, plus 1 for each. It reads the first factor of both sides."""

    model: Network

    def default_weights(self) -> list[float]:
        return [0.1]

    def kernel(self, column: int, workplace: Workplace) -> NeuralFeature:
        return NeuralFeature(column, self.model)
