"""Phrase, reordering and generation tables."""

from smt.phrases.build import table_from_entries
from smt.phrases.extract import extract_orientations, extract_phrases, extract_with_counts
from smt.phrases.lexical import NULL, LexicalTable, generation_table, lexical_table
from smt.phrases.orientation import ReorderingModel
from smt.phrases.settings import PhraseSettings
from smt.phrases.table import Entry, PhraseTable

__all__ = [
    "NULL",
    "Entry",
    "LexicalTable",
    "PhraseSettings",
    "PhraseTable",
    "ReorderingModel",
    "extract_orientations",
    "extract_phrases",
    "extract_with_counts",
    "generation_table",
    "lexical_table",
    "table_from_entries",
]
