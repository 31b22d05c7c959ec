"""What tuning can be told."""

import math
from dataclasses import dataclass
from typing import Literal, TypeAlias, get_args

from smt.errors import SmtError, nearest

Method: TypeAlias = Literal["mert", "mira", "pro"]


@dataclass(frozen=True)
class TuneSettings:
    """How the weights are tuned.

    Attributes:
        method: The optimiser.
        iterations: The most rounds of optimising and decoding, after the starting weights are decoded.
        n_best: How many candidates the decoder should give for each sentence.
        restarts: MERT's searches from random points in each round, besides the one from the current weights.
        directions: Random directions that each of MERT's searches follows, besides each feature's own.
        max_step: How far one round may move a typical feature's weight, the weights' magnitudes summing to 1.
        patience: Stop after this many rounds without a better score on the development set.
        regularisation: How firmly a round of MIRA or PRO holds the dense weights where they are.
        sparse_regularisation: How firmly they hold the weights of sparse features at 0.
    """

    method: Method = "mert"
    iterations: int = 10
    n_best: int = 100
    restarts: int = 15
    directions: int = 10
    max_step: float = 0.05
    patience: int = 3
    regularisation: float = 1.0
    sparse_regularisation: float = 1.0

    def __post_init__(self) -> None:
        if self.method not in get_args(Method):
            raise SmtError(f"{self.method!r} is not a tuning method. {nearest(self.method, get_args(Method))}")
        for name, least in {"iterations": 1, "n_best": 1, "restarts": 0, "directions": 0, "patience": 1}.items():
            if getattr(self, name) < least:
                raise SmtError(f"Tuning's {name} is {getattr(self, name)}. Give {least} or more.")
        for name in ("max_step", "regularisation", "sparse_regularisation"):
            if not 0 < (value := getattr(self, name)) < math.inf:
                usual = getattr(TuneSettings, name)
                raise SmtError(f"Tuning's {name} is {value}. Give a number above 0, such as {usual}.")
