"""Moses's text tables, in and out.

`source` and `target` have a vocabulary for each factor. Words pass as they are spelt: readers add them to the
vocabularies without unescaping, and writers expect vocabularies from smt.moses.escape. Readers take lines in any order
and keep the order of each source phrase's entries. Writers sort lines as `LC_ALL=C sort` does.
"""

from collections.abc import Sequence
from typing import TypeAlias

import numpy as np

from smt.arrays import Ids, Offsets
from smt.corpus.files import StrPath, write_lines
from smt.corpus.vocabulary import Vocabulary
from smt.errors import SmtError
from smt.moses.table_reader import read_table
from smt.moses.table_writer import spell_words, write_table
from smt.phrases import NULL, LexicalTable, PhraseTable, ReorderingModel

Factors: TypeAlias = Sequence[Vocabulary]


def read_phrase_table(
    path: StrPath, source: Factors, target: Factors, scores: int, *, threads: int | None = None
) -> PhraseTable:
    return read_table(path, "phrases", source, target, scores, threads)


def read_reordering_table(
    path: StrPath, source: Factors, target: Factors, model: ReorderingModel, *, threads: int | None = None
) -> PhraseTable:
    """A table of orientations alone. If the model is conditioned on "f", the entries have empty targets."""
    return read_table(path, model.conditioned, source, target or [Vocabulary()], model.columns, threads)


def read_generation_table(
    path: StrPath, inputs: Factors, outputs: Factors, scores: int, *, threads: int | None = None
) -> PhraseTable:
    """One-word phrases with the first `scores` scores of each line."""
    return read_table(path, "generation", inputs, outputs, scores, threads)


def write_phrase_table(
    path: StrPath,
    table: PhraseTable,
    source: Factors,
    target: Factors,
    counts: Offsets | None = None,
    *,
    threads: int | None = None,
) -> None:
    """`counts`, from extract_with_counts, fills the column after the links."""
    write_table(path, "phrases", table, source, target, counts, threads)


def write_reordering_table(
    path: StrPath,
    table: PhraseTable,
    source: Factors,
    target: Factors,
    model: ReorderingModel | None = None,
    *,
    threads: int | None = None,
) -> None:
    """The table's orientations: a line for each entry or, if `model` is conditioned on "f", for each source phrase."""
    if len(table.orientation_set) != len(table):
        raise SmtError(f"{path}: the table has no orientations to write. Extract it with a reordering model.")
    write_table(path, model.conditioned if model else "fe", table, source, target, None, threads)


def write_generation_table(
    path: StrPath, table: PhraseTable, inputs: Factors, outputs: Factors, *, threads: int | None = None
) -> None:
    if table.node_children[1] != len(table.node_key) or np.any(table.target_length != 1):
        raise SmtError(f"{path}: a generation table has one word on each side. Write this one as a phrase table.")
    write_table(path, "generation", table, inputs, outputs, None, threads)


def write_lexical_tables(e2f: StrPath, f2e: StrPath, table: LexicalTable, source: Factors, target: Factors) -> None:
    """Moses's lex.e2f, "SOURCE TARGET p(source | target)", and lex.f2e, "TARGET SOURCE p(target | source)"."""
    sources, targets = _words_or_null(e2f, table.source, source), _words_or_null(e2f, table.target, target)
    line = "{} {} {:.7f}".format
    write_lines(e2f, sorted(map(line, sources, targets, table.source_given_target.tolist())))
    write_lines(f2e, sorted(map(line, targets, sources, table.target_given_source.tolist())))


def _words_or_null(path: StrPath, words: Ids, vocabularies: Factors) -> list[str]:
    is_word = words[0] != NULL
    spelt = iter(spell_words(path, words[:, is_word], vocabularies))
    return [next(spelt) if present else "NULL" for present in is_word.tolist()]
