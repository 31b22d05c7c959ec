"""Linguistic factors: taggers, stems and induced word classes."""

from smt.factors.builtin import BuiltinTagger
from smt.factors.classes import induce_classes
from smt.factors.evaluation import evaluate_tagger
from smt.factors.labeller import TaggerSettings
from smt.factors.lexicon import raw_lexicon
from smt.factors.loading import load_tagger, split_clitics
from smt.factors.stems import stemmer
from smt.factors.tagger import Tagger
from smt.factors.training import train_tagger

__all__ = [
    "BuiltinTagger",
    "Tagger",
    "TaggerSettings",
    "evaluate_tagger",
    "induce_classes",
    "load_tagger",
    "raw_lexicon",
    "split_clitics",
    "stemmer",
    "train_tagger",
]
