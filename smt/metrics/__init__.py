"""BLEU, NIST, chrF and TER, their significance, and mteval's SGML."""

from smt.metrics.results import METRICS, NgramTable, Scores
from smt.metrics.scoring import score
from smt.metrics.sgml import SgmlSet, is_sgml, read_sgml
from smt.metrics.tokens import TOKENIZERS, canonical_tokens, default_tokenization

__all__ = [
    "METRICS",
    "TOKENIZERS",
    "NgramTable",
    "Scores",
    "SgmlSet",
    "canonical_tokens",
    "default_tokenization",
    "is_sgml",
    "read_sgml",
    "score",
]
