import json
import random
import subprocess
import sys

import pytest
from sacrebleu.metrics import BLEU, CHRF, TER

from smt.corpus.files import read_lines, write_lines
from smt.errors import SmtError
from smt.metrics import canonical_tokens, score


def random_lines(rng, count, longest=12, words="abcde"):
    return [" ".join(rng.choices(words, k=rng.randint(0, longest))) for _ in range(count)]


@pytest.mark.parametrize(
    ("hypotheses", "references", "nist"),
    [
        (["a b c d e f"], [["a b c x y z"], ["p q r d e f"]], 3.5850),
        (["a b c"], ["a b c"], 1.5850),
        (["0 a b c d e"], ["0 a b c d e"], 2.5850),
        (["", ""], ["a b c", "d"], 0),
        (["a b"], [""], 0),
        ([""], [""], 0),
    ],
)
@pytest.mark.parametrize("tokenize", ["canonical", "13a"])
def test_nist(hypotheses, references, nist, tokenize):
    scores = score(hypotheses, references, tokenize=tokenize, metrics=["nist"])
    assert scores.nist == pytest.approx(nist, abs=5e-5)


@pytest.mark.parametrize("tokenize", ["canonical", "13a"])
def test_empty_output_scores_nothing(tokenize):
    scores = score(["", " "], ["a b c", "d"], tokenize=tokenize)
    assert scores.values == {"bleu": 0, "nist": 0, "chrf": 0, "ter": 100}
    assert json.loads(json.dumps(scores.to_dict(), allow_nan=False)) == scores.to_dict()


@pytest.mark.parametrize("variant", ["\ufed3\ufef2", "فـــي", "فِي", "في\u061c", "\u200fفي"])
def test_canonical_spelling(variant):
    assert canonical_tokens(variant) == ["في"]


def test_canonical_tokens_keep_letters_apart_and_split_marks():
    assert canonical_tokens("إلى الى، A/75+ة") == ["إلى", "الى", "،", "a", "/", "75", "+", "ة"]


@pytest.mark.parametrize(
    ("hypothesis", "reference", "options", "equal"),
    [
        ("عاد؟", "عاد ؟", {}, True),
        ("عاد؟", "عاد ؟", {"lang": "en"}, False),
        ("عاد؟", "عاد ؟", {"tokenize": "INTL"}, True),
        ("Yes.", "yes .", {"tokenize": "13a"}, True),
        ("Été", "été", {"tokenize": "13a"}, False),
        ("Été", "été", {"tokenize": "intl"}, True),
        ("Yes", "yes", {"tokenize": "none"}, False),
    ],
)
def test_what_counts_as_equal(hypothesis, reference, options, equal):
    assert (score([hypothesis], [reference], metrics=["ter"], **options).ter == 0) == equal


@pytest.mark.parametrize("seed", range(12))
def test_equals_sacrebleu(seed):
    rng = random.Random(seed)
    size = rng.choice([1, 2, 30])
    hypotheses, references = random_lines(rng, size), [random_lines(rng, size) for _ in range(seed % 3 + 1)]
    scores = score(hypotheses, references, tokenize="none", metrics=["bleu", "chrf", "ter"])
    for name, metric in {"bleu": BLEU(tokenize="none"), "chrf": CHRF(), "ter": TER()}.items():
        assert scores.values[name] == pytest.approx(metric.corpus_score(hypotheses, references).score)


def test_equals_the_yardstick(shared, tmp_path):
    names = "data/news/ntrex.ar", "baselines/ntrex.moses-pos.ar", "baselines/ntrex.moses-surface.ar"
    texts = {tmp_path / str(number): read_lines(shared / name)[:200] for number, name in enumerate(names)}
    for path, lines in texts.items():
        write_lines(path, lines)
    expected = json.loads(subprocess.check_output([sys.executable, shared / "tools/yardstick.py", *texts]))
    reference, first, second = texts.values()
    scores = score(first, reference, against=second, metrics=["bleu", "chrf"])
    assert (round(scores.bleu, 2), round(scores.chrf, 2)) == (expected["bleu"], expected["chrf"])
    assert (round(scores.length_ratio, 3), scores.p_values["bleu"]) == (expected["length_ratio"], expected["p"])


def test_bootstrap_tells_better_from_worse_and_from_equal():
    references = [f"{line} v w x y z" for line in random_lines(random.Random(0), 40, words="abcdefghijklmnop")]
    good, bad = (
        [line.translate(str.maketrans(lost, "?" * len(lost))) for line in references] for lost in ("a", "abcd")
    )
    scores = score(good, references, against=bad)
    assert set(scores.p_values.values()) == {0}
    assert scores.against == score(bad, references)
    assert all(low < scores.values[name] < high for name, (low, high) in scores.intervals.items())
    assert set(score(bad, references, against=good).p_values.values()) == {1}
    assert set(score(good, references, against=good).p_values.values()) == {1}


def test_the_seed_moves_only_the_intervals():
    rng = random.Random(0)
    lines = random_lines(rng, 30), random_lines(rng, 30)
    first, again, other = (score(*lines, metrics=["nist"], seed=seed) for seed in (1, 1, 2))
    assert first == again
    assert first.nist == other.nist
    assert first.intervals != other.intervals
    assert first.signature != other.signature


@pytest.mark.parametrize(
    ("arguments", "options", "message"),
    [
        ((["a", "b"], ["a"]), {}, "output has 2, reference 1 has 1"),
        ((["a"], [["a"], ["a", ""]]), {}, "reference 2 has 2"),
        ((["a"], ["a"]), {"against": []}, "other output has 0"),
        (([], []), {}, "nothing to score"),
        (("ab", ["a", "b"]), {}, "list of strings"),
        ((["a", "b"], "ab"), {}, "list of strings"),
        ((["a"], ["a"]), {"tokenize": "14"}, "canonical, 13a, intl, none"),
        ((["a"], ["a"]), {"metrics": ["meteor"]}, "bleu, nist, chrf, ter"),
        ((["a"], ["a"]), {"seed": -1}, "0 or more"),
    ],
)
def test_refusals(arguments, options, message):
    with pytest.raises(SmtError, match=message):
        score(*arguments, **options)


def test_a_metric_that_was_left_out_says_so():
    with pytest.raises(SmtError, match="TER was not computed"):
        _ = score(["a"], ["a"], metrics=["bleu"]).ter


def test_importing_leaves_sacrebleu_alone():
    code = "import sys, smt.metrics; print('sacrebleu' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-P", "-c", code]).strip() == b"False"
