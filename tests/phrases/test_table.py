from dataclasses import replace

import numpy as np
import pytest

from smt.corpus.store import load_folder, save_folder
from smt.errors import SmtError
from smt.phrases import Entry, PhraseTable, ReorderingModel, table_from_entries

ENTRIES = [
    Entry(((3, 1), (1, 1)), ((2,),), (-1.0,), ((1, 0),), (-0.5, -1.5)),
    Entry(((1, 0),), (), (-2.0,), (), (-0.25, -2.0)),
    Entry(((3, 1), (1, 1)), ((0,), (2,)), (-0.5,), (), (-1.0, -1.0)),
]


def test_trie_is_breadth_first_and_entries_keep_their_order():
    table = table_from_entries(ENTRIES, source_factors=2)
    assert table.source_keys.tolist() == [[1, 0], [1, 1], [3, 1]]
    assert table.node_key[1:].tolist() == [0, 2, 1]
    assert table.node_children.tolist() == [1, 3, 3, 4, 4]
    assert table.node_entries.tolist() == [0, 0, 1, 1, 3]
    assert list(table.entries()) == [ENTRIES[1], ENTRIES[0], ENTRIES[2]]


@pytest.mark.parametrize("entries", [ENTRIES, []])
def test_table_survives_storage(tmp_path, entries):
    table = table_from_entries(entries, source_factors=2)
    save_folder(tmp_path / "model", "model", {"table": table.pack()})
    stored = PhraseTable.unpack(load_folder(tmp_path / "model", "model")["table"])
    assert sorted(stored.entries()) == sorted(entries)


@pytest.mark.parametrize(
    ("entry", "cause"),
    [
        (Entry([], [(0,)], [0]), "source words"),
        (Entry([(0,)], [(0,)] * 256, [0]), "255"),
        (Entry([(-1,)], [], [0]), "negative"),
        (Entry([(0, 1)], [], [0]), "source words"),
        (Entry([(0,)], [(0,)], [0], [(0, 1)]), "link"),
        (Entry([(0,)], [], [0, 0]), "scores"),
        (Entry([(0,)], [], [0], (), np.zeros(2)), "orientations"),
    ],
)
def test_unsound_entries_are_refused(entry, cause):
    with pytest.raises(SmtError, match=cause):
        table_from_entries([Entry([(0,)], [(0,)], [0]), entry])


@pytest.mark.parametrize(
    ("name", "full", "columns"),
    [
        ("msd-bidirectional-fe", "wbe-msd-bidirectional-fe", 6),
        ("wbe-msd-bidirectional-fe-allff", "wbe-msd-bidirectional-fe", 6),
        ("Hier-MSLR-bidirectional-fe", "hier-mslr-bidirectional-fe", 8),
        ("monotonicity-f", "wbe-monotonicity-backward-f", 2),
        ("phrase-leftright-forward-fe", "phrase-leftright-forward-fe", 2),
    ],
)
def test_reordering_names(name, full, columns):
    model = ReorderingModel.parse(name)
    assert (str(model), model.columns) == (full, columns)


@pytest.mark.parametrize(
    ("name", "cause"),
    [("msd-fe-collapseff", "collapseff"), ("msd-mslr-fe", "'mslr'"), ("distance", "'distance'"), ("msd", "incomplete")],
)
def test_bad_reordering_names(name, cause):
    with pytest.raises(SmtError, match=cause):
        ReorderingModel.parse(name)


def test_positions_are_stored_as_narrowly_as_they_fit():
    table = table_from_entries([Entry([(0,)], [(1,)], [0.0])])
    for start, kind in (65535, np.uint16), (65536, np.uint32), (2**32, np.int64):
        stored = PhraseTable.unpack(replace(table, target_start=np.array([start])).pack())
        assert (stored.target_start.dtype, stored.widened().target_start.tolist()) == (kind, [start])
