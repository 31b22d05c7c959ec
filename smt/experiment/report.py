"""An experiment's results as tables."""

from collections.abc import Iterator, Mapping
from typing import Any

from smt.metrics.results import columns, figure, p_value

_HEADINGS = ["system", "lines", "BLEU", "NIST", "chrF", "TER", "ΔBLEU", "p", "ΔNIST", "p"]
_NOTE = "Δ is the gain over {0}; p is the share of paired bootstrap samples in which the system does not beat {0}."


def _tables(results: Mapping[str, Any]) -> Iterator[tuple[str, list[list[str]]]]:
    """The title and the rows of each test set's table."""
    for title, test in results["tests"].items():
        rows = [_HEADINGS]
        for part, systems in test["scores"].items():
            baseline = next(iter(systems.values()))
            for name, scores in systems.items():
                row = [name if part == "all" else f"{name}, {part} in training", f"{scores['segments']:,}"]
                row += [figure(metric, scores[metric]) for metric in ("bleu", "nist", "chrf", "ter")]
                for metric in ("bleu", "nist"):
                    if scores is baseline:
                        row += ["", ""]
                    else:
                        row += [
                            figure(metric, scores[metric] - baseline[metric], "+"),
                            p_value(scores["p_values"][metric]),
                        ]
                rows.append(row)
        yield title, rows


def _footer(results: Mapping[str, Any]) -> list[str]:
    baseline, *others = results["systems"]
    scores = next(iter(results["tests"].values()))["scores"]["all"][baseline]
    return [_NOTE.format(baseline), scores["signature"]] if others else [scores["signature"]]


def summary(results: Mapping[str, Any]) -> list[str]:
    """The lines that `smt run` prints."""
    tables = [line.rstrip() for title, rows in _tables(results) for line in (title, *columns(rows), "")]
    return tables + _footer(results)
