"""Sub-word embeddings, cross-lingual maps and lexicon induction."""

from smt.lexicon.embeddings import Embeddings, fold, load_embeddings, save_embeddings
from smt.lexicon.evaluation import evaluate, tune_weight
from smt.lexicon.induction import induce
from smt.lexicon.mapping import learn_map
from smt.lexicon.maps import CrossLingualMap, load_map, save_map
from smt.lexicon.training import EmbedSettings, embed
from smt.lexicon.vector_files import read_embeddings

__all__ = [
    "CrossLingualMap",
    "EmbedSettings",
    "Embeddings",
    "embed",
    "evaluate",
    "fold",
    "induce",
    "learn_map",
    "load_embeddings",
    "load_map",
    "read_embeddings",
    "save_embeddings",
    "save_map",
    "tune_weight",
]
