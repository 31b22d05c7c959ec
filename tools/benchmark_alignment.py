"""Word alignment's error rates on the gold sets, beside fast_align's. benchmark.py compares their time.

python tools/benchmark_alignment.py --peers DIR --data DIR [--limit N]
"""

import argparse
import os
import shutil
import tempfile
from pathlib import Path

from benchmark_runs import SMT, THREADS, Shell
from comparison.bench import apart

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


def write_pairs(source: Path, target: Path, output: Path, limit: int | None) -> None:
    from smt.corpus.files import read_lines, require_same_length, write_lines

    first, second = read_lines(source), read_lines(target)
    require_same_length({str(source): first, str(target): second})
    write_lines(output, map(" ||| ".join, zip(first[:limit], second[:limit], strict=True)))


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


def accuracy(shell: Shell, folder: Path, limit: int | None) -> None:
    pairs = shell.folder / "pairs"
    for name, language in GOLD_SETS.items():
        apart(write_pairs, folder / f"{name}.en.gz", folder / f"{name}.{language}.gz", pairs, limit)
        shell.run(*FAST_ALIGN)
        commands = {f"fast_align, {h}": f"atools -i forward -j reverse -c {h}" for h in PEER_HEURISTICS}
        commands |= {f"smt align {options}": f"{SMT} align pairs --threads {THREADS} {options}" for options in VARIANTS}
        print(f"\nAER on {name}\n     all     odd    even")
        for label, command in commands.items():
            shell.run(f"{command} > links")
            print(apart(error_rates, pairs, folder / f"{name}.gold", shell.folder / "links"), "", label, flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--peers", type=Path, required=True, help="holds fast_align and atools, or they are in its bin")
    parser.add_argument("--data", type=Path, required=True, help="holds alignment/")
    parser.add_argument("--limit", type=int, help="use only the first N pairs of each corpus")
    arguments = parser.parse_args()
    peers = arguments.peers.resolve()
    for program in "fast_align", "atools":
        if not any(os.access(folder / program, os.X_OK) for folder in (peers, peers / "bin")):
            parser.error(f"{peers} lacks the program {program}")
    if not (arguments.data / "alignment").is_dir():
        parser.error(f"{arguments.data} lacks the folder alignment")
    # The folder is kept after a failure, for the log that the message names.
    shell = Shell(Path(tempfile.mkdtemp()), peers)
    accuracy(shell, arguments.data / "alignment", arguments.limit)
    shutil.rmtree(shell.folder)


if __name__ == "__main__":
    main()
