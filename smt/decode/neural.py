"""A neural joint model as a feature."""

from dataclasses import dataclass, replace

import numpy as np

from smt._ext.feature_neural import NeuralFeature
from smt.arrays import Ids
from smt.decode.features import Feature, Workplace
from smt.lm.network import RARE, Network


@dataclass(frozen=True, eq=False)
class Neural(Feature):
    """The network's log probability of the words, plus 1 for each. It reads the first factor of both sides."""

    model: Network

    def default_weights(self) -> list[float]:
        return [0.1]

    def kernel(self, column: int, workplace: Workplace) -> NeuralFeature:
        return NeuralFeature(column, self.model)

    def renumbered(self, source: Ids, target: Ids) -> "Neural":
        source_rows, target_rows = (
            np.where(ids < 0, RARE, rows[ids])
            for rows, ids in ((self.model.source_rows, source), (self.model.target_rows, target))
        )
        return replace(self, model=replace(self.model, source_rows=source_rows, target_rows=target_rows))
