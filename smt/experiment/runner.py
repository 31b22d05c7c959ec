"""Runs an experiment: trains each system, translates each test set, and scores."""

import json
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import compress
from pathlib import Path
from typing import Any

from smt import metrics
from smt.arrays import Bools
from smt.corpus.files import StrPath, write_lines
from smt.corpus.store import require_replaceable
from smt.experiment.config_files import blamed_on
from smt.experiment.experiments import Experiment, TestSet
from smt.experiment.extensions import Extension
from smt.experiment.model import KIND, Model
from smt.experiment.reader import Reader
from smt.experiment.report import write_report
from smt.experiment.trainer import Trainer
from smt.metrics import SgmlSet
from smt.work import Progress, silent


@dataclass(frozen=True)
class _Output:
    lines: list[str]
    seconds: float


def run_experiment(
    experiment: Experiment,
    output: StrPath,
    *,
    extensions: Sequence[Extension] = (),
    seed: int = 0,
    threads: int | None = None,
    progress: Progress = silent,
    report: Callable[[str], None] = lambda message: None,
) -> dict[str, Any]:
    """Write the models, translations, SGML, report.html and results.json under `output`, and return the results."""
    folder = Path(output)
    trainer = Trainer(experiment.train, extensions, seed, threads, progress, report)
    for name, config in experiment.systems.items():
        with blamed_on(f"system {name}"):
            trainer.check(config)
        require_replaceable(folder / "models" / name, KIND)

    systems: dict[str, Any] = {}
    outputs: dict[str, dict[str, _Output]] = {test.name: {} for test in experiment.tests}
    for name, config in experiment.systems.items():
        trainer.progress = _labelled(progress, name)
        started = time.perf_counter()
        model = trainer.train(config, experiment.dev)
        model.save(folder / "models" / name)
        systems[name] = model.training | {"weights": model.weights, "seconds": time.perf_counter() - started}
        for test in experiment.tests:
            outputs[test.name][name] = _translate(model, test, threads, trainer.progress)

    tests: dict[str, Any] = {}
    baseline = next(iter(experiment.systems.values()))
    for test in experiment.tests:
        progress("Scoring", len(tests), len(experiment.tests))
        source = Reader(test.corpus.source_lang, baseline.source.given).plain(test.corpus.source)
        reference = Reader(test.corpus.target_lang, baseline.target.given).plain(test.corpus.target)
        _write_texts(folder / "tests" / test.name if tests else folder, test, source, reference, outputs[test.name])
        seen = trainer.seen(test.corpus.source, baseline)
        tests[test.name] = _score(test, reference, outputs[test.name], seen, seed)

    results = {"experiment": experiment.name, "systems": systems, "tests": tests}
    write_lines(folder / "results.json", [json.dumps(results, ensure_ascii=False, indent=1)])
    write_report(folder / "report.html", results)
    return results


def _labelled(progress: Progress, system: str) -> Progress:
    return lambda step, done, total: progress(f"{system}: {step}", done, total)


def _translate(model: Model, test: TestSet, threads: int | None, progress: Progress) -> _Output:
    started = time.perf_counter()
    lines = model.translate(test.corpus.source, threads=threads, progress=progress)
    return _Output(lines, time.perf_counter() - started)


def _write_texts(
    folder: Path, test: TestSet, source: Sequence[str], reference: Sequence[str], outputs: dict[str, _Output]
) -> None:
    corpus = test.corpus
    about = {"set_id": test.name, "src_lang": corpus.source_lang, "tgt_lang": corpus.target_lang}
    write_lines(folder / "src.sgm", SgmlSet.from_lines("srcset", source, test.documents, **about).to_lines())
    write_lines(folder / "ref.sgm", SgmlSet.from_lines("refset", reference, test.documents, **about).to_lines())
    for name, output in outputs.items():
        sgml = SgmlSet.from_lines("tstset", output.lines, test.documents, system=name, **about)
        write_lines(folder / f"{name}.sgm", sgml.to_lines())
        write_lines(folder / f"{name}.{corpus.target_lang}", output.lines)


def _score(
    test: TestSet, reference: Sequence[str], outputs: dict[str, _Output], seen: Bools, seed: int
) -> dict[str, Any]:
    """Every system on all lines and, where some occur in training, on those and the others apart."""
    parts = {"all": seen | True} | ({"seen": seen, "unseen": ~seen} if 0 < seen.sum() < len(seen) else {})
    baseline = next(iter(outputs))

    def score(name: str, rows: Bools) -> dict[str, Any]:
        scores = metrics.score(
            list(compress(outputs[name].lines, rows)),
            list(compress(reference, rows)),
            lang=test.corpus.target_lang,
            against=None if name == baseline else list(compress(outputs[baseline].lines, rows)),
            seed=seed,
        )
        return {key: value for key, value in scores.to_dict().items() if key != "against"}

    return {
        "lines": len(seen),
        "seen": int(seen.sum()),
        "seconds": {name: output.seconds for name, output in outputs.items()},
        "scores": {part: {name: score(name, rows) for name in outputs} for part, rows in parts.items()},
    }
