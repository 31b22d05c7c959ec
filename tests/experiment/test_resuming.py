import json
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import pytest

import smt
from smt.experiment.experiments import load_experiment
from smt.experiment.extensions import load_extensions
from smt.experiment.runner import run_experiment
from smt.experiment.step_values import fingerprint
from smt.experiment.steps import open_steps
from smt.experiment.trainer import Trainer

SURFACE = 'systems = ["surface"]\ndata.dev = "dev"\n[all]\ntune.iterations = 1\n'
AFTER_TABLES = {"tuning", "assembling", "translating"}


@pytest.fixture
def folder(sample, tmp_path):
    for name, size in ("train", 120), ("dev", 6), ("test", 6):
        for lang, lines in zip(("en", "ar"), sample[name], strict=True):
            (tmp_path / f"{name}.{lang}").write_text("".join(f"{line}\n" for line in lines[:size]), "utf-8")
    (tmp_path / "x.toml").write_text(SURFACE)
    return tmp_path


def run(folder, settings=SURFACE, output="out", **options):
    """The stages that each system had to make."""
    (folder / "x.toml").write_text(settings)
    systems = run_experiment(load_experiment(folder / "x.toml"), folder / output, **options)["systems"].values()
    return [{step["stage"] for step in system["steps"] if not step["reused"]} for system in systems]


def outcome(output):
    """The translations, the scores, and the manifests, which have every array's checksum and the weights."""
    tests = json.loads((output / "results.json").read_bytes())["tests"]
    files = [*output.glob("*.sgm"), *output.glob("models/*/manifest.json")]
    return {path.relative_to(output): path.read_bytes() for path in files}, tests["test"]["scores"]


@pytest.mark.parametrize(
    ("change", "redone"),
    [
        ("", set()),
        ("lm.surface.order = 3", {"language models", *AFTER_TABLES}),
        ("phrases.max_length = 3", {"phrase tables", *AFTER_TABLES}),
        ("search.beam = 7", AFTER_TABLES),
        ("search.mbr = 10", {"assembling", "translating"}),
        ('align.symmetrize = "union"', {"aligning", "phrase tables", *AFTER_TABLES}),
    ],
)
def test_a_change_redoes_what_it_touches_and_gives_what_a_fresh_run_does(folder, change, redone):
    run(folder)
    assert run(folder, SURFACE + change, threads=1) == [redone]
    run(folder, SURFACE + change, "fresh")
    assert outcome(folder / "out") == outcome(folder / "fresh")


def test_data_counts_by_its_contents(folder):
    run(folder)
    (folder / "train.en").write_bytes((folder / "train.en").read_bytes().replace(b"\n", b"\r\n"))
    assert run(folder) == [set()]
    for name, redone in ("test", {"translating"}), ("dev", {"finding repeats", *AFTER_TABLES}):
        (folder / f"{name}.en").write_bytes((folder / f"{name}.en").read_bytes().replace(b"The", b"A"))
        assert run(folder) == [redone]
    (folder / "train.en").write_bytes((folder / "train.en").read_bytes().replace(b"The", b"A"))
    assert run(folder)[0] >= {"tokenising", "aligning", "phrase tables"}


def test_systems_share_steps(folder):
    settings = SURFACE.replace('"surface"', '"surface", "pos", "wide"') + '[system.wide]\nbase = "pos"\nsearch.beam = 9'
    _, pos, wide = run(folder, settings)
    assert (pos, wide) == ({"adding factors", "phrase tables", "language models", *AFTER_TABLES}, AFTER_TABLES)


@pytest.mark.parametrize(
    "system",
    [
        'base = "best"\nneural = { epochs = 1, least_words = 1 }\nsparse.main = {}\ntune.method = "pro"',
        'base = "morphology"\nreordering.other = { source = ["pos"], target = ["pos"] }',
        'base = "classes"\ntarget.classes = 9',
    ],
)
def test_a_model_of_stored_steps_equals_one_trained_without_any(folder, system):
    settings = f"{SURFACE}[system.surface]\n{system}"
    run(folder, settings)
    before = outcome(folder / "out")
    for path in [*folder.glob("out/steps/*/translating-*"), folder / "out/models"]:
        shutil.rmtree(path)
    assert run(folder, settings) == [{"assembling", "translating"}]
    assert outcome(folder / "out") == before

    experiment = load_experiment(folder / "x.toml")
    Trainer(experiment.train).train(experiment.systems["surface"], experiment.dev).save(folder / "plain")
    assert (folder / "plain/manifest.json").read_bytes() == (folder / "out/models/surface/manifest.json").read_bytes()


