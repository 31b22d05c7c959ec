"""A corpus as shards, each with a table of its own, and the one table that those are copied from."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from smt._ext.phrase_numbering import number_keys
from smt.align.bitext import Bitext, Entries
from smt.align.stems import word_positions
from smt.arrays import Array, Ids, Offsets, even_ranges, expand_runs, offsets_of, slices
from smt.corpus.text import Text
from smt.corpus.vocabulary import Vocabulary
from smt.work import Workspace

_SHARD_CELLS = 1 << 24
_BAND_ENTRIES = 1 << 20  # of all the shards, that one job merges


@dataclass(frozen=True)
class Shard:
    """Attributes:
    positions: For each side, the position of each piece's word in its sentence, laid out as the side's ids.
    entries: Each entry's number in the whole corpus's table.
    """

    bitext: Bitext
    positions: Sequence[Ids]
    entries: Array


def shard(
    texts: Sequence[Text], cuts: Sequence[Text], workspace: Workspace, threads: int | None
) -> tuple[list[Shard], Entries]:
    """The `texts` in pieces, which `cuts` has for each word. A shard's entries lie in bands of source words that keep
    their order in the whole table, so copying and adding to that reads it once from start to end."""
    ranges = even_ranges(offsets_of((texts[0].lengths + 1) * (texts[1].lengths + 1)), _SHARD_CELLS)
    parts = ([text.part(*rows, Vocabulary()) for text in texts] for rows in ranges)
    lay_out = partial(_lay_out, [(pieces.ids, pieces.offsets) for pieces in cuts])
    bitexts, positions, tables = zip(*workspace.collect(lay_out, parts, threads), strict=True)

    sizes = np.zeros(len(cuts[0].vocabulary) + 1, np.int64)
    for table in tables:
        sizes += np.bincount(table.sources, minlength=len(sizes))
    bands = even_ranges(offsets_of(sizes), _BAND_ENTRIES)
    ends = np.array([0, *(end for _, end in bands)], np.int32)
    bounds = [np.searchsorted(table.sources, ends) for table in tables]

    def band(number: int) -> list[list[Array]]:
        columns = zip(*((table.sources, table.targets, table.shared) for table in tables), strict=True)
        return [slices(zip(column, bounds, strict=True), number) for column in columns]

    merged, numbers = zip(*workspace.collect(_merge, map(band, range(len(bands))), threads), strict=True)
    firsts = offsets_of([len(entries.sources) for entries in merged])

    def entries() -> Iterator[Array]:
        kind = np.int32 if firsts[-1] < 2**31 else np.int64
        for n, own in enumerate(bounds):
            yield workspace.keep(np.concatenate(slices(numbers, n)) + np.repeat(firsts[:-1].astype(kind), np.diff(own)))

    columns = zip(*((part.sources, part.targets, part.shared) for part in merged), strict=True)
    return list(map(Shard, bitexts, positions, entries())), Entries(*map(np.concatenate, columns))


def _lay_out(cuts: Sequence[tuple[Ids, Offsets]], texts: Sequence[Text]) -> tuple[Bitext, list[Ids], Entries]:
    sides = list(zip(texts, cuts, strict=True))
    bitext, entries = Bitext.of(*(Text(*expand_runs(*cut, t.ids, t.offsets), t.vocabulary) for t, cut in sides))
    return bitext, [word_positions(text, offsets) for text, (_, offsets) in sides], entries


def _merge(columns: Sequence[Sequence[Array]]) -> tuple[Entries, tuple[Ids, Offsets]]:
    """The distinct entries of a band, and for each shard the numbers among them of its own."""
    sources, targets, shared = map(np.concatenate, columns)
    keys, numbers = number_keys(sources.astype(np.int64) << 32 | targets)
    entries = Entries(
        (keys >> 32).astype(np.int32), keys.astype(np.int32), np.bincount(numbers, shared).astype(np.int32)
    )
    return entries, (numbers, offsets_of(list(map(len, columns[0]))))
