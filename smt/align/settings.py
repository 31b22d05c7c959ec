"""What users can set about word alignment."""

from dataclasses import dataclass

from smt.align.heuristics import Heuristic


@dataclass(frozen=True)
class AlignSettings:
    symmetrize: Heuristic = "grow-diag-final-and"
