"""Factored phrase-based statistical machine translation."""
