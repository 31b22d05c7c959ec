"""Compare `smt lexicon` with VecMap on the same vectors, and measure retrieval at scale. docs/lexicon.md has results.

    python tools/benchmark_lexicon.py vecmap SRC TGT WORK --vecmap DIR --method M --seed-pairs TSV --test TSV
    python tools/benchmark_lexicon.py memory WORK

DIR is a checkout of github.com/artetxem/vecmap. Everything runs on one thread. VecMap's result is kept in WORK.
"""

import argparse
import json
import re
import shlex
import sys
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np
from benchmark_runs import SMT, Cost, Shell, quoted

from smt.corpus.files import write_lines
from smt.experiment.lexicon_files import read_dictionary
from smt.experiment.lexicon_grid import few_pairs
from smt.lexicon import Embeddings, read_embeddings, save_embeddings

VECMAP_FLAGS = {
    "supervised": "--supervised seed.tsv",
    "semi-supervised": "--semi_supervised seed.tsv",
    "unsupervised": "--unsupervised",
}


def write_inputs(args: argparse.Namespace, folder: Path) -> int:
    """The vectors as text, and the pairs that both tools can use. Returns the number of test words."""
    sides = []
    for name, path in ("source", args.source), ("target", args.target):
        whole = read_embeddings(path)
        sides.append(side := Embeddings.of(whole.words[: args.words], whole.vectors[: args.words]))
        rows = (
            " ".join([word, *map("{:.5g}".format, row.tolist())])
            for word, row in zip(side.words, side.vectors, strict=True)
        )
        write_lines(folder / f"{name}.vec", [f"{len(side)} {side.vectors.shape[1]}", *rows])
    source, target = sides
    seed, test = (
        [pair for pair in read_dictionary(path) if pair[0] in source.vocabulary and pair[1] in target.vocabulary]
        for path in (args.seed_pairs, args.test)
    )
    if args.method != "supervised":
        seed = few_pairs(seed, source, target, 25, 0)
    taken = {word for word, _ in seed}
    test = [pair for pair in test if pair[0] not in taken]
    write_lines(folder / "seed.tsv", map("\t".join, seed))
    write_lines(folder / "test.tsv", map("\t".join, test))
    return len({word for word, _ in test})


def described(accuracy: float, mapping: Cost, scoring: Cost) -> str:
    return f"acc@1 {accuracy:.2f}, map {mapping.cpu_seconds:.1f} CPU s, eval {scoring.cpu_seconds:.1f} CPU s"


def compare(args: argparse.Namespace) -> None:
    folder = args.work.resolve() / f"{args.source.name}-{args.target.name}-{args.method}-{args.words or 'all'}"
    print(f"{args.method}: {write_inputs(args, folder)} test words")
    shell, kept = Shell(folder, folder), folder / "vecmap.txt"
    if not kept.is_file():
        tool = f"{shlex.quote(sys.executable)} {quoted(args.vecmap.resolve())}"
        mapping = shell.run(
            f"{tool}/map_embeddings.py -v {VECMAP_FLAGS[args.method]} source.vec target.vec s.out t.out"
        )
        scoring = shell.run(f"{tool}/eval_translation.py s.out t.out -d test.tsv --retrieval csls > vecmap.out")
        accuracy = re.findall(r"[\d.]+", (folder / "vecmap.out").read_text())[-1]
        write_lines(kept, [described(float(accuracy), mapping, scoring)])
    print("VecMap:", kept.read_text().strip())
    seed = "" if args.method == "unsupervised" else "--dictionary seed.tsv"
    mapping = shell.run(f"{SMT} lexicon map source.vec target.vec --method {args.method} {seed} --threads 1 -o map")
    scoring = shell.run(f"{SMT} lexicon eval map test.tsv --json --threads 1 > smt.json")
    print("smt:   ", described(json.loads((folder / "smt.json").read_text())["acc@1"], mapping, scoring))


def write_planted(folder: Path, count: int) -> None:
    random = np.random.default_rng(0)
    vectors = random.standard_normal((count, 300), np.float32)
    rotation = np.linalg.qr(random.standard_normal((300, 300), np.float32))[0]
    save_embeddings(folder / "source", Embeddings.of([f"s{i}" for i in range(count)], vectors))
    save_embeddings(folder / "target", Embeddings.of([f"t{i}" for i in range(count)], vectors @ rotation))
    write_lines(folder / "seed.tsv", (f"s{i}\tt{i}" for i in range(min(count, 5000))))
    write_lines(folder / "words", (f"s{i}" for i in range(count)))


def memory(args: argparse.Namespace) -> None:
    shell = Shell(args.work.resolve(), args.work)
    with ProcessPoolExecutor(1) as pool:  # so that this process stays small
        pool.submit(write_planted, shell.folder, args.words).result()
    for command in "map source target --dictionary seed.tsv -o map", "induce map words -o found":
        cost = shell.run(f"{SMT} lexicon {command} --threads 1")
        print(f"{command.split()[0]}: {cost.cpu_seconds:.0f} CPU s, {cost.peak_mb:.0f} MB")
    lines = (shell.folder / "found").read_text().splitlines()
    print(f"{sum(line.split()[1] == f't{i}' for i, line in enumerate(lines)):,} of {args.words:,} words are right")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    commands = parser.add_subparsers(required=True)
    peer = commands.add_parser("vecmap")
    for name in "source", "target", "work":
        peer.add_argument(name, type=Path)
    for name in "--vecmap", "--seed-pairs", "--test":
        peer.add_argument(name, type=Path, required=True)
    peer.add_argument("--method", choices=VECMAP_FLAGS, required=True)
    peer.add_argument("--words", type=int, help="keep this many words of each side")
    peer.set_defaults(run=compare)
    scale = commands.add_parser("memory")
    scale.add_argument("work", type=Path)
    scale.add_argument("--words", type=int, default=200_000)
    scale.set_defaults(run=memory)
    args = parser.parse_args()
    args.run(args)


if __name__ == "__main__":
    main()
