"""What users can set about a phrase table."""

import math
from dataclasses import dataclass
from typing import get_args

from smt.errors import SmtError
from smt.phrases.smoothing import Smoothing
from smt.phrases.table import LONGEST_PHRASE

_EPSILON = 0.01
_NEAR_ALPHA = {"a-e": -_EPSILON, "a+e": _EPSILON}


@dataclass(frozen=True)
class PhraseSettings:
    """How a phrase table is made.

    Attributes:
        max_length: The most words on either side of a pair.
        smoothing: How the two phrase probabilities are smoothed.
        keep: If not 0, only this many entries are stored for a source phrase, once all have been scored.
        significance: If not 0, a pair is stored only if minus the log of its p-value is above this. "a-e" and "a+e"
            lie just below and just above that of a pair whose two phrases occur once.
        quantize: Store each score in a byte.
    """

    max_length: int = 7
    smoothing: Smoothing = "none"
    keep: int = 0
    significance: float | str = 0
    quantize: bool = False

    def __post_init__(self) -> None:
        if not 1 <= self.max_length <= LONGEST_PHRASE:
            raise SmtError(f"max_length is {self.max_length}. Give a phrase length from 1 to {LONGEST_PHRASE}.")
        if self.smoothing not in get_args(Smoothing):
            raise SmtError(f"smoothing is {self.smoothing!r}. Choose from {', '.join(get_args(Smoothing))}.")
        if self.keep < 0:
            raise SmtError(f"keep is {self.keep}. Give the entries to keep for each source phrase, or 0 for all.")
        level = self.significance
        if not (level.lower() in _NEAR_ALPHA if isinstance(level, str) else level == 0 or 1 <= level < math.inf):
            raise SmtError(f'significance is {level!r}. Give "a-e", "a+e", a number of 1 or more, or 0 for no test.')

    def threshold(self, trials: int) -> float:
        """The least significance of a pair in a corpus with that many places for one."""
        if isinstance(self.significance, str):
            return math.log(max(trials, 2)) + _NEAR_ALPHA[self.significance.lower()]
        return self.significance
