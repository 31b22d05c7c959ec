"""BLEU, NIST, chrF and TER, their significance, and mteval's SGML."""

from smt.metrics.tokens import canonical_tokens

__all__ = ["canonical_tokens"]
