"""Word alignment beside fast_align: error rates on the gold sets, and time on the UN corpus with two threads.

python tools/benchmark_alignment.py --peers DIR --data DIR [--only accuracy|speed] [--limit N]
"""

import argparse
import os
import shutil
import tempfile
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from benchmark_runs import SMT, THREADS, Cost, Shell

GOLD_SETS = {"hansards": "fr", "msa": "ar"}
PEER_HEURISTICS = "intersect", "union", "grow-diag", "grow-diag-final", "grow-diag-final-and"
VARIANTS = [
    "",
    "--symmetrize grow-diag-final-and",
    "--symmetrize intersect",
    "--no-stems",
    "--no-smoothing",
    "--no-agreement",
    "--model ibm1:2,hmm:3",
    *(f"--model {model}" for model in ("ibm1", "ibm2", "diagonal", "ibm3", "ibm4")),
    "--model ibm1:5,hmm:5,ibm3:3,ibm4:3 --no-agreement --no-stems --no-smoothing --symmetrize grow-diag-final-and",
]
FAST_ALIGN = "fast_align -i pairs -dov > forward", "fast_align -i pairs -dov -r > reverse"


def write_pairs(source: Path, target: Path, output: Path, is_raw: bool, limit: int | None) -> None:
    """fast_align's input. Raw text is tokenised and cleaned as `smt train` does it."""
    from itertools import compress

    from smt.corpus.cleaning import CleanSettings, clean
    from smt.corpus.files import read_parallel, write_lines
    from smt.experiment.lines import Lines
    from smt.experiment.reader import Reader

    sides = [lines[:limit] for lines in read_parallel(source, target)]
    if is_raw:
        texts = [Reader(lang).words(Lines.of(s, "")).surface for lang, s in zip(("en", "ar"), sides, strict=True)]
        kept = clean(texts[0].lengths, texts[1].lengths, CleanSettings()).kept
        sides = [list(compress(map(" ".join, text.sentences()), kept)) for text in texts]
    write_lines(output, map(" ||| ".join, zip(*sides, strict=True)))


def error_rates(pairs: Path, gold_file: Path, links_file: Path) -> str:
    """AER on all the gold lines, on lines 1, 3, 5 and so on, and on the others."""
    import numpy as np

    from smt.align import Gold, evaluate
    from smt.align.formats import read_gold, read_links, read_pairs

    gold, links = read_gold(gold_file, *read_pairs(pairs, None)), read_links(links_file)
    lines = np.arange(len(gold.sure))
    parts = lines, lines[::2], lines[1::2]
    rates = (evaluate(links.select(rows), Gold(gold.sure.select(rows), gold.possible.select(rows))) for rows in parts)
    return "".join(f"{rate.aer:8.2f}" for rate in rates)


def apart(function: Callable[..., object], *arguments: object) -> object:
    """Call in another process, since a measured command's peak memory starts from this one's."""
    with ProcessPoolExecutor(1) as pool:
        return pool.submit(function, *arguments).result()


def accuracy(shell: Shell, folder: Path, limit: int | None) -> None:
    pairs = shell.folder / "pairs"
    for name, language in GOLD_SETS.items():
        apart(write_pairs, folder / f"{name}.en.gz", folder / f"{name}.{language}.gz", pairs, False, limit)
        shell.run(*FAST_ALIGN)
        commands = {f"fast_align, {h}": f"atools -i forward -j reverse -c {h}" for h in PEER_HEURISTICS}
        commands |= {f"smt align {options}": f"{SMT} align pairs --threads {THREADS} {options}" for options in VARIANTS}
        print(f"\nAER on {name}\n     all     odd    even")
        for label, command in commands.items():
            shell.run(f"{command} > links")
            print(apart(error_rates, pairs, folder / f"{name}.gold", shell.folder / "links"), "", label, flush=True)


def speed(shell: Shell, folder: Path, limit: int | None) -> None:
    """fast_align's two directions run at the same time, one on each core."""
    apart(write_pairs, folder / "train.en.gz", folder / "train.ar.gz", shell.folder / "pairs", True, limit)
    peer = Cost.total(
        [shell.run(*FAST_ALIGN), shell.run("atools -i forward -j reverse -c grow-diag-final-and > links")]
    )
    ours = shell.run(f"{SMT} align pairs --threads {THREADS} > links")
    print(f"\n{'Both directions, symmetrised':30}{'seconds':>10}{'CPU s':>10}{'peak MB':>10}{'speed-up':>10}")
    for label, cost in ("fast_align and atools", peer), ("smt align", ours):
        speed_up = peer.seconds / cost.seconds
        print(f"{label:30}{cost.seconds:10.1f}{cost.cpu_seconds:10.1f}{cost.peak_mb:10.0f}{speed_up:10.1f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--peers", type=Path, required=True, help="holds fast_align and atools, or they are in its bin")
    parser.add_argument("--data", type=Path, required=True, help="holds alignment/ and un/")
    parser.add_argument("--only", choices=["accuracy", "speed"])
    parser.add_argument("--limit", type=int, help="use only the first N pairs of each corpus")
    arguments = parser.parse_args()
    peers = arguments.peers.resolve()
    for program in "fast_align", "atools":
        if not any(os.access(folder / program, os.X_OK) for folder in (peers, peers / "bin")):
            parser.error(f"{peers} lacks the program {program}")
    parts = [part for part in [(accuracy, "alignment"), (speed, "un")] if arguments.only in (None, part[0].__name__)]
    for _, name in parts:
        if not (arguments.data / name).is_dir():
            parser.error(f"{arguments.data} lacks the folder {name}")
    # The folder is kept after a failure, for the log that the message names.
    shell = Shell(Path(tempfile.mkdtemp()), peers)
    for measure, name in parts:
        measure(shell, arguments.data / name, arguments.limit)
    shutil.rmtree(shell.folder)


if __name__ == "__main__":
    main()
