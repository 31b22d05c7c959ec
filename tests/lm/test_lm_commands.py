import numpy as np
import pytest

from smt.corpus.text import Text
from smt.lm import estimate

LINES = ["قرار الجمعية العامة", "", "<s> قرار </s> <unk>", "الجمعية | قرار"]
TEXT = "".join(f"{line}\n" for line in LINES)


def numbers(text):
    return [float(line) for line in text.splitlines()]


@pytest.fixture(scope="module")
def arpa(smt_cli, tmp_path_factory):
    path = tmp_path_factory.mktemp("lm") / "lm.arpa"
    smt_cli("lm", "train", "--order", 3, "-o", path, stdin=TEXT)
    return path


def test_scores_are_kenlms(smt_cli, shared):
    result = smt_cli("lm", "score", shared / "moses/lm.arpa.gz", shared / "moses/input.ar")
    assert numbers(result.stdout) == pytest.approx(numbers((shared / "moses/input.ar.log10prob").read_text()), abs=1e-4)


def test_train_then_score_agrees_with_the_model_in_memory(smt_cli, arpa):
    text = Text.from_tokenized(LINES)
    expected = estimate(text, 3).score(Text.from_tokenized([*LINES, "جديد"], text.vocabulary))
    result = smt_cli("lm", "score", arpa, stdin=TEXT + "جديد")
    assert numbers(result.stdout) == pytest.approx(expected / np.log(10), abs=1e-5)
    assert float(result.stderr.split()[1]) == pytest.approx(np.exp(-expected.sum() / 16), abs=1e-3)
    assert "16 tokens" in result.stderr
    assert "1 unknown" in result.stderr


def test_a_bom_and_crlf_change_nothing(smt_cli, arpa):
    result = smt_cli("lm", "train", "--order", 3, "--quiet", stdin="\ufeff" + TEXT.replace("\n", "\r\n").rstrip())
    assert (result.stdout, result.stderr) == (arpa.read_text("utf-8"), "")


def test_another_encoding_is_named_and_then_read(smt_cli, arpa, tmp_path):
    text, legacy = tmp_path / "text", tmp_path / "legacy.arpa"
    text.write_bytes(TEXT.encode("windows-1256"))
    legacy.write_bytes(arpa.read_text("utf-8").encode("windows-1256"))
    assert "--encoding" in smt_cli("lm", "score", arpa, text, status=1).stderr
    assert "--lm-encoding" in smt_cli("lm", "score", legacy, text, status=1).stderr
    result = smt_cli("lm", "score", legacy, text, "--encoding", "windows-1256", "--lm-encoding", "windows-1256")
    assert result.stdout == smt_cli("lm", "score", arpa, stdin=TEXT).stdout


def test_text_without_words_leaves_the_earlier_model(smt_cli, arpa):
    before = arpa.read_bytes()
    assert "has no words" in smt_cli("lm", "train", "-o", arpa, stdin="\n \n", status=1).stderr
    assert arpa.read_bytes() == before
