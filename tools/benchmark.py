"""Time training and decoding beside fast_align, KenLM, Moses and Moses2, on two threads.

python tools/benchmark.py --peers DIR --data DIR -o DIR [--model DIR] [--stage training|decoding] [--limit N]
"""

import argparse
import json
import os
import platform
from dataclasses import asdict
from itertools import islice
from pathlib import Path
from typing import Any

from benchmark_decoding import POP_LIMIT, compare_decoders
from benchmark_runs import THREADS, Cost, Shell
from benchmark_training import train_ours, train_peers
from xopen import xopen

Row = dict[str, float]

_PROGRAMS = {
    "training": "fast_align atools lmplz build_binary extract score consolidate lexical-reordering-score "
    "CreateProbingPT",
    "decoding": "build_binary CreateProbingPT moses2",
}


def parse_arguments() -> argparse.Namespace:
    def absolute(path: str) -> Path:
        return Path(path).resolve()

    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--peers", type=absolute, required=True, help="holds the peers' programs, or they are in its bin"
    )
    parser.add_argument("--data", type=absolute, required=True, help="holds train.en, train.ar and test.en, or .gz")
    parser.add_argument("-o", "--output", type=absolute, required=True, help="keeps the tables and benchmark.json")
    parser.add_argument("--model", type=absolute, help="a surface model to decode with; default: an untuned one")
    parser.add_argument("--stage", choices=list(_PROGRAMS), help="default: both")
    parser.add_argument("--limit", type=int, help="use only the first N training pairs and N / 10 test lines")
    arguments = parser.parse_args()
    arguments.stages = [arguments.stage] if arguments.stage else list(_PROGRAMS)
    for program in (program for stage in arguments.stages for program in _PROGRAMS[stage].split()):
        if not any(os.access(folder / program, os.X_OK) for folder in (arguments.peers, arguments.peers / "bin")):
            parser.error(f"{arguments.peers} lacks the program {program}")
    for name in ("train.en", "train.ar", "test.en"):
        if not any((arguments.data / f"{name}{suffix}").is_file() for suffix in ("", ".gz")):
            parser.error(f"{arguments.data} lacks {name}")
    if arguments.data == arguments.output:
        parser.error("the output folder gets copies of the data, so it must be another")
    return arguments


def copy_text(data: Path, output: Path, name: str, limit: int | None) -> int:
    """Gives the number of lines."""
    path = data / name if (data / name).is_file() else data / f"{name}.gz"
    with xopen(path, "rb") as text, (output / name).open("wb") as copy:
        return sum(bool(copy.write(line)) for line in islice(text, limit))


def training(output: Path, peers: Path) -> dict[str, Row]:
    steps = train_peers(Shell(output / "peers", peers))
    costs = {"peers": Cost.total(steps.values())} | {f"  {name}": cost for name, cost in steps.items()}
    costs["smt train"] = train_ours(Shell(output / "ours", peers))
    speeds = {name: {"speed_up": costs["peers"].seconds / costs[name].seconds} for name in ("peers", "smt train")}
    return {name: asdict(cost) | speeds.get(name, {}) for name, cost in costs.items()}


def decoding(output: Path, peers: Path, model: Path | None, is_trained: bool) -> dict[str, Row]:
    if not model and not is_trained:
        train_ours(Shell(output / "ours", peers))
    results = compare_decoders(Shell(output / "decoding", peers), model or output / "ours" / "model")
    return {
        name: asdict(cost) | {"speed_up": results["Moses2"][0].seconds / cost.seconds, "mean_score": score}
        for name, (cost, score) in results.items()
    }


def print_table(title: str, rows: dict[str, Row]) -> None:
    digits = {"seconds": 1, "cpu_seconds": 1, "peak_mb": 0, "speed_up": 2, "mean_score": 4}
    columns = [column for column in digits if any(column in row for row in rows.values())]
    print(f"\n{title:30}" + "".join(f"{column:>13}" for column in columns))
    for name, row in rows.items():
        print(f"{name:30}" + "".join(f"{row[c]:13.{digits[c]}f}" for c in columns if c in row), flush=True)


def main() -> None:
    arguments = parse_arguments()
    data, output, limit = arguments.data, arguments.output, arguments.limit
    output.mkdir(parents=True, exist_ok=True)
    pairs = max(copy_text(data, output, name, limit) for name in ("train.en", "train.ar"))
    lines = copy_text(data, output, "test.en", limit and max(limit // 10, 1))
    report = output / "benchmark.json"
    results: dict[str, Any] = json.loads(report.read_text()) if report.is_file() else {}
    for stage in arguments.stages:
        facts = {"threads": THREADS, "machine": platform.machine(), "load_before": os.getloadavg()[0]}
        if stage == "training":
            rows = training(output, arguments.peers)
            facts["pairs"] = pairs
            print_table(f"Training on {pairs:,} pairs", rows)
        else:
            rows = decoding(output, arguments.peers, arguments.model, "training" in arguments.stages)
            facts |= {"lines": lines, "pop_limit": POP_LIMIT, "model": str(arguments.model or "untuned")}
            print_table(f"Decoding {lines:,} lines", rows)
        results[stage] = facts | {"runs": {name.strip(): row for name, row in rows.items()}}
        report.write_text(json.dumps(results, indent=1) + "\n")


if __name__ == "__main__":
    main()
