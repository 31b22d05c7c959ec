"""What tuning can be told."""

import math
from dataclasses import dataclass
from typing import Literal

from smt.errors import SmtError


@dataclass(frozen=True)
class TuneSettings:
    """How the weights are tuned.

    Attributes:
        method: The optimiser.
        iterations: The most rounds of optimising and decoding, after the starting weights are decoded.
        n_best: How many candidates the decoder should give for each sentence.
        restarts: Searches from random points in each round, besides the one from the current weights.
        directions: Random directions that each search follows, besides each feature's own.
        max_step: How far one round may move a typical feature's weight, the weights' magnitudes summing to 1.
        patience: Stop after this many rounds without a better score on the development set.
    """

    method: Literal["mert"] = "mert"
    iterations: int = 10
    n_best: int = 100
    restarts: int = 15
    directions: int = 10
    max_step: float = 0.05
    patience: int = 3

    def __post_init__(self) -> None:
        if self.method != "mert":
            raise SmtError(f"{self.method!r} is not a tuning method. Choose mert.")
        for name, least in {"iterations": 1, "n_best": 1, "restarts": 0, "directions": 0, "patience": 1}.items():
            if getattr(self, name) < least:
                raise SmtError(f"Tuning's {name} is {getattr(self, name)}. Give {least} or more.")
        if not 0 < self.max_step < math.inf:
            raise SmtError(f"Tuning's max_step is {self.max_step}. Give a number above 0, such as 0.05.")
