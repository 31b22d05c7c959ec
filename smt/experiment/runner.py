"""Runs an experiment: trains each system, translates each test set, and scores. Whatever is stored is not redone."""

import glob
import json
import time
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import compress
from pathlib import Path
from typing import Any

from smt import metrics
from smt.arrays import Bools
from smt.corpus.files import StrPath, write_lines
from smt.corpus.store import MANIFEST, load_folder, require_replaceable
from smt.experiment.config import SystemConfig
from smt.experiment.config_files import blamed_on
from smt.experiment.experiments import Experiment, TestSet
from smt.experiment.extensions import Extension
from smt.experiment.model import KIND, load
from smt.experiment.outputs import Output
from smt.experiment.preparation import contents
from smt.experiment.reader import Reader
from smt.experiment.report_page import report_page
from smt.experiment.side_by_side import Comparison
from smt.experiment.step_values import fingerprint
from smt.experiment.steps import open_steps, remove_unfinished
from smt.experiment.trainer import Trainer
from smt.metrics import SgmlSet
from smt.work import IN_MEMORY, Progress, Workspace, silent


def run_experiment(
    experiment: Experiment,
    output: StrPath,
    *,
    extensions: Sequence[Extension] = (),
    seed: int = 0,
    threads: int | None = None,
    workspace: Workspace = IN_MEMORY,
    progress: Progress = silent,
    report: Callable[[str], None] = lambda message: None,
) -> dict[str, Any]:
    """Write the models, translations, SGML, report.html and results.json under `output`, and return the results."""
    folder = Path(output)
    trainer = Trainer(experiment.train, extensions, seed, threads, progress, report, workspace)
    for name, config in experiment.systems.items():
        with blamed_on(f"system {name}"):
            trainer.check(config)
        require_replaceable(folder / "models" / name, KIND)
    with open_steps(folder / "steps", report) as trainer.steps:
        remove_unfinished(folder / "models")
        results = _Run(experiment, folder, trainer, progress).results()
    if reused := sum(entry["reused"] for entry in trainer.steps.log):
        report(f"Reused {reused} of {len(trainer.steps.log)} steps.")
    return results


@dataclass(frozen=True)
class _Run:
    experiment: Experiment
    folder: Path
    trainer: Trainer
    progress: Progress

    def results(self) -> dict[str, Any]:
        experiment, trainer = self.experiment, self.trainer
        baseline = next(iter(experiment.systems.values()))
        comparisons = {
            test.name: Comparison(
                Reader(test.corpus.source_lang, baseline.source.given).plain(test.corpus.source),
                Reader(test.corpus.target_lang, baseline.target.given).plain(test.corpus.target),
            )
            for test in experiment.tests
        }
        systems = {name: self._system(name, config, comparisons) for name, config in experiment.systems.items()}
        tests: dict[str, Any] = {}
        for test in experiment.tests:
            self.progress("Scoring", len(tests), len(experiment.tests))
            _write_texts(self.folder / "tests" / test.name if tests else self.folder, test, comparisons[test.name])
            tests[test.name] = self._scores(comparisons[test.name], trainer.seen(test.corpus.source, baseline))

        results = {"experiment": experiment.name, "systems": systems, "tests": tests}
        _write(self.folder / "results.json", [json.dumps(results, ensure_ascii=False, indent=1)])
        _write(self.folder / "report.html", [report_page(results, comparisons, experiment.train.languages)])
        return results

    def _system(self, name: str, config: SystemConfig, comparisons: Mapping[str, Comparison]) -> dict[str, Any]:
        """Train a system and add its outputs to the `comparisons`. Gives its facts."""
        trainer, dev, folder = self.trainer, self.experiment.dev, self.folder / "models" / name
        trainer.progress = lambda step, done, total: self.progress(f"{name}: {step}", done, total)
        started, first = time.perf_counter(), len(trainer.steps.log)
        key = fingerprint([trainer.inputs(config), dev and list(map(contents, dev.sides))])

        def train() -> tuple[str, dict[str, Any]]:
            model = trainer.train(config, dev)
            model.save(folder)
            return _model_key(folder), model.training | {"weights": model.weights}

        _, facts = trainer.steps.once("assembling", (key, name), train, lambda made: made[0] == _model_key(folder))
        seconds, model = time.perf_counter() - started, cache(lambda: load(folder, trainer.extensions))

        def translate(test: TestSet) -> Output:
            text, plain = test.corpus.source, comparisons[test.name].source
            return trainer.steps.once(
                "translating",
                (key, contents(text), list(plain)),
                lambda: Output.of(model(), text, plain, trainer.threads, trainer.workspace, trainer.progress),
            )

        for test in self.experiment.tests:
            comparisons[test.name].outputs[name] = translate(test)
        return facts | {"seconds": seconds, "steps": trainer.steps.log[first:]}

    def _scores(self, comparison: Comparison, seen: Bools) -> dict[str, Any]:
        """Every system on all lines and, where some occur in training, on those and the others apart."""
        parts = {"all": seen | True} | ({"seen": seen, "unseen": ~seen} if 0 < seen.sum() < len(seen) else {})
        outputs, baseline = comparison.outputs, next(iter(comparison.outputs))

        def score(name: str, rows: Bools) -> dict[str, Any]:
            return self.trainer.steps.of("scoring", _score)(
                list(compress(outputs[name].lines, rows)),
                list(compress(comparison.reference, rows)),
                None if name == baseline else list(compress(outputs[baseline].lines, rows)),
                self.experiment.train.target_lang,
                self.trainer.seed,
            )

        return {
            "lines": len(seen),
            "seen": int(seen.sum()),
            "seconds": {name: output.seconds for name, output in outputs.items()},
            "unknown": {name: dict(comparison.unknown(name).most_common()) for name in outputs},
            "scores": {part: {name: score(name, rows) for name in outputs} for part, rows in parts.items()},
        }


def _model_key(folder: Path) -> str:
    """It changes when the stored model does, as by `smt tune`. A model that is missing or damaged is an SmtError."""
    load_folder(folder, KIND)
    return fingerprint((folder / MANIFEST).read_text("utf-8"))


def _score(lines: list[str], reference: list[str], baseline: list[str] | None, lang: str, seed: int) -> dict[str, Any]:
    scores = metrics.score(lines, reference, lang=lang, against=baseline, seed=seed)
    return {key: value for key, value in scores.to_dict().items() if key != "against"}


def _write(path: Path, lines: Iterable[str]) -> None:
    remove_unfinished(path.parent, glob.escape(path.name))
    write_lines(path, lines)


def _write_texts(folder: Path, test: TestSet, comparison: Comparison) -> None:
    corpus, documents = test.corpus, test.documents
    about = {"set_id": test.name, "src_lang": corpus.source_lang, "tgt_lang": corpus.target_lang}
    _write(folder / "src.sgm", SgmlSet.from_lines("srcset", comparison.source, documents, **about).to_lines())
    _write(folder / "ref.sgm", SgmlSet.from_lines("refset", comparison.reference, documents, **about).to_lines())
    for name, output in comparison.outputs.items():
        sgml = SgmlSet.from_lines("tstset", output.lines, documents, system=name, **about)
        _write(folder / f"{name}.sgm", sgml.to_lines())
        _write(folder / f"{name}.{corpus.target_lang}", output.lines)
