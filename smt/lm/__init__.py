"""N-gram language models: estimation, queries and ARPA files."""

from smt.lm.kneser_ney import estimate
from smt.lm.model import LanguageModel

__all__ = ["LanguageModel", "estimate"]
