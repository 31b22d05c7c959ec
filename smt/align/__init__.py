"""Word alignment."""

from smt.align.aligner import align
from smt.align.heuristics import symmetrize
from smt.align.settings import AlignSettings

__all__ = ["AlignSettings", "align", "symmetrize"]
