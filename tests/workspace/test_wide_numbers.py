"""Counts and offsets past 2**31. The large arrays are sparse files, which take no room."""

import sys
from dataclasses import replace

import numpy as np
import pytest

import smt
from smt._ext.align_pass import add_rows
from smt.arrays import even_ranges
from smt.corpus.links import Links
from smt.corpus.packed import PackedLines
from smt.corpus.text import Text
from smt.decode import Decoder
from smt.decode.features import TableFeature
from smt.lm.index import Layout
from smt.lm.kneser_ney import _discounted
from smt.phrases import PhraseSettings, counting, extract, extract_with_counts
from smt.phrases.table import PhraseTable

FAR = 2**32 + 5
sparse_files = pytest.mark.skipif(sys.platform == "win32", reason="needs sparse files")


def sparse(folder, dtype, *shape):
    return np.memmap(folder / "sparse", dtype, "w+", shape=shape)


def test_phrase_counts_and_target_positions(monkeypatch):
    """Each of three parts claims to lie far into the corpus, and to have seen its one pair 2**30 + 1 times."""
    times, count_pairs, parts_of = 2**30 + 1, counting.count_pairs, extract.parts_of

    def multiplied(*arguments):
        run, *rest = count_pairs(*arguments)
        run[6] *= times  # the one Record's count
        return run, *rest

    def far_apart(*arguments):
        return [replace(part, starts=(0, FAR + n)) for n, part in enumerate(parts_of(*arguments))]

    monkeypatch.setattr("smt.phrases.parts._PART_TOKENS", 1)
    monkeypatch.setattr(counting, "count_pairs", multiplied)
    monkeypatch.setattr(extract, "parts_of", far_apart)
    source, target = Text.from_tokenized("aaabbb"), Text.from_tokenized("xxxxxx")
    table, counts = extract_with_counts([source], [target], Links.from_lists([[(0, 0)]] * 6), PhraseSettings())
    assert counts.tolist() == [[6 * times, 3 * times, 3 * times]] * 2
    assert np.exp(table.scores[:, [0, 2]]) == pytest.approx(np.array([[0.5, 1]] * 2))
    assert PhraseTable.unpack(table.pack()).target_start.tolist() == [FAR, FAR + 3]


@sparse_files
def test_the_decoder_reads_target_phrases_that_lie_far_in(sample, sample_model, tmp_path):
    model, lines = smt.load(sample_model()), sample["test"][0][:10]
    expected, features = model.translate(lines), model.features
    tables = [feature for feature in features.features if isinstance(feature, TableFeature)]
    table = tables[0].table.widened()
    words = sparse(tmp_path, np.int32, 1, FAR + table.target_words.shape[1])
    words[:, FAR:] = table.target_words
    moved = replace(table, target_words=words, target_start=table.target_start + FAR)
    for feature in tables:
        features = features.with_feature(replace(feature, table=moved))
    model.decoder = Decoder(features, model.decoder.weights, model.decoder.settings)
    assert model.translate(lines) == expected


@sparse_files
def test_lines_and_tokens_that_lie_far_in(tmp_path):
    data = sparse(tmp_path, np.uint8, FAR + 3)
    data[FAR:] = list(b"end")
    lines = PackedLines(data, np.array([0, FAR, FAR + 3]))
    assert lines[1] == "end"
    assert lines[1:] == ["end"]
    assert even_ranges(np.arange(9) * FAR, 2 * FAR, spread=1) == [(0, 2), (2, 4), (4, 6), (6, 8)]


@sparse_files
def test_alignment_counts_that_lie_far_in(tmp_path):
    totals = sparse(tmp_path, np.float64, FAR + 1, 2)
    add_rows(np.array([FAR]), np.array([[1.0, 2.0]]), totals)
    assert totals[[5, FAR]].tolist() == [[0, 0], [1, 2]]


def test_ngram_counts():
    counts, discounts = np.array([3 * FAR, FAR], np.uint64), np.array([0, 0.5, 1, 1.5])
    own, left = _discounted(counts, discounts, np.zeros(2, np.int32), np.ones(2, bool), 1)
    assert [*own, *left] == pytest.approx([0.75, 0.25, 3 / (4 * FAR)], rel=1e-8, abs=0)
    assert Layout.of([1, 2**31 - 1], 2**31).slots > 2**31
    with pytest.raises(smt.SmtError, match="too many n-grams"):
        Layout.of([1, 2**31], 0)
