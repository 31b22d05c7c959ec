"""Agreement with mteval-v13a.pl: its stored reports, and the script itself where it is on the PATH."""

import json
import re
import shutil
import subprocess

import pytest

from smt.corpus.files import write_lines
from smt.metrics import SgmlSet

MTEVAL = shutil.which("mteval-v13a.pl")


def assert_same_digits(scores, report):
    scale = {"nist": 1, "bleu": 100}
    assert f"NIST score = {scores['nist']:.4f}  BLEU score = {scores['bleu'] / 100:.4f}" in report
    assert [row.split() for row in re.findall(r"^ (?:NIST|BLEU):([ \d.]+)", report, re.M)] == [
        [f"{value / scale[metric]:.4f}" for value in scores["tables"][metric][kind]]
        for kind in ("individual", "cumulative")
        for metric in scale
    ]


@pytest.mark.parametrize("references", ["ref", "two-refs"])
@pytest.mark.parametrize(("tokenize", "suffix"), [("13a", "txt"), ("intl", "intl.txt")])
def test_stored_reports(shared, smt_cli, references, tokenize, suffix):
    folder = shared / "moses" / "mteval"
    files = "hyp.sgm", "--ref", f"{references}.sgm", "--src", "src.sgm"
    result = smt_cli("score", *files, "--tokenize", tokenize, "--json", cwd=folder)
    assert_same_digits(json.loads(result.stdout), (folder / f"{references}.{suffix}").read_text())


@pytest.mark.skipif(not MTEVAL, reason="needs mteval-v13a.pl on the PATH")
@pytest.mark.parametrize(("tokenize", "flags"), [("13a", []), ("intl", ["--international-tokenization"])])
@pytest.mark.parametrize(
    "output",
    [
        ["R&D </seg> is < 3.5, ÉTÉ", "", "&amp; &lt; it&apos;s ΟΔΟΣ", "</doc> عاد؟ in 2021.", "<skipped> 1-2"],
        ["no", "match at", "all", "", "here"],
    ],
)
def test_mteval_reads_what_we_write_and_agrees(smt_cli, tmp_path, output, tokenize, flags):
    reference = ["r&d </seg> is > 3.5 , été", "a b", "& < it's οδοσ amp", "</doc> عاد ؟ in 2021 .", "skipped 1 - 2"]
    documents = ["0", 'A/"75" <&>', "0", "sysid=x", ""]
    for kind, lines in {"srcset": reference, "refset": reference, "tstset": output}.items():
        write_lines(tmp_path / kind, SgmlSet.from_lines(kind, lines, documents).to_lines())
    command = ["perl", MTEVAL, "-s", "srcset", "-r", "refset", "-t", "tstset", *flags]
    report = subprocess.check_output(command, cwd=tmp_path, text=True)
    result = smt_cli("score", "tstset", "--ref", "refset", "--tokenize", tokenize, "--json", cwd=tmp_path)
    assert_same_digits(json.loads(result.stdout), report)
