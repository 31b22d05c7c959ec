"""Decoding one surface model with Moses2, `smt decode` and `smt translate`.

Each decoder first runs untimed, so that its files are compiled and in memory. A timed run includes its start-up.
"""

import math
from pathlib import Path
from statistics import fmean, median

from benchmark_runs import SMT, THREADS, Cost, Shell, quoted

from comparison.bench import Bench, Rows, lines_of, megabytes, row
from comparison.moses2 import binarised, search

POP_LIMITS = 100, 400, 1000
_OUR_SEARCHES = (20, 1.6), (25, 2), (35, 2), (50, 2), (70, 2), (100, 2), (140, 2), (200, 2), (300, 2.5), (500, 3)
"""Stack size and threshold. The tuned weights' magnitudes sum to 1, so the threshold is a difference of scores."""


def decode(shell: Shell, command: str) -> tuple[Cost, float]:
    """The cost of decoding the file `test`, and the mean model score."""
    shell.run(f"head -n 20 test | {command} > out")
    cost = shell.run(f"{command} -output-hypo-score -i test > out")
    return cost, fmean(float(line.split()[0]) for line in lines_of(shell.folder / "out"))


def translate(shell: Shell, model: Path, threads: int = THREADS) -> Cost:
    """`smt translate` at its defaults, on the raw test set."""
    command = f"{SMT} translate {quoted(model)} --threads {threads}"
    shell.run(f"head -n 20 ../../test.en | {command} > out")
    return shell.run(f"{command} ../../test.en -o out")


def compare(bench: Bench) -> Rows:
    shell, model = binarised(bench, "surface"), bench.model("surface")
    size = megabytes(shell.folder / "probing", shell.folder / "lm.0.bin")
    peers = {limit: decode(shell, f"moses2 -f moses2.ini {search(limit)}") for limit in POP_LIMITS}
    rows = {f"Moses2, {limit}": row(cost, mean_score=score, disk_mb=size) for limit, (cost, score) in peers.items()}
    for beam, threshold in _OUR_SEARCHES:
        flags = f"-threads {THREADS} -search-algorithm screen -s {beam} -beam-threshold {math.exp(-threshold)}"
        cost, score = decode(shell, f"{SMT} decode -f export/moses.ini {flags}")
        rows[f"smt decode, {beam}"] = row(cost, mean_score=score, threshold=threshold)
        for limit, (peer, peer_score) in peers.items():
            if score >= peer_score:
                rows.setdefault(f"as good as Moses2, {limit}", row(cost, peer, mean_score=score, beam=beam))
        if all(score >= peer_score for _, peer_score in peers.values()):
            break
    rows["Moses2's start-up"] = row(shell.run("moses2 -f moses2.ini < /dev/null"))
    rows["smt decode's start-up"] = row(shell.run(f"{SMT} decode -f export/moses.ini < /dev/null"))
    rounds = [[translate(shell, model, threads) for threads in (THREADS, 1)] for _ in range(5)]
    both, one = (sorted(costs, key=lambda cost: cost.seconds)[2] for costs in zip(*rounds, strict=True))
    rows["smt translate"] = row(both, peers[400][0], disk_mb=megabytes(model))
    rows["smt translate, one thread"] = row(one, both)
    starts = [shell.run(f"head -n 1 ../../test.en | {SMT} translate {quoted(model)} > out").seconds for _ in range(5)]
    return rows | {"smt translate, one line": {"seconds": median(starts)}}


def plot(rows: Rows, path: Path) -> None:
    from matplotlib.figure import Figure

    axes = (figure := Figure(figsize=(6.4, 3.8), layout="constrained")).subplots()
    for decoder in "Moses2", "smt decode":
        runs = {name.split(", ")[1]: run for name, run in rows.items() if name.startswith(f"{decoder}, ")}
        points = [(run["seconds"], run["mean_score"]) for run in runs.values()]
        axes.plot(*zip(*points, strict=True), marker="o", label=decoder)
        for limit, point in zip(runs, points, strict=True):
            axes.annotate(limit, point, xytext=(5, -11), textcoords="offset points", fontsize=8)
    axes.set(xlim=0, xlabel="seconds, with start-up", ylabel="mean model score")
    axes.legend(title="at each pop limit or stack size", loc="lower right")
    figure.savefig(path)
