import json
import shutil
import subprocess
import sys

import pytest

import smt
from smt.metrics import read_sgml

LINE = "The committee adopted the report."


def command(*args):
    return [sys.executable, "-P", "-m", "smt", *map(str, args)]


@pytest.fixture(scope="module")
def answer(sample_model):
    return smt.load(sample_model()).translate(LINE)


def test_train_tune_translate_and_score(smt_cli, sample_files, tmp_path):
    model, output = tmp_path / "model", tmp_path / "dev.out"
    trained = smt_cli("train", "train.en", "train.ar", "-o", model, "--no-tune", "--system", "POS", cwd=sample_files)
    assert "Kept 1,040 of 1,040" in trained.stderr
    assert "Aligning" in trained.stderr

    def bleu():
        assert smt_cli("translate", model, "dev.en", "-o", output, "--quiet", cwd=sample_files).stderr == ""
        return json.loads(smt_cli("score", output, "--ref", "dev.ar", "--json", cwd=sample_files).stdout)["bleu"]

    before = bleu()
    smt_cli("tune", model, "dev.en", "dev.ar", "--method", "MERT", cwd=sample_files)
    assert bleu() > before


def test_bad_usage_and_bad_input_have_their_own_status(smt_cli, sample_files, tmp_path):
    train = "train", "train.en", "train.ar", "-o", tmp_path / "model"
    smt_cli(*train, "--no-tune", "--dev", "dev.en", "dev.ar", status=2, cwd=sample_files)
    for name in ("train", "clean"):
        result = smt_cli(name, "train.en", "dev.ar", "-o", tmp_path / "x", status=1, cwd=sample_files)
        assert "train.en has 1040, dev.ar has 100" in result.stderr
    assert "swapped" in smt_cli("train", "dev.ar", "dev.en", "-o", tmp_path / "x", status=1, cwd=sample_files).stderr
    assert "not a model" in smt_cli("translate", tmp_path, status=1).stderr
    assert not list(tmp_path.iterdir())


def test_translate_answers_every_line(smt_cli, sample_model, answer):
    result = smt_cli("translate", sample_model(), stdin=f"\ufeff\r\n{LINE}\r\n  \r\n<s>\u2028<s>\n{LINE}")
    assert result.stdout == f"\n{answer}\n\n<s> <s>\n{answer}\n"


def test_translate_answers_each_line_as_it_arrives(sample_model, answer):
    with subprocess.Popen(command("translate", sample_model()), stdin=subprocess.PIPE, stdout=subprocess.PIPE) as run:
        for line, expected in [("", ""), ("<s>", "<s>"), (LINE, answer)]:
            run.stdin.write(f"{line}\n".encode())
            run.stdin.flush()
            assert run.stdout.readline().decode() == f"{expected}\n"


