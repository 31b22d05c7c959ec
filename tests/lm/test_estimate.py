import dataclasses
import itertools
import os
import shutil
import subprocess
from collections import Counter

import numpy as np
import pytest

from smt.corpus.files import read_lines
from smt.corpus.store import load_folder, save_folder
from smt.corpus.text import Text
from smt.errors import SmtError
from smt.lm import LanguageModel, counting, estimate, index, write_arpa


def entries(path):
    """The log probability and back-off of each n-gram of an ARPA file with tabs."""
    rows = (line.split("\t") for line in read_lines(path) if "\t" in line)
    return {words: (float(score), float(backoff[0]) if backoff else 0.0) for score, words, *backoff in rows}


def random_lines(seed, count=300):
    random = np.random.default_rng(seed)
    return [" ".join(f"w{n}" for n in random.zipf(1.6, random.integers(0, 14)) % 40) for _ in range(count)]


CORPORA = {
    "random": random_lines(0),
    "undefined discounts": ["NOUN VERB"] * 50,
    "one sentence": ["a b a"],
    "one empty sentence": [""],
    "empty sentences": ["", "a", "", ""],
}


@pytest.mark.parametrize(("corpus", "arpa"), [("train.ar", "lm.arpa.gz"), ("train.pos", "pos.arpa.gz")])
def test_the_model_is_lmplzs(shared, tmp_path, corpus, arpa):
    text = Text.from_tokenized(read_lines(shared / "moses" / corpus))
    write_arpa(tmp_path / "lm.arpa", estimate(text, 4), text.vocabulary)
    ours, theirs = entries(tmp_path / "lm.arpa"), entries(shared / "moses" / arpa)
    assert ours.keys() == theirs.keys()
    assert np.abs(np.array([ours[ngram] for ngram in theirs]) - list(theirs.values())).max() < 1e-5


@pytest.mark.parametrize("prune", [(), (0, 0, 1), (0, 1, 2, 5)])
@pytest.mark.parametrize("order", [4, 6])
def test_shards_change_nothing(tmp_path, monkeypatch, order, prune):
    text, unseen = Text.from_tokenized(CORPORA["random"]), random_lines(1)
    whole = estimate(text, order, prune)
    monkeypatch.setattr(counting, "_JOB_IDS", 400)
    monkeypatch.setattr(index, "_ZONE_SLOTS", 50)
    sharded = estimate(text, order, prune)
    for name, model in ("whole", whole), ("sharded", sharded):
        write_arpa(tmp_path / name, model, text.vocabulary)
    assert entries(tmp_path / "sharded") == entries(tmp_path / "whole")
    queries = Text.from_tokenized(unseen, text.vocabulary)
    assert sharded.score(queries).tolist() == whole.score(queries).tolist()


def test_pruning_drops_the_rare_ngrams(tmp_path):
    text = Text.from_tokenized(CORPORA["random"])
    write_arpa(tmp_path / "lm.arpa", estimate(text, 4, (0, 1, 2)), text.vocabulary)
    lines = [["<s>", *line.split(), "</s>"] for line in CORPORA["random"]]
    counts = Counter(tuple(words[i : i + n]) for words in lines for n in range(1, 5) for i in range(len(words) - n + 1))
    expected = {" ".join(ngram) for ngram, count in counts.items() if count >= min(len(ngram), 3)}
    assert entries(tmp_path / "lm.arpa").keys() == expected | {"<unk>"}


@pytest.mark.parametrize("prune", ["0 0 1", "0 1 2 2"])
def test_a_pruned_model_is_lmplzs(shared, smt_cli, tmp_path, prune):
    if not (lmplz := shutil.which("lmplz", path=os.environ.get("MOSES")) or shutil.which("lmplz")):
        pytest.skip("needs lmplz on the PATH or in $MOSES")
    text, paths = shared / "moses" / "train.ar", (tmp_path / "ours", tmp_path / "theirs")
    smt_cli("lm", "train", text, "--order", 4, "--prune", prune, "-o", paths[0])
    options = "-o", "4", "-S", "100M", "-T", tmp_path, "--text", text, "--arpa", paths[1], "--prune", *prune.split()
    subprocess.run([lmplz, *options], check=True, capture_output=True)
    ours, theirs = map(entries, paths)
    assert ours.keys() == theirs.keys()
    assert np.abs(np.array([ours[ngram] for ngram in theirs]) - list(theirs.values())).max() < 1e-5


@pytest.mark.parametrize("prune", ["1", "0,2,1", "0,0,0,1", "0,-1", "few"])
def test_wrong_pruning_is_refused(smt_cli, prune):
    assert "such as 0,0,1" in smt_cli("lm", "train", "--order", 3, "--prune", prune, stdin="a b", status=2).stderr


