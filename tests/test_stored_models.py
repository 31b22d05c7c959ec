"""A model that a release stored opens in every later one. Never change or remake a folder under fixtures/.

format-1 has every kind of component. It was trained on a few model-written pairs, with toy taggers and vectors.
format-1-quantized has a table of version 2.
"""

import json
from pathlib import Path

import pytest

import smt

FIXTURES = sorted(Path(__file__).with_name("fixtures").glob("format-*"))


@pytest.mark.parametrize("folder", FIXTURES, ids=lambda folder: folder.name)
def test_a_stored_model_gives_its_stored_translations(folder, tmp_path):
    expected = json.loads((folder / "translations.json").read_text("utf-8"))
    smt.load(folder / "model").save(tmp_path / "again")
    for model in map(smt.load, (folder / "model", tmp_path / "again")):
        for [found], stored in zip(model.n_best([row["source"] for row in expected], 1), expected, strict=True):
            assert found.text == stored["translation"]
            assert found.features == {name: pytest.approx(v, abs=1e-3) for name, v in stored["features"].items()}


def test_the_format_that_is_written_has_a_fixture():
    from smt.corpus.store import FORMAT

    assert f"format-{FORMAT}" in [folder.name for folder in FIXTURES]
