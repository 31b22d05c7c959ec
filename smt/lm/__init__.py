"""N-gram language models: estimation, queries and ARPA files."""

from smt.lm.arpa_reader import read_arpa
from smt.lm.arpa_writer import write_arpa
from smt.lm.kneser_ney import estimate
from smt.lm.model import LanguageModel

__all__ = ["LanguageModel", "estimate", "read_arpa", "write_arpa"]
