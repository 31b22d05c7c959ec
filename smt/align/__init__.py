"""Word alignment."""

from smt.align.aligner import Aligner, align, misaligned, train_aligner
from smt.align.evaluation import Accuracy, Gold, evaluate
from smt.align.heuristics import symmetrize
from smt.align.pairs import Alignment
from smt.align.picture import draw_grid
from smt.align.settings import AlignSettings
from smt.align.storage import load_aligner, save_aligner
from smt.align.translations import Translation, dictionary

__all__ = [
    "Accuracy",
    "AlignSettings",
    "Aligner",
    "Alignment",
    "Gold",
    "Translation",
    "align",
    "dictionary",
    "draw_grid",
    "evaluate",
    "load_aligner",
    "misaligned",
    "save_aligner",
    "symmetrize",
    "train_aligner",
]
