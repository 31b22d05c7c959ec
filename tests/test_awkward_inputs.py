"""Awkward inputs from end to end, under the default system. Each stage's own tests hold them for that stage."""

import os
import re
import shutil
import signal
import subprocess
import sys

import numpy as np
import pytest

import smt
from smt.corpus.files import write_lines
from smt.experiment.line_translator import LineTranslator
from smt.experiment.lines import Lines
from smt.experiment.parallel import read_texts

ODD = ["yes | no", "a|b", "|||", "<s>", "</s>", "<unk>", "&amp;", "[1]", "c++", "+5"]
HABITS = {
    "The budget rose by 390 dollars.": "ارتفعت الميزانية بـ 390 دولارا.",
    "The 18 members met.": "اجتمع الأعضاء الـ 18.",
    "(e) The report of UNICEF;": "(هـ) تقرير UNICEF؛",
    'The item "water", then what?': "البند ”المياه“، ثم ماذا؟",
}
posix = pytest.mark.skipif(os.name != "posix", reason="needs signals and resource limits")


@pytest.fixture(scope="module")
def model(sample):
    """Its training text has the odd words, the habits, and pairs that cleaning drops."""
    pairs = [
        *[pair for pair in zip(*sample["train"], strict=True) if '"' not in pair[1]][:300],
        *((f"The water {word} report", f"تقرير المياه {word}") for word in ODD[1:]),
        *list(HABITS.items()) * 3,
        *[("", "كلمة"), ("one", "كلمة " * 40), ("word " * 1100, "كلمة " * 1100)],
    ]
    return smt.train(*zip(*pairs, strict=True), tune=False)


@pytest.fixture(scope="module")
def translate(model):
    """As the command does it."""
    return lambda *lines: LineTranslator(model).translate(Lines(lines, "the input"))


def test_dropped_pairs_leave_no_nan(model, sample):
    assert sum(model.training["dropped"].values()) == 3
    found = [best for best, *_ in model.n_best([*sample["dev"][0][:20], "one word"], 1)]
    assert all(np.isfinite([best.score, *np.concatenate(list(best.features.values()))]).all() for best in found)


@pytest.mark.parametrize("word", [*ODD[1:], "|", "McKinsey", "A/RES/75/1"])
def test_odd_and_unknown_words_come_through_unchanged(translate, word):
    assert all(word in line.split() for line in translate(f"The {word} committee", f"It rains. The {word} report"))


@pytest.mark.parametrize(("number", "value"), [("٣٫٥", "3.5"), ("3.5", "3.5"), ("1,250", "1250")])
def test_a_number_keeps_its_value(translate, number, value):
    (written,) = re.findall(r"\d[\d.,٫٬\u00a0]*\d", translate(f"The budget rose by {number} dollars")[0])
    assert float(re.sub("[,٬\u00a0]", "", written).replace("٫", ".")) == float(value)


def test_new_sentences_are_typed_as_the_training_text_is(translate):
    lines = [
        "The budget rose by 391 dollars.",
        "The 19 members met.",
        "(e) The report of Unicef;",
        '"water", then what?',
    ]
    expected = ["بـ 391", "الـ 19", "(هـ) تقرير Unicef؛", "”المياه“، ثم ماذا؟"]
    assert [line for part, line in zip(expected, translate(*lines), strict=True) if part not in line] == []


def test_no_clitic_marker_shows(translate, sample):
    words = sorted({word for line in sample["dev"][0] for word in line.split()})[::4]
    assert not [line for line in translate(*sample["dev"][0][:30], *words, "and", "its", "for and") if "+" in line]


def test_blank_lines_and_typing_variants(translate):
    assert translate("", "   ", "\t") == ["", "", ""]
    assert translate("The State’s long\u2011term “report”") == translate('The State\'s long-term "report"')


def test_a_forced_term_beside_an_unknown_word(model):
    output = model.translate("The Zork committee adopted the report.", glossary={"report": "المحضر"})
    assert {"Zork", "المحضر"} <= set(output.removesuffix(".").split())


