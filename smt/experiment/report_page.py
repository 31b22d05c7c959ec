"""report.html: an experiment's results on one page that needs no network."""

import json
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from smt.experiment.page import render
from smt.experiment.side_by_side import Comparison
from smt.metrics.results import figure, p_value


def report_page(results: Mapping[str, Any], comparisons: Mapping[str, Comparison], languages: Sequence[str]) -> str:
    systems = results["systems"]
    data = {
        "systems": list(systems),
        "tests": [{"name": name, "sentences": list(test.sentences())} for name, test in comparisons.items()],
    }
    return render(
        Path(__file__).with_name("report.html"),
        languages,
        results=results,
        data=data,
        stages=_stages(systems),
        changes=_changed_settings(systems),
        figure=figure,
        p_value=p_value,
    )


def _stages(systems: Mapping[str, Any]) -> dict[str, dict[str, Counter[bool]]]:
    """Seconds by stage, by system, and by whether the step was reused."""
    stages: dict[str, dict[str, Counter[bool]]] = {}
    for name, system in systems.items():
        for step in system["steps"]:
            stages.setdefault(step["stage"], {}).setdefault(name, Counter())[step["reused"]] += step["seconds"]
    last = [stage for stage in ("tuning", "assembling", "translating") if stage in stages]
    return {stage: stages[stage] for stage in [*(stage for stage in stages if stage not in last), *last]}


def _changed_settings(systems: Mapping[str, Any]) -> dict[str, list[str]]:
    """Each system's value of the settings on which the systems do not all agree."""
    flat = [dict(_flattened(system["settings"])) for system in systems.values()]
    rows = {name: [own.get(name, "") for own in flat] for settings in flat for name in settings}
    return {name: rows[name] for name in sorted(rows) if len(set(rows[name])) > 1}


def _flattened(settings: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, str]]:
    for name, value in settings.items():
        if isinstance(value, Mapping):
            yield from _flattened(value, f"{prefix}{name}.")
        else:
            yield f"{prefix}{name}", json.dumps(value, ensure_ascii=False)