def test_translate_ends_quietly_when_its_reader_does(sample_model, tmp_path, answer):
    (tmp_path / "in").write_text(f"{LINE}\n" * 10000)
    arguments = command("translate", sample_model(), tmp_path / "in")
    with subprocess.Popen(arguments, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as run:
        assert run.stdout.readline().decode() == f"{answer}\n"
        run.stdout.close()
        assert run.stderr.read() == b""


def test_json_and_n_best_lists(smt_cli, sample_model, answer):
    lines = smt_cli("translate", sample_model(), "--json", "--n-best", 3, stdin=f"{LINE}\n\nZork\u2028\n").stdout
    first, blank, unknown = map(json.loads, lines.splitlines())
    assert (first["source"], first["translation"], blank["translation"], unknown["unknown"]) == (
        LINE,
        answer,
        "",
        ["Zork"],
    )
    assert len({entry["translation"] for entry in first["n_best"]}) == 3
    rows = [
        line.split(" ||| ")
        for line in smt_cli("translate", sample_model(), "--n-best", 3, stdin=f"Zork\n{LINE}\n").stdout.splitlines()
    ]
    assert [(row[0], row[1]) for row in rows] == [("0", "Zork"), *(("1", e["translation"]) for e in first["n_best"])]


def test_sgml_comes_back_as_sgml(smt_cli, sample_model, answer):
    segments = f"<seg=767>{LINE}</seg>\n<seg id=2>Zork & <</seg>"
    source = f"<srcset setid=x srclang=en>\n<DOC docid=d1>\n{segments}\n</DOC>\n</srcset>\n"
    result = read_sgml(smt_cli("translate", sample_model(), stdin=source).stdout.splitlines(), "output")
    assert (result.kind, [segment.id for segment in result.documents[0].segments]) == ("tstset", ["767", "2"])
    assert result.segments() == [answer, "Zork & <"]


def test_glossary_file(smt_cli, sample_model, tmp_path):
    (tmp_path / "terms.tsv").write_bytes("\ufeffREPORT\tالمحضر\r\n\r\n".encode())
    arguments = "translate", sample_model("pos"), "--glossary", tmp_path / "terms.tsv"
    assert "المحضر" in smt_cli(*arguments, stdin=LINE).stdout
    (tmp_path / "terms.tsv").write_text("a\tb\nreport,x\n")
    assert "terms.tsv, line 2" in smt_cli(*arguments, stdin=LINE, status=1).stderr


def test_an_input_is_never_overwritten(smt_cli, sample_model, sample_files, tmp_path):
    folder = shutil.copytree(sample_files, tmp_path / "data")
    smt_cli("translate", sample_model(), "dev.en", "-o", "./dev.en", status=1, cwd=folder)
    smt_cli("clean", "dev.en", "dev.ar", "-o", "dev", status=1, cwd=folder)
    assert (folder / "dev.en").read_bytes() == (sample_files / "dev.en").read_bytes()


def test_clean_keeps_pairs_as_typed(smt_cli, tmp_path):
    (tmp_path / "s").write_text("The  State’s\n\none\n", "utf-8")
    (tmp_path / "t").write_text(f"فِي الدولة\nأ\n{'أ ' * 40}\n", "utf-8")
    result = smt_cli("clean", "s", "t", "-o", "out", cwd=tmp_path)
    assert "Kept 1 of 3 pairs; dropped 1 empty, 0 too long, 1 badly proportioned." in result.stderr
    assert [(tmp_path / f"out.{lang}").read_text("utf-8") for lang in ("en", "ar")] == ["The  State’s\n", "فِي الدولة\n"]


def test_tokenize_and_detokenize(smt_cli):
    text = 'COVID-19 isn\'t "over" (yet).\n\nEnd\n'
    tokens = smt_cli("tokenize", "--lang", "EN", stdin=text).stdout
    assert tokens == "COVID-19 is n't “ over ” ( yet ) .\n\nEnd\n"
    assert smt_cli("detokenize", "--lang", "en", stdin=tokens).stdout == text
    assert (
        smt_cli("tokenize", "--lang", "ar", "--encoding", "windows-1256", stdin="عاد؟".encode("cp1256")).stdout
        == "عاد ؟\n"
    )


def test_demo(smt_cli, tmp_path):
    result = smt_cli("demo", "-o", tmp_path)
    scores = json.loads((tmp_path / "results.json").read_text("utf-8"))["tests"]["sample"]["scores"]["all"]
    rescored = smt_cli(
        "score", "pos.sgm", "--ref", "ref.sgm", "--src", "src.sgm", "--against", "surface.sgm", "--json", cwd=tmp_path
    )
    assert {key: json.loads(rescored.stdout)[key] for key in scores["pos"]} == scores["pos"]
    for shown in (result.stdout, (tmp_path / "report.html").read_text("utf-8")):
        assert all(f"{s['bleu']:.2f}" in shown and f"{s['nist']:.4f}" in shown for s in scores.values())
    assert "model-written" in result.stdout


def test_an_experiment_scores_seen_lines_apart(smt_cli, sample, sample_files, tmp_path):
    data = shutil.copytree(sample_files, tmp_path / "data")
    for lang, seen, unseen in zip(("en", "ar"), sample["train"], sample["test"], strict=True):
        (data / f"<b>.{lang}").write_text("\n".join(seen[:10] + unseen[:30]), "utf-8")
    (data / "<b>.doc").write_text("a\nb\n" * 20)
    (tmp_path / "x.toml").write_text(
        'systems = ["surface", "mine"]\ndata.test = ["<b>", "test"]\n'
        '[all]\nlm.surface.order = 3\ntune.iterations = 1\n[system.mine]\nbase = "pos"\nreordering.main = false\n'
    )
    result = smt_cli("run", "x.toml", "--data", data, "-o", "out", cwd=tmp_path)
    assert "10 of the 40 lines" in result.stderr
    results = json.loads((tmp_path / "out/results.json").read_text("utf-8"))
    scores = results["tests"]["<b>"]["scores"]
    assert [scores[part]["mine"]["segments"] for part in ("all", "seen", "unseen")] == [40, 10, 30]
    assert scores["seen"]["mine"]["bleu"] > scores["unseen"]["mine"]["bleu"]
    assert results["systems"]["mine"]["settings"]["lm"]["surface"]["order"] == 3
    assert "<b>" not in (tmp_path / "out/report.html").read_text("utf-8")
    assert (tmp_path / "out/tests/test/mine.sgm").is_file()


@pytest.mark.parametrize("name", ["un", "paper"])
def test_the_bundled_experiments_run(smt_cli, sample_files, tmp_path, name):
    data = shutil.copytree(sample_files, tmp_path / "data")
    for lang in ("en", "ar"):
        shutil.copy(data / f"test.{lang}", data / f"test-paper.{lang}")
    rows = [line.split() for line in smt_cli("run", name, "--data", data, "-o", tmp_path / "out").stdout.splitlines()]
    assert [row[0] for row in rows[2:4]] == ["surface", "pos"]
    assert all(float(row[2]) > 40 for row in rows[2:4])
