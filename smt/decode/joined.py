"""A language model over whole words, for a system that writes clitics and hosts."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from smt._ext import feature_joined
from smt.decode.features import TableFeature, Workplace
from smt.lm.model import LanguageModel
from smt.text.clitics import ENCLITIC, PROCLITIC


@dataclass(frozen=True, eq=False)
class JoinedNgrams(TableFeature):
    """The log probability of the words, and how many of them the model lacks.

    The table leads from each known word's pieces, in the first target factor, to its id in `model`.
    """

    model: LanguageModel
    proclitics: Sequence[int]
    enclitics: Sequence[int]

    def default_weights(self) -> list[float]:
        return [0.04, 0.0]

    def kernel(self, column: int, workplace: Workplace) -> feature_joined.JoinedNgrams:
        roles = np.zeros(max([0, *self.proclitics, *self.enclitics]) + 1, np.uint8)
        roles[list(self.proclitics)], roles[list(self.enclitics)] = PROCLITIC, ENCLITIC
        return feature_joined.JoinedNgrams(column, self.model.kernel, workplace.table(self), roles)
