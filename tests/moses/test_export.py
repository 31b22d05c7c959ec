"""Exported models score as the native ones do: in `smt decode` and, where they are at hand, in Moses and Moses2."""

from functools import cache
from importlib.resources import files

import numpy as np
import pytest

import smt
from smt.cli.decode import run
from smt.corpus.text import Text
from smt.experiment.export import export, moses_input
from smt.lm import estimate
from smt.moses.kenlm_orders import with_order

SEARCH = {"algorithm": "stack", "beam": 1000, "threshold": 10.0}
TAGS = {"lm": {"pos": {"factor": "pos", "order": 4}}}
SYSTEMS = {
    "surface": {"base": "surface"},
    "pos": {"base": "pos"} | TAGS,
    "generation": {"base": "surface", "generation": {"pos": {"input": ["surface"], "output": ["pos"]}}} | TAGS,
    "stems": {
        "base": "pos",
        "translation": {"main": {"source": ["surface", "stem"]}},
        "reordering": {"main": {"source": ["surface", "stem"], "model": "hier-mslr-bidirectional-f"}},
    }
    | TAGS,
    "stem-pairs": {"base": "surface", "reordering": {"main": {"source": ["stem", "surface"]}}},
    "unigrams": {"base": "surface", "lm": {"surface": {"order": 1}}},
}
AWKWARD = ["yes | no & a|b <s>", "أ | ب & a|b <s>"]


def sample(part, count):
    lines = files("smt.corpora").joinpath(f"sample.{part}.tsv").read_bytes().decode().splitlines()
    return [line.split("\t") for line in lines[:count]]


LINES = [*(source for source, _ in sample("test", 12)), "", "The McKinsey report 2031.", AWKWARD[0]]


def train(system, **options):
    source, target = zip(*sample("train", 400), AWKWARD, strict=True)
    return smt.train(source, target, system=system | {"search": SEARCH}, tune=False, **options)


@pytest.fixture(scope="module")
def exported(tmp_path_factory):
    """A system's exported ini, its input, and the native model's scores."""

    @cache
    def make(name):
        folder, model = tmp_path_factory.mktemp(name), train(SYSTEMS[name])
        export(model, folder)
        (folder / "input").write_text("".join(f"{line}\n" for line in moses_input(model, LINES)))
        flags = ["-f", str(folder / "moses.ini"), "-i", str(folder / "input"), "-output-hypo-score"]
        return flags, pytest.approx([found[0].score for found in model.n_best(LINES, 1)], abs=0.01)

    return make


def scores(output):
    return [float(line.split()[0]) for line in output.splitlines()]


@pytest.mark.parametrize("system", SYSTEMS)
def test_smt_decode_gives_the_native_scores(exported, capsys, system):
    flags, native = exported(system)
    run(flags)
    assert scores(capsys.readouterr().out) == native


@pytest.mark.parametrize(("decoder", "system"), [*(("moses", system) for system in SYSTEMS), ("moses2", "surface")])
def test_moses_gives_the_native_scores(exported, run_peer, decoder, system):
    flags, native = exported(system)
    assert scores(run_peer(decoder, *flags)) == native


def test_moses2_loads_a_pos_model(exported, run_peer):
    flags, _ = exported("pos")
    assert run_peer("moses2", *flags[:2], stdin="committee|X\n").strip()


def test_what_cannot_be_carried_over_is_named(tmp_path):
    @smt.phrase_feature(weights=[0.1])
    def length(source, target):
        return 1.0

    model = train({"base": "surface", "lm": {"surface": {"order": 7}}}, extensions=[length])
    notes = "\n".join(export(model, tmp_path / "a model"))
    for words in ("Case restoration", "length is left out", "cut from order 7 to 6", "start Moses in"):
        assert words in notes
    assert "path=lm.0.arpa.gz order=6" in (tmp_path / "a model" / "moses.ini").read_text()
    assert "--max-kenlm-order=7" in "\n".join(export(model, tmp_path / "a model", max_order=7))
    assert "order=7" in (tmp_path / "a model" / "moses.ini").read_text()


def test_a_cut_language_model_is_the_same_on_short_histories():
    text = Text.from_tokenized(source for source, _ in sample("train", 200))
    model = estimate(text, 5)
    short, long = (
        Text.from_sentences([words[:count] for words in text.sentences()], text.vocabulary) for count in (1, 6)
    )
    assert with_order(model, 3).order == 3
    assert np.allclose(with_order(model, 3).score(short), model.score(short))
    assert not np.allclose(with_order(model, 3).score(long), model.score(long))


def test_commands(tmp_path, smt_cli):
    model, output = tmp_path / "model", tmp_path / "export"
    train(SYSTEMS["surface"], output=model)
    assert "smt tokenize --model" in smt_cli("export", model, "-o", output).stderr
    assert (output / "moses.ini").is_file()
    assert "left alone" in smt_cli("export", model, "-o", model, status=1).stderr
    tokens = smt_cli("tokenize", "--model", model, stdin="Yes | No <\n\nend\n").stdout
    assert tokens == "yes &#124; no &lt;\n\nend\n"
    smt_cli("tokenize", "--model", model, "--lang", "en", status=2)
