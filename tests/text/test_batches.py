import re
from itertools import chain, product

import pytest

from smt.cli.batches import answer_batches, written
from smt.corpus import files
from smt.corpus.text import Text
from smt.text import Tokenizer, tokenizer


@pytest.mark.parametrize("threads", [1, 3])
def test_a_file_is_answered_line_for_line_on_threads(tmp_path, monkeypatch, threads):
    monkeypatch.setattr(files, "_BLOCK", 16)
    lines = [f"line {n}" if n % 50 < 5 else "" for n in range(1000)]
    files.write_lines(tmp_path / "text", lines)
    batches = list(answer_batches(lambda batch: list(map(str.upper, batch)), tmp_path / "text", "utf-8", threads))
    assert len(batches) > 10
    assert list(chain(*batches)) == list(map(str.upper, lines))


def test_factors_are_written_beside_their_words():
    columns = [Text.from_tokenized(lines) for lines in (["a b", "", "a a"], ["X X", "", "Y X"], ["1 1", "", "1 2"])]
    assert written(columns) == ["a|X|1 b|X|1", "", "a|Y|1 a|X|2"]
    assert written(columns[:1]) == ["a b", "", "a a"]
    assert written([Text.from_tokenized([""])]) == [""]


def test_the_shortcut_for_plain_chunks_changes_no_token(monkeypatch):
    chunks = list(map("".join, product(["Mr", "3", "www", "في", "هـ", "ؤ", ""], repeat=2)))
    chunks = [chunk + mark for chunk in chunks for mark in ["", *",;:!?،؛؟."]]
    quick = list(map(Tokenizer("en").split_chunk, chunks))
    monkeypatch.setattr(tokenizer, "_PLAIN", re.compile("(?!)"))
    assert quick == list(map(Tokenizer("en").split_chunk, chunks))
