"""Time training, tuning and decoding beside fast_align, KenLM, Moses and Moses2, on two threads.

python tools/benchmark.py --peers DIR --data DIR -o DIR [--stage NAME ...] [--limit N]
"""

import argparse
import json
import os
import platform
from collections.abc import Callable
from itertools import islice
from pathlib import Path
from typing import Any

from benchmark_runs import THREADS
from comparison import decoding, factored, training, tuning
from comparison.bench import Bench, Rows
from xopen import xopen

_MOSES2 = "build_binary CreateProbingPT moses2"
_STAGES: dict[str, tuple[Callable[[Bench], Rows], str]] = {
    "training": (
        training.compare,
        "fast_align atools lmplz build_binary extract score consolidate lexical-reordering-score CreateProbingPT",
    ),
    "decoding": (decoding.compare, _MOSES2),
    "tuning": (tuning.compare, f"{_MOSES2} mert-moses.pl mert extractor pro"),
    "best": (factored.compare_best, f"{_MOSES2} lmplz extract-singletons.perl generateSequences"),
    "generation": (factored.compare_generation, "moses"),
}
_FILES = [f"{name}.{lang}" for name in ("train", "dev", "test") for lang in ("en", "ar")]
_DIGITS = {"seconds": 2, "cpu_seconds": 1, "peak_mb": 0, "disk_mb": 0, "speed_up": 2, "mean_score": 4, "bleu": 2}


def parse_arguments() -> argparse.Namespace:
    def absolute(path: str) -> Path:
        return Path(path).resolve()

    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--peers", type=absolute, required=True, help="holds the peers' programs, or its bin does")
    parser.add_argument("--data", type=absolute, required=True, help="holds train, dev and test, .en and .ar, or .gz")
    parser.add_argument("-o", "--output", type=absolute, required=True, help="gets benchmark.json and decoding.svg")
    parser.add_argument("--stage", nargs="+", choices=list(_STAGES), default=list(_STAGES))
    parser.add_argument("--limit", type=int, help="use only the first N training pairs, and N / 10 dev and test lines")
    arguments = parser.parse_args()
    for program in (program for stage in arguments.stage for program in _STAGES[stage][1].split()):
        if not any(os.access(folder / program, os.X_OK) for folder in (arguments.peers, arguments.peers / "bin")):
            parser.error(f"{arguments.peers} lacks the program {program}")
    for name in _FILES:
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


def print_table(title: str, rows: Rows) -> None:
    columns = [column for column in _DIGITS if any(column in row for row in rows.values())]
    print(f"\n{title:34}" + "".join(f"{column:>12}" for column in columns))
    for name, row in rows.items():
        cells = (f"{row[column]:12.{_DIGITS[column]}f}" if column in row else " " * 12 for column in columns)
        print(f"{name:34}{''.join(cells)}", flush=True)


def main() -> None:
    arguments = parse_arguments()
    output, limit = arguments.output, arguments.limit
    output.mkdir(parents=True, exist_ok=True)
    limits = {name: limit if name.startswith("train") else limit and max(limit // 10, 1) for name in _FILES}
    lines = {name: copy_text(arguments.data, output, name, limits[name]) for name in _FILES}
    report = output / "benchmark.json"
    results: dict[str, Any] = json.loads(report.read_text()) if report.is_file() else {}
    for stage in arguments.stage:
        rows = _STAGES[stage][0](Bench(output, arguments.peers))
        print_table(stage, rows)
        results[stage] = {"threads": THREADS, "machine": platform.machine(), "lines": lines, "runs": rows}
        report.write_text(json.dumps(results, indent=1) + "\n")
    if "decoding" in arguments.stage:
        decoding.plot(results["decoding"]["runs"], output / "decoding.svg")


if __name__ == "__main__":
    main()
