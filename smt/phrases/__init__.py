"""Phrase, reordering and generation tables."""

from smt.phrases.build import table_from_entries
from smt.phrases.orientation import ReorderingModel
from smt.phrases.table import Entry, PhraseTable

__all__ = ["Entry", "PhraseTable", "ReorderingModel", "table_from_entries"]
