"""Phrase, reordering and generation tables."""