def test_an_edited_extension_is_noticed(folder):
    def run_with(value):
        (folder / "x.py").write_text(f"import smt\n@smt.phrase_feature\ndef f(source, target): return {value}")
        return run(folder, extensions=load_extensions([folder / "x.py"]))

    run_with("len(source)")
    assert (run_with("len(source)"), run_with("len(target)")) == ([set()], [AFTER_TABLES])

    def closure():
        return folder

    assert fingerprint(closure) != fingerprint(closure)


def test_damaged_steps_and_changed_models_are_made_again(folder):
    run(folder)
    before, stored = outcome(folder / "out"), folder / "out/models/surface"
    smt.load(stored).with_search(beam=1).save_weights(stored)
    next(folder.glob("out/steps/*/aligning-*/result.0.*")).write_bytes(b"")
    next(folder.glob("out/steps/*/language-models-*/manifest.json")).write_text("{")
    assert run(folder) == [{"aligning", "language models", "assembling"}]
    assert outcome(folder / "out") == before


def test_another_versions_steps_are_deleted_and_other_files_are_not(tmp_path):
    for name in ("0" * 32, "mine"):
        (tmp_path / name).mkdir()
    with open_steps(tmp_path, print):
        assert [path.name for path in tmp_path.iterdir() if path.is_dir()] == ["mine"]


# Each forked run is killed just before its Nth rename, and the last is left alone.
KILLER = """
import os, signal, sys
import sacrebleu
from smt.experiment.experiments import load_experiment
from smt.experiment.runner import run_experiment

def kill(event, args):
    global left
    if event == "os.rename" and ".partial-" in str(args[0]) and not (left := left - 1):
        os.kill(os.getpid(), signal.SIGKILL)

experiment = load_experiment("x.toml")
for left in [1, 2, 3, 4, 3, 4, 5, 6, 3, 4, 5, 6, 7, 0]:
    if not (child := os.fork()):
        sys.addaudithook(kill)
        run_experiment(experiment, "killed", threads=1)
        os._exit(0)
    print(os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]), flush=True)
"""


@pytest.mark.skipif(not hasattr(signal, "SIGKILL"), reason="needs kill -9")
def test_a_run_that_is_killed_again_and_again_ends_like_any_other(folder):
    ends = subprocess.run([sys.executable, "-P", "-c", KILLER], cwd=folder, capture_output=True, text=True, check=True)
    assert ends.stdout.split() == ["-9"] * 13 + ["0"], ends.stderr
    run(folder)
    assert outcome(folder / "killed") == outcome(folder / "out")
    steps = json.loads((folder / "killed/results.json").read_bytes())["systems"]["surface"]["steps"]
    assert all(step["reused"] for step in steps)
    assert not list(folder.glob("killed/**/.partial-*"))


def test_runs_on_one_folder_take_turns(folder):
    command = [sys.executable, "-P", "-m", "smt", "run", "x.toml", "-o", "both"]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with open_steps(folder / "both/steps", print):
        runs = [subprocess.Popen(command, cwd=folder, **pipes) for _ in range(2)]
        assert all("Another run is using both" in process.stderr.readline() for process in runs)
    (first, said), (second, also_said) = (process.communicate() for process in runs)
    assert [process.returncode for process in runs] == [0, 0] and first == second
    assert (said + also_said).count("Tuning") == 1
    run(folder)
    assert outcome(folder / "both") == outcome(folder / "out")


def test_the_data_may_be_bilingual_files(folder):
    sides = [(folder / f"train.{lang}").read_text("utf-8").splitlines() for lang in ("en", "ar")]
    (folder / "memory.tsv").write_text("\n".join(map("\t".join, zip(*sides, strict=True))), "utf-8")
    (folder / "y.toml").write_text('systems = ["surface"]\ndata.train = "memory.tsv"')
    read, expected = (load_experiment(folder / name).train for name in ("y.toml", "x.toml"))
    assert [list(side.lines) for side in read.sides] == [list(side.lines) for side in expected.sides]


def test_the_manuals_experiment_runs(folder):
    manual = (Path(__file__).parents[2] / "docs/experiments.md").read_text("utf-8")
    _, trigram, _ = run(folder, manual.split("```toml")[1].split("```")[0])
    assert trigram == {"language models", *AFTER_TABLES}
