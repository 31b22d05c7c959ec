"""From raw text to tokens, and back to text that looks typed."""

from smt.text.detokenizer import Detokenizer
from smt.text.normalization import language_of, normalize
from smt.text.tokenizer import Tokenizer

__all__ = ["Detokenizer", "Tokenizer", "language_of", "normalize"]
