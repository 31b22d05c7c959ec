import gzip
import json

import pytest

from smt.cli.score import Metric, Tokenization
from smt.corpus.files import write_lines
from smt.metrics import METRICS, TOKENIZERS, SgmlSet, score

OUTPUT = ["<s> عاد الوفد إلى المدينة أمس", "", "هل عاد؟ R&D"]
REFERENCE = ["<s> عاد الوفد إلى المدينة اليوم", "نعم", "هل عاد ؟ R&D"]


@pytest.fixture
def run(smt_cli, tmp_path):
    write_lines(tmp_path / "hyp", OUTPUT)
    write_lines(tmp_path / "ref", REFERENCE)
    return lambda *args, **options: smt_cli("score", *args, cwd=tmp_path, **options)


def test_the_choices_are_those_of_the_library():
    assert (tuple(Metric), list(Tokenization)) == (METRICS, list(TOKENIZERS))


def test_text_report(run):
    rows = [line.split() for line in run("ref", "--ref", "ref", "--against", "hyp").stdout.splitlines()]
    other = score(OUTPUT, REFERENCE).bleu
    assert rows[1][:2] + rows[1][5:7] == ["BLEU", "100.00", f"{other:.2f}", f"+{100 - other:.2f}"]
    assert ["BLEU", "cumulative", *["100.00"] * 8, "0.00"] in rows
    assert rows[-1][0].startswith("nrefs:1|tok:canonical|")


def test_options_reach_the_scores(run):
    options = "--ref", "ref", "--ref", "hyp", "--tokenize", "INTL", "--metric", "chrF", "--seed", 3, "--json"
    expected = score(OUTPUT, [REFERENCE, OUTPUT], tokenize="intl", metrics=["chrf"], seed=3)
    assert json.loads(run("hyp", *options).stdout) == expected.to_dict()
    assert "tok:13a" in run("hyp", "--ref", "ref", "--lang", "EN").stdout


def test_the_form_of_a_file_changes_nothing(run, tmp_path):
    sgml = SgmlSet.from_lines("refset", REFERENCE, ["a", "b", "a"]).to_lines()
    (tmp_path / "ref.gz").write_bytes(gzip.compress("\r\n".join(sgml).encode("utf-8-sig")))
    result = run("--ref", "ref.gz", "--json", stdin="\ufeff" + "\r\n".join(OUTPUT))
    assert json.loads(result.stdout) == score(OUTPUT, REFERENCE).to_dict()


def test_another_encoding(run, tmp_path):
    (tmp_path / "old").write_bytes("\n".join(REFERENCE).encode("windows-1256"))
    assert "old, line 1" in run("old", "--ref", "old", status=1).stderr
    assert json.loads(run("old", "--ref", "old", "--encoding", "windows-1256", "--json").stdout)["ter"] == 0


@pytest.mark.parametrize("arguments", [["long"], ["hyp", "--src", "long"], ["hyp", "--against", "long"]])
def test_a_stray_blank_line(run, tmp_path, arguments):
    write_lines(tmp_path / "long", [*OUTPUT, ""])
    message = run(*arguments, "--ref", "ref", status=1).stderr
    assert "long has 4" in message
    assert "ref has 3" in message