@pytest.mark.parametrize(
    ("order", "prune"), [(1, ()), (2, ()), (3, ()), (5, ()), (9, ()), (2, (0, 99)), (4, (0, 0, 1))]
)
@pytest.mark.parametrize("corpus", CORPORA)
def test_probabilities_sum_to_one_after_every_history(tmp_path, corpus, order, prune):
    text = Text.from_tokenized(CORPORA[corpus][:40])
    write_arpa(tmp_path / "lm.arpa", estimate(text, order, prune), text.vocabulary)
    table = {tuple(words.split()): weights for words, weights in entries(tmp_path / "lm.arpa").items()}

    def score(ngram):
        return table[ngram][0] if ngram in table else table.get(ngram[:-1], (0, 0))[1] + score(ngram[1:])

    for history in {ngram[:-1] for ngram in table}:
        total = sum(10 ** score((*history, word)) for word in [*text.vocabulary, "</s>", "<unk>"])
        assert total == pytest.approx(1, abs=1e-5)


def test_the_index_gives_all_sentences_together_a_probability_of_one():
    text = Text.from_tokenized([""] * 30 + ["a"] * 30 + ["a a", "a a a"])
    sentences = [words for length in range(15) for words in itertools.product("a?", repeat=length)]
    scores = estimate(text, 3).score(Text.from_sentences(sentences, text.vocabulary))
    assert np.exp(scores).sum() == pytest.approx(1, abs=1e-3)


@pytest.mark.parametrize("order", [2, 3, 6])
@pytest.mark.parametrize("corpus", CORPORA)
def test_kenlm_gives_our_arpa_our_scores(tmp_path, corpus, order):
    kenlm = pytest.importorskip("kenlm")
    text = Text.from_tokenized(CORPORA[corpus])
    model = estimate(text, order)
    write_arpa(tmp_path / "lm.arpa", model, text.vocabulary)
    oracle = kenlm.Model(str(tmp_path / "lm.arpa"))
    lines = [*CORPORA[corpus], *random_lines(1), "w1 never w1"]
    scores = model.score(Text.from_tokenized(lines, text.vocabulary)) / np.log(10)
    assert scores == pytest.approx([oracle.score(line) for line in lines], abs=1e-4)


def test_unseen_later_and_negative_ids_are_all_unknown():
    text = Text.from_tokenized(["unseen", "a b", "b a a"]).select(np.array([1, 2]))
    probe = Text(np.array([0, 3, 2**31 - 1, -1, 1], np.int32), np.arange(6), text.vocabulary)
    *unknown, known = estimate(text, 3).score(probe)
    assert len(set(unknown)) == 1
    assert known > unknown[0]


def test_threads_do_not_change_the_model():
    text = Text.from_tokenized(CORPORA["random"])
    one, two = (estimate(text, 5, threads=threads).pack().arrays for threads in (1, 2))
    assert all(one[name].tobytes() == two[name].tobytes() for name in one)


@pytest.mark.parametrize(
    ("lines", "order", "message"), [([], 3, "no text"), (["a"], 0, "1 to 9"), (["a"], 10, "1 to 9")]
)
def test_impossible_models_are_refused(lines, order, message):
    with pytest.raises(SmtError, match=message):
        estimate(Text.from_tokenized(lines), order)


@pytest.mark.parametrize("order", [1, 4])
def test_a_stored_model_scores_alike(tmp_path, order):
    text = Text.from_tokenized(CORPORA["random"])
    model = estimate(text, order)
    save_folder(tmp_path / "model", "model", {"lm": model.pack()})
    opened = LanguageModel.unpack(load_folder(tmp_path / "model", "model")["lm"])
    assert opened.order == order
    assert np.array_equal(opened.score(text), model.score(text))


@pytest.mark.parametrize("name", ["tokens", "unigrams", "contexts", "slots"])
def test_damaged_arrays_are_refused_or_change_the_scores_without_a_crash(name):
    text = Text.from_tokenized(CORPORA["random"])
    model = estimate(text, 4)
    stored = model.pack()

    def opened_with(array):
        return LanguageModel.unpack(dataclasses.replace(stored, arrays={**stored.arrays, name: array}))

    with pytest.raises(SmtError, match=r"manifest\.json: damaged"):
        opened_with(np.zeros(5))
    noise = np.frombuffer(np.random.default_rng(0).bytes(stored.arrays[name].nbytes), stored.arrays[name].dtype)
    assert not np.array_equal(opened_with(noise).score(text), model.score(text))
