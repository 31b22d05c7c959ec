"""Our tables beside those that train-model.perl made from the same text and links."""

import numpy as np
import pytest

from smt.align.formats import read_links
from smt.corpus.files import read_lines
from smt.corpus.text import Text
from smt.moses.tables import write_generation_table, write_phrase_table
from smt.phrases import extract_with_counts, generation_table

LINKS = "grow-diag-final-and.align"


def assert_same_table(ours, theirs):
    """The same lines in the same order, with scores within 0.1%."""
    rows = [[line.split(" ||| ") for line in read_lines(path)] for path in (ours, theirs)]
    scores = [np.array(" ".join(row.pop(2) for row in table).split(), float) for table in rows]
    assert rows[0] == rows[1]
    np.testing.assert_allclose(*scores, rtol=1e-3)


@pytest.mark.parametrize(
    ("options", "phrases", "reordering"),
    [
        ([], "phrase-table.gz", "reordering-table.gz"),
        (
            ["--smoothing", "Good-Turing", "--reordering", "hier-mslr-bidirectional-fe"],
            "phrase-table.good-turing.gz",
            "reordering-table.hier-mslr.gz",
        ),
    ],
)
def test_extract_command(shared, smt_cli, tmp_path, options, phrases, reordering):
    moses = shared / "moses"
    smt_cli("extract", moses / "train.en", moses / "train.ar", moses / LINKS, "-o", tmp_path, *options)
    assert_same_table(tmp_path / "phrase-table.gz", moses / phrases)
    assert_same_table(tmp_path / "reordering-table.gz", moses / reordering)
    for name in ("lex.e2f", "lex.f2e"):
        assert read_lines(tmp_path / name) == sorted(read_lines(moses / name))


@pytest.fixture(scope="module")
def texts(shared):
    return [Text.from_tokenized(read_lines(shared / "moses" / f"train.{name}")) for name in ("en", "ar", "pos")]


def test_factored_table(shared, texts, tmp_path):
    table, counts = extract_with_counts(texts[:1], texts[1:], read_links(shared / "moses" / LINKS))
    vocabularies = [text.vocabulary for text in texts]
    write_phrase_table(tmp_path / "table", table, vocabularies[:1], vocabularies[1:], counts)
    assert_same_table(tmp_path / "table", shared / "moses" / "phrase-table.pos.gz")


def test_generation_table(shared, texts, tmp_path):
    _, words, tags = texts
    write_generation_table(tmp_path / "table", generation_table([words], [tags]), [words.vocabulary], [tags.vocabulary])
    ours, theirs = (
        np.array(sorted(line.split() for line in read_lines(path)))
        for path in (tmp_path / "table", shared / "moses" / "generation.gz")
    )
    assert ours[:, :2].tolist() == theirs[:, :2].tolist()
    np.testing.assert_allclose(ours[:, 2:].astype(float), theirs[:, 2:].astype(float), rtol=1e-3)
