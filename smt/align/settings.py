"""What users can set about word alignment."""

import re
from dataclasses import dataclass
from typing import Literal, TypeAlias, get_args

from smt.errors import SmtError

Heuristic: TypeAlias = Literal["intersect", "union", "grow", "grow-diag", "grow-diag-final", "grow-diag-final-and"]
Symmetrization: TypeAlias = Literal["posterior", "forward", "reverse", Heuristic]
HEURISTICS: tuple[Heuristic, ...] = get_args(Heuristic)

SCHEDULES = {
    "ibm1": "ibm1:5",
    "ibm2": "ibm1:3,ibm2:5",
    "diagonal": "ibm1:1,diagonal:5",
    "hmm": "ibm1:3,hmm:5",
    "ibm3": "ibm1:3,hmm:5,ibm3:3",
    "ibm4": "ibm1:3,hmm:5,ibm3:3,ibm4:3",
}
"""The schedule that a model's name alone stands for."""


@dataclass(frozen=True)
class AlignSettings:
    """docs/alignment.md says what each setting is worth."""

    model: str = "hmm"
    """A model's name, or models with their iterations, as in "ibm1:5,hmm:5,ibm3:3,ibm4:3"."""
    symmetrize: Symmetrization = "posterior"
    agreement: bool = True
    """Train the two directions to agree."""
    stems: bool = True
    """Align lower-cased stems, with the prefixes that the corpus shows split off."""
    smoothing: bool = True
    """Back rare words off to their letters, favour identical strings, and smooth the HMM's and Model 2's tables."""

    def __post_init__(self) -> None:
        require_choice(self.symmetrize, get_args(Symmetrization))
        if self.schedule[0][0] in ("ibm3", "ibm4"):
            raise SmtError(f"{self.model!r}: Models 3 and 4 start from a simpler model's links. Put hmm:5 before them.")

    @property
    def schedule(self) -> list[tuple[str, int]]:
        """The models in the order of training, each with its number of iterations."""
        text = self.model.strip().lower()
        stages = []
        for stage in SCHEDULES.get(text, text).split(","):
            match = re.fullmatch(r"\s*(\w+)\s*:\s*([1-9][0-9]{0,3})\s*", stage)
            if not match or match[1] not in SCHEDULES:
                raise SmtError(
                    f"{self.model!r} is not an alignment model. Choose from {', '.join(SCHEDULES)}, "
                    "or list some with their iterations, as in ibm1:5,hmm:5."
                )
            stages.append((match[1], int(match[2])))
        return stages


def require_choice(method: str, choices: tuple[str, ...]) -> None:
    if method not in choices:
        raise SmtError(f"{method!r} is not a way to symmetrise links. Choose from {', '.join(choices)}.")
