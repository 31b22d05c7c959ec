import json
import re
import shlex
import shutil
from pathlib import Path

import numpy as np
import pytest

import smt

TUTORIAL = Path(__file__).resolve().parents[2] / "docs" / "extensions.md"


def test_the_tutorial(smt_cli, sample_files, tmp_path):
    folder = shutil.copytree(sample_files, tmp_path / "work")
    blocks = dict(re.findall(r"```(\w+)\n(.*?)```", TUTORIAL.read_text("utf-8"), re.S))
    (folder / "ideas.py").write_text(blocks["python"])
    (folder / "system.toml").write_text(blocks["toml"])
    for line in blocks["sh"].splitlines():
        smt_cli(*shlex.split(line)[1:], cwd=folder)

    manifest = json.loads((folder / "my-model/manifest.json").read_text("utf-8"))
    weights = manifest["components"]["decoding"]["settings"]["weights"]
    assert all(weight != 0 for name in ("lm.ending", "length_gap", "repeats") for weight in weights[name])
    for record in map(json.loads, (folder / "test.jsonl").read_text("utf-8").splitlines()):
        pairs = [(phrase["source"].split(), phrase["target"].split()) for phrase in record["phrases"]]
        endings = [word[-1].lower() for _, target in pairs for word in target]
        assert record["features"]["length_gap"] == [-sum(abs(len(source) - len(target)) for source, target in pairs)]
        if not record["unknown"]:
            assert record["features"]["repeats"][1] == sum(np.array(endings[1:]) == endings[:-1])
        assert record["score"] == pytest.approx(
            sum(np.dot(weights[k], v) for k, v in record["features"].items()), abs=1e-3
        )
    assert re.search("length_gap.*--extensions", smt_cli("translate", "my-model", cwd=folder, status=1).stderr)


@pytest.mark.parametrize("decorator", [smt.phrase_feature, smt.sentence_feature])
def test_a_feature_changes_the_translation(sample, sample_model, decorator):
    @decorator(weights=[-5])
    def taboo(source, target):
        return target.words.count("التقرير")

    line = "The committee adopted the report."
    assert "التقرير" in smt.load(sample_model()).translate(line)
    assert "التقرير" not in smt.train(*sample["train"], tune=False, extensions=[taboo]).translate(line)


def test_a_source_factor_is_worked_out_again_in_translation(sample, tmp_path):
    @smt.factor
    def start(tokens):
        return [token[:5].lower() for token in tokens]

    system = {"base": "surface", "translation": {"main": {"source": ["start"]}}}
    smt.train(*sample["train"], tmp_path / "model", system=system, tune=False, extensions=[start])
    assert "تقرير" in smt.load(tmp_path / "model", [start]).translate("The committee adopted the reporxyz.")


@pytest.mark.parametrize("result", [None, "many", [1, 2], float("nan")])
def test_a_feature_that_gives_no_number_is_named(sample, result):
    @smt.phrase_feature
    def broken(source, target):
        return result

    with pytest.raises(smt.SmtError, match="Feature broken gave"):
        smt.train(*sample["dev"], extensions=[broken]).translate(sample["test"][0], threads=2)


def test_a_factor_that_skips_tokens_is_named():
    @smt.factor
    def short(tokens):
        return tokens[1:]

    with pytest.raises(smt.SmtError, match="Factor short gave"):
        smt.train(["a b"], ["أ ب"], system={"base": "surface", "source": {"align": "short"}}, extensions=[short])
