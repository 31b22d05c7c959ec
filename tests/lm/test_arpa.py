import itertools
import re

import numpy as np
import pytest

from smt.corpus.text import Text
from smt.corpus.vocabulary import Vocabulary
from smt.errors import SmtError
from smt.lm import estimate, read_arpa, write_arpa

SMALL = """\\data\\
ngram 1=4
ngram 2=2

\\1-grams:
-99\t<s>\t-0.5
-1\t</s>
-0.5\ta\t-0.25
-7.5e-1\tb

\\2-grams:
-0.125\t<s> a
-0.25\ta b

\\end\\
"""
PROBES = ["a b", "b a", "", "z"]
EXPECTED = [-1.375, -3, -1.5, -101.5]


def log10_scores(path, lines):
    vocabulary = Vocabulary(["b", "elsewhere"])
    model = read_arpa(path, vocabulary)
    return model.score(Text.from_tokenized(lines, vocabulary)) / np.log(10)


@pytest.mark.parametrize(
    "content",
    [
        SMALL,
        SMALL.replace("\t", "  "),
        "\ufeff" + SMALL.replace("\n", "\r\n"),
        SMALL.replace("\n", " \n\n"),
        SMALL.replace("\n\n", "\n").rstrip(),
        SMALL.replace("-99", "-inf").replace("a b\n", "a b\t0\n"),
        "A comment\n" + SMALL.replace("ngram 1=", "ngram  1=   ").replace("data", "DATA").replace("grams", "GRAMS"),
    ],
)
def test_dialects_score_alike(tmp_path, content):
    (tmp_path / "lm").write_bytes(content.encode())
    assert log10_scores(tmp_path / "lm", PROBES) == pytest.approx(EXPECTED, abs=1e-4)


def write_pruned(path, seed, order, keep_contexts):
    """A random model over three words, with n-grams left out at random. KenLM refuses one that lacks a context."""
    random = np.random.default_rng(seed)
    table = {}
    for n in range(1, order + 1):
        for ngram in itertools.product(["<s>", "</s>", "a", "b", "<unk>"], repeat=n):
            possible = (
                "<s>" not in ngram[1:] and "</s>" not in ngram[:-1] and (ngram[:-1] in table or not keep_contexts)
            )
            if n == 1 or (possible and random.random() < (0.85 if keep_contexts else 0.3)):
                table[ngram] = -random.uniform(0.5, 3), random.choice([0, random.uniform(-1, 0.1)]) if n < order else 0
    orders = {n: [ngram for ngram in table if len(ngram) == n] for n in range(1, order + 1)}
    lines = ["\\data\\", *(f"ngram {n}={len(ngrams)}" for n, ngrams in orders.items())]
    for n, ngrams in orders.items():
        lines += ["", f"\\{n}-grams:"]
        for ngram in ngrams:
            score, backoff = table[ngram]
            lines.append(f"{score}\t{' '.join(ngram)}" + (f"\t{backoff}" if backoff else ""))
    path.write_text("\n".join([*lines, "", "\\end\\", ""]))
    return table


SENTENCES = [words for length in range(6) for words in itertools.product("ab?", repeat=length)]
LINES = [" ".join(words) for words in SENTENCES]


@pytest.mark.parametrize("seed", range(10))
def test_missing_contexts_and_suffixes_follow_the_back_off_rule(tmp_path, seed):
    table = write_pruned(tmp_path / "lm", seed, 1 + seed % 5, keep_contexts=False)

    def score(ngram):
        return table[ngram][0] if ngram in table else table.get(ngram[:-1], (0, 0))[1] + score(ngram[1:])

    padded = [("<s>", *(word.replace("?", "<unk>") for word in words), "</s>") for words in SENTENCES]
    expected = [sum(score(words[:end]) for end in range(2, len(words) + 1)) for words in padded]
    assert log10_scores(tmp_path / "lm", LINES) == pytest.approx(expected, abs=1e-4)

    vocabulary = Vocabulary()
    write_arpa(tmp_path / "copy", read_arpa(tmp_path / "lm", vocabulary), vocabulary)
    assert log10_scores(tmp_path / "copy", LINES) == pytest.approx(expected, abs=1e-4)


