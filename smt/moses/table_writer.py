"""Writing a text table: runs of source phrases are spelt on threads and written in order."""

import re
from collections.abc import Sequence

import numpy as np

from smt._ext.table_text_write import Spelling, Writer
from smt.arrays import Bytes, Ids, Offsets
from smt.corpus.files import StrPath, open_output
from smt.corpus.vocabulary import Vocabulary
from smt.errors import SmtError
from smt.phrases.build import word_keys
from smt.phrases.table import PhraseTable
from smt.work import ordered_map

_PHRASES_AT_ONCE = 1 << 12
_BREAKS_LINE = re.compile(r"[ \t\r\0]|\|\|\||^$")


def write_table(
    path: StrPath,
    layout: str,
    table: PhraseTable,
    source: Sequence[Vocabulary],
    target: Sequence[Vocabulary],
    counts: Offsets | None,
    threads: int | None,
) -> None:
    """Write `table` in one of the layouts that smt.moses.table_reader knows."""
    table = table.widened()
    source_spelling, node_ranks = _spelling(path, table.source_keys, table.node_key[1:], source)
    target_spelling, target_ranks = _spelling(path, *word_keys(table.target_words), target)
    writer = Writer(
        table,
        layout,
        source_spelling,
        np.insert(node_ranks, 0, 0),
        target_spelling,
        target_ranks,
        _links_by_target(table),
        np.empty((0, 0), np.int64) if counts is None else counts,
    )
    starts = range(0, len(writer), _PHRASES_AT_ONCE)
    with open_output(path) as file:
        for lines in ordered_map(lambda start: writer.lines(start, start + _PHRASES_AT_ONCE), starts, threads):
            file.write(lines)


def spell_words(path: StrPath, words: Ids, vocabularies: Sequence[Vocabulary]) -> list[str]:
    """The text of `words` (factors, words), refusing any that could not be read back from `path`."""
    if len(words) != len(vocabularies) or any(
        ids.max(initial=-1) >= len(vocabulary) for ids, vocabulary in zip(words, vocabularies, strict=True)
    ):
        raise SmtError(f"{path}: the vocabularies do not fit the table. Give those it was made with, one per factor.")
    factors = [
        map(vocabulary.words.__getitem__, ids) for ids, vocabulary in zip(words.tolist(), vocabularies, strict=True)
    ]
    spelt = list(map("|".join, zip(*factors, strict=True)))
    for word in spelt:
        if _BREAKS_LINE.search(word) or 1 < len(words) <= word.count("|"):
            raise SmtError(
                f"{path}: the word {word!r} would break its line. "
                'Escape "|" with smt.moses.escape, and use no word that is empty or holds a space.'
            )
    return spelt


def _spelling(path: StrPath, key_rows: Ids, keys: Ids, vocabularies: Sequence[Vocabulary]) -> tuple[Spelling, Ids]:
    """The spelling of the words that `keys` uses, and each key's rank in it."""
    is_used = np.bincount(keys) > 0
    used = np.flatnonzero(is_used).astype(np.int32)
    spelling = Spelling(spell_words(path, key_rows[used].T if key_rows.shape[1] > 1 else used[None], vocabularies))
    return spelling, spelling.ranks[np.cumsum(is_used) - 1][keys]


def _links_by_target(table: PhraseTable) -> Bytes:
    """The table's links, with each set in Moses's order."""
    sets = np.repeat(np.arange(len(table.link_offsets) - 1), np.diff(table.link_offsets))
    links = table.links.astype(np.int64)
    ordered = np.sort(sets << 16 | links[:, 1] << 8 | links[:, 0])
    return np.column_stack([ordered & 0xFF, ordered >> 8 & 0xFF]).astype(np.uint8)