def test_a_line_of_5000_words_gets_one_line(model):
    line = " ".join(f"the committee adopted the Z{n}z" for n in range(1000))
    output = model.with_search(beam=5).translate([line], threads=1)
    assert len(output) == 1
    assert sorted(re.findall(r"Z\d+z", output[0])) == sorted(re.findall(r"Z\d+z", line))


def test_spellings_of_an_arabic_word_translate_alike(sample):
    source, target = (side[:100] for side in sample["train"])
    model = smt.train(target, source, src_lang="ar", tgt_lang="en", tune=False)
    spellings = ["في", "\ufed3\ufef2", "فـــي", "فِي", "في\u061c", "\u200fفي"]
    (output,) = set(model.translate([f"اللجنة {word} المدرسة" for word in spellings]))
    assert "in" in output.lower().split()


@pytest.mark.parametrize("names", [("a.en", "a.ar"), ("a.tsv", None)])
def test_only_a_line_feed_ends_a_training_pair(tmp_path, names):
    for name, text in {"a.en": "a\rb\u2028c\x85d\n", "a.ar": "أ\n", "a.tsv": "a\rb\u2028c\x85d\tأ\n"}.items():
        (tmp_path / name).write_bytes(text.encode())
    source, target = read_texts(*(name and tmp_path / name for name in names), ("en", "ar"))
    assert ([line.split() for line in source.lines], list(target.lines)) == ([["a", "b", "c", "d"]], ["أ"])


def test_train_takes_another_encoding_once_it_is_named(smt_cli, tmp_path):
    (tmp_path / "a.en").write_text("1\nwater\n")
    (tmp_path / "a.ar").write_bytes("1\nالمياه\n".encode("windows-1256"))
    command = "train", "a.en", "a.ar", "-o", "model", "--system", "surface"
    assert re.search(r"a\.ar, line 2: .*--encoding", smt_cli(*command, status=1, cwd=tmp_path).stderr)
    smt_cli(*command, "--encoding", "windows-1256", cwd=tmp_path)
    assert smt.load(tmp_path / "model").translate("water") == "المياه"


def test_a_truncated_or_swapped_array_is_named(sample_model, tmp_path):
    folder = shutil.copytree(sample_model(), tmp_path / "model")
    first, second = sorted(folder.glob("*.npy"), key=lambda path: path.stat().st_size)[-2:]
    for content in (first.read_bytes()[:-100], second.read_bytes()):
        first.write_bytes(content)
        with pytest.raises(smt.SmtError, match=re.escape(first.name)):
            smt.load(folder)


# Each runs before the command. The signals come as the new model's third array is being written.
_SIGNAL = """
import itertools, os, numpy
save, count = numpy.save, itertools.count()
numpy.save = lambda *args, **options: os.kill(os.getpid(), {}) if next(count) == 2 else save(*args, **options)
"""
_FULL_DISK = "import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (5000, 5000))"


@posix
@pytest.mark.parametrize(
    ("accident", "status"),
    [(_SIGNAL.format(int(signal.SIGINT)), 130), (_SIGNAL.format(9), -9), (_FULL_DISK, 1)],
    ids=["ctrl-c", "kill-9", "full-disk"],
)
def test_an_accident_leaves_the_earlier_model(sample, tmp_path, accident, status):
    smt.train(["water"], ["المياه"], tmp_path / "model", system="surface")
    before = {path.name: path.read_bytes() for path in (tmp_path / "model").iterdir()}
    write_lines(tmp_path / "a.tsv", list(map("\t".join, zip(*sample["train"], strict=True)))[:50])
    script = f"import signal; signal.signal(signal.SIGINT, signal.default_int_handler)\n{accident}\nimport smt.__main__"
    command = [sys.executable, "-BPc", script, "train", "a.tsv", "-o", "model", "--system", "surface"]
    result = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=False)
    assert (result.returncode, "Traceback" in result.stderr) == (status, False), result.stderr
    assert ("cannot be written" in result.stderr) == (status == 1)
    assert {path.name: path.read_bytes() for path in (tmp_path / "model").iterdir()} == before
