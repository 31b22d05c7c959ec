"""Tuning one surface model from each tool's default weights, and the test BLEU that each result has in our decoder."""

import json
import re
import shutil
from pathlib import Path

from benchmark_runs import SMT, THREADS

from comparison.bench import Bench, Rows, apart, lines_of, row
from comparison.moses2 import binarised, search

_MOSES_DEFAULTS = {
    "LM": "0.5",
    "TranslationModel": "0.2 0.2 0.2 0.2",
    "LexicalReordering": "0.3 0.3 0.3 0.3 0.3 0.3",
    "Distortion": "0.3",
    "WordPenalty": "-1",
    "PhrasePenalty": "0.2",
}


def compare(bench: Bench) -> Rows:
    ini = (binarised(bench, "surface").folder / "moses2.ini").read_text()
    shell = bench.shell("tuning")
    shutil.rmtree(shell.folder, ignore_errors=True)
    shell.run(f"{SMT} train ../train.en ../train.ar --system surface --no-tune -o model")
    apart(_write_references, shell.folder)
    for name, weights in _MOSES_DEFAULTS.items():
        ini = re.sub(rf"(?m)^{name}0= .*", f"{name}0= {weights}", ini)
    (shell.folder / "moses2.ini").write_text(ini)
    peer = shell.run(
        'mert-moses.pl ../exports/surface/dev reference "$(command -v moses2)" "$PWD/moses2.ini" '
        '--mertdir "$(dirname "$(command -v mert)")" --no-filter-phrase-table --predictable-seeds '
        f"--maximum-iterations 10 --threads {THREADS} --decoder-flags '{search(400)}'"
    )
    ours = shell.run(f"{SMT} tune model ../dev.en ../dev.ar --threads {THREADS}")

    def test_bleu() -> float:
        shell.run(f"{SMT} translate model ../test.en | {SMT} score - --ref ../test.ar --json > score")
        return float(json.loads((shell.folder / "score").read_text())["bleu"])

    our_bleu = test_bleu()
    apart(_take_weights, shell.folder)
    return {"mert-moses.pl with Moses2": row(peer, bleu=test_bleu()), "smt tune": row(ours, peer, bleu=our_bleu)}


def _write_references(folder: Path) -> None:
    import smt
    from smt.corpus.files import write_lines
    from smt.experiment.lines import Lines
    from smt.moses.escape import escape

    reader = smt.load(folder / "model").pipeline.target_reader
    text = reader.words(Lines.of(folder.parent / "dev.ar", "")).surface.map_types(escape)
    write_lines(folder / "reference", map(" ".join, text.sentences()))


def _take_weights(folder: Path) -> None:
    """Put the weights that mert-moses.pl found into the model. An export names each feature above its line."""
    import smt

    names = re.findall(r"(?m)^# (\S+)\n\S+ name=(\S+)|^# (\S+)\n(\S+)$", (folder / "moses2.ini").read_text())
    ours = {name or f"{kind}0": feature or bare for feature, name, bare, kind in names}
    lines = (line.decode().split("= ") for line in lines_of(folder / "mert-work" / "moses.ini") if b"0= " in line)
    model = smt.load(folder / "model")
    weights = model.features.weights({ours[name]: list(map(float, values.split())) for name, values in lines})
    smt.Model(model.pipeline, model.features, weights, model.decoder.settings, {}).save_weights(folder / "model")
