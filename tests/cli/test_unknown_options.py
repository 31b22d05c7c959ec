import json

import numpy as np

import smt
from smt.corpus.files import write_lines
from smt.lexicon import Embeddings, learn_map, save_map


def test_a_lexicon_is_trained_in_and_its_guesses_can_be_refused(smt_cli, tmp_path):
    pairs = [("giraffe", "زرافة"), *((f"w{n}", f"ك{n}") for n in range(40))]
    vectors = np.random.default_rng(0).normal(size=(len(pairs), 16))
    sides = [Embeddings.of(words, vectors) for words in zip(*pairs, strict=True)]
    save_map(tmp_path / "map", learn_map(*sides, "supervised", pairs[1:]))
    write_lines(tmp_path / "a.tsv", ["water\tالمياه"])
    smt_cli("train", "a.tsv", "-o", "model", "--system", "surface", "--lexicon", "map", cwd=tmp_path)

    record = json.loads(smt_cli("translate", "model", "--json", stdin="water. Water giraffe", cwd=tmp_path).stdout)
    guess = record["unknown_handling"][-1]
    assert 0 < guess.pop("confidence") <= 1
    assert guess == {"word": "giraffe", "handling": "lexicon", "translation": "زرافة"}
    assert smt_cli("translate", "model", "--unknown", "MARK", stdin="giraffe", cwd=tmp_path).stdout == "⟦giraffe⟧\n"


def test_further_text_is_sorted_by_its_script(smt_cli, sample, sample_files, tmp_path):
    options = "--system", "surface", "--no-tune", "--mono", "test.ar", "--src-mono", "test.en", "-o", tmp_path / "named"
    smt_cli("train", "dev.en", "dev.ar", *options, cwd=sample_files)
    smt.train(*sample["dev"], tmp_path / "sorted", system="surface", tune=False, mono=sample["test"])
    assert smt.load(tmp_path / "named").pipeline.guesser.lexicon
    assert (tmp_path / "named/manifest.json").read_bytes() == (tmp_path / "sorted/manifest.json").read_bytes()