@pytest.mark.parametrize("seed", range(4))
def test_pruned_files_get_kenlms_scores(tmp_path, seed):
    kenlm = pytest.importorskip("kenlm")
    write_pruned(tmp_path / "lm", seed, 4, keep_contexts=True)
    oracle = kenlm.Model(str(tmp_path / "lm"))
    assert log10_scores(tmp_path / "lm", LINES) == pytest.approx([oracle.score(line) for line in LINES], abs=1e-4)


@pytest.mark.parametrize("order", [1, 3, 9])
def test_no_word_is_special(tmp_path, order):
    lines = ["<s> a </s> <unk> <UNK>", "\\<s> \\\\<s> <s> \\end\\ \\", "-1 0 ||| a\u00a0b \u2028 <S>", "", "<s> <s>"]
    text = Text.from_tokenized(lines)
    model = estimate(text, order)
    write_arpa(tmp_path / "lm.arpa.gz", model, text.vocabulary)
    lines += [*text.vocabulary, "unseen"]
    expected = model.score(Text.from_tokenized(lines, text.vocabulary)) / np.log(10)
    assert log10_scores(tmp_path / "lm.arpa.gz", lines) == pytest.approx(expected, abs=1e-4)


def test_a_word_with_a_blank_cannot_be_written(tmp_path):
    text = Text.from_sentences([["New York"]])
    with pytest.raises(SmtError, match="'New York'"):
        write_arpa(tmp_path / "lm", estimate(text, 2), text.vocabulary)
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("\\data\\", "data", "is not an ARPA file"),
        ("ngram 2=2", "ngram 3=2", "line 3: expected ngram 2=COUNT"),
        ("ngram 2=2", "\n".join(f"ngram {n}=2" for n in range(2, 11)), "line 11: the order is above 9"),
        ("ngram 1=4", "ngram 1=99999999999", "line 11: 4 1-grams end here, not 99999999999"),
        ("-1\t", "one\t", "line 7: found 'one' where a number"),
        ("-1\t", "nan\t", "line 7: found 'nan' where a number"),
        ("-1\t", "0.5\t", "line 7: the log probability is above 0"),
        ("\t</s>", "\tc", "has no 1-gram </s>"),
        ("\\2-grams", "\\3-grams", "line 11: expected \\2-grams:"),
        ("a b\n", "a\n", "line 13: a 2-gram needs"),
        ("a b\n", "a b a b a b a b a b a b a b\n", "line 13: a 2-gram needs"),
        ("a b\n", "a c\n", "line 13: the word 'c' is not among"),
        ("a b\n", "<s> a\n", "line 13: this n-gram repeats that of line 12"),
        ("\\end\\\n", "", "line 14: the file is cut short"),
        ("\\end\\\n", "\\end\\\n" + SMALL, "line 16: text follows"),
    ],
)
def test_faults_are_named_with_their_line(tmp_path, old, new, message):
    (tmp_path / "lm.arpa").write_text(SMALL.replace(old, new))
    vocabulary = Vocabulary()
    with pytest.raises(SmtError, match=r"lm\.arpa.*" + re.escape(message)):
        read_arpa(tmp_path / "lm.arpa", vocabulary)
    assert not len(vocabulary)


def test_lines_are_counted_across_the_blocks_of_a_large_file(tmp_path):
    unigrams = "".join(f"-5\tword{n}\n" for n in range(150_000))
    (tmp_path / "lm").write_text(SMALL.replace("-1\t</s>\n", unigrams + "oops\n"))
    with pytest.raises(SmtError, match="line 150007: a 1-gram needs"):
        read_arpa(tmp_path / "lm", Vocabulary())
