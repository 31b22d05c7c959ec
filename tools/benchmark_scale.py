"""Train on multiples of the UN data within a memory budget, on this machine's threads or on Dask workers.

python tools/benchmark_scale.py --data DIR -o DIR [--scales 1 3 10] [--memory 2G] [--system surface] [--workers N]

With --workers, CPU seconds and peak memory are those of the leading process alone: the part that no cluster shares.
"""

import argparse
import json
import shlex
import shutil
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import ExitStack
from dataclasses import asdict
from pathlib import Path

from benchmark_commands import copies
from benchmark_runs import SMT, Shell
from comparison.bench import apart, megabytes


def write_copies(data: Path, folder: Path, scale: int) -> None:
    from smt.corpus.files import read_lines, write_lines

    for lang in "en", "ar":
        if not (folder / lang).is_file():
            write_lines(folder / lang, copies(read_lines(data / f"un/train.{lang}.gz"), scale))


def measure(folder: Path, options: str) -> dict[str, float]:
    """The disk's figure is the most that the run takes there, its model included."""
    shutil.rmtree(folder / "model", ignore_errors=True)
    before = most = shutil.disk_usage(folder).used
    with ThreadPoolExecutor(1) as pool:
        run = pool.submit(Shell(folder, folder).run, f"{SMT} train en ar -o model {options}")
        while wait([run], 0.5).not_done:
            most = max(most, shutil.disk_usage(folder).used)
    components = json.loads((folder / "model/manifest.json").read_bytes())["components"].values()
    pairs = sum(part["arrays"]["scores"]["shape"][0] for part in components if part["kind"] == "phrase-table")
    sizes = {"disk_mb": (most - before) / 2**20, "model_mb": megabytes(folder / "model"), "phrase_pairs": pairs}
    return asdict(run.result()) | sizes


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True, help="holds un/")
    parser.add_argument("-o", "--output", type=Path, required=True, help="gets the inputs, models and scale.json")
    parser.add_argument("--scales", type=int, nargs="+", default=[1, 3, 10])
    parser.add_argument("--memory", default="2G")
    parser.add_argument("--system", default="surface")
    parser.add_argument("--tune", action="store_true", help="on held-out pairs")
    parser.add_argument("--workers", type=int, default=0, help="processes of a cluster on this machine")
    arguments = parser.parse_args()
    options = ["--memory", arguments.memory, "--system", arguments.system, *["--no-tune"] * (not arguments.tune)]
    results = {}
    with ExitStack() as stack:
        if arguments.workers:
            from distributed import LocalCluster

            cluster = LocalCluster(n_workers=arguments.workers, threads_per_worker=1, dashboard_address=None)
            options += ["--cluster", stack.enter_context(cluster).scheduler_address]
        for scale in arguments.scales:
            folder = arguments.output.resolve() / f"{scale}x"
            apart(write_copies, arguments.data, folder, scale)
            results[folder.name] = row = measure(folder, shlex.join(options))
            print(folder.name, *(f"{name} {value:,.1f}" for name, value in row.items()), sep="  ", flush=True)
    (arguments.output / "scale.json").write_text(json.dumps(results, indent=1) + "\n")


if __name__ == "__main__":
    main()
