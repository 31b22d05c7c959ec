import numpy as np
import pytest

from smt.corpus import packed
from smt.corpus.packed import PackedLines

LINES = ["", "one", "سطر", "a\nb", "\udc80", "", "last"] * 20


def test_packed_lines_are_a_sequence_like_any_other(monkeypatch):
    monkeypatch.setattr(packed, "_BATCH", 32)
    lines = PackedLines.of(iter(LINES))
    assert (list(lines), len(lines), lines[2], lines[-1]) == (LINES, len(LINES), LINES[2], LINES[-1])
    for rows in slice(None), slice(3, 50, 7), slice(None, None, -1), slice(500, 600):
        assert lines[rows] == LINES[rows]
    assert list(lines.select(np.array([6, 2, 2]))) == ["last", "سطر", "سطر"]
    with pytest.raises(IndexError):
        lines[len(LINES)]
    assert list(PackedLines.of([])) == []
