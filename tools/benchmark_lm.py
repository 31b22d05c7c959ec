"""Time estimating, querying, writing and reading a language model, and KenLM's programs beside it.

python tools/benchmark_lm.py TEXT [--order N] [--threads N] [--peers FOLDER]
"""

import argparse
import resource
import subprocess
import tempfile
import time
from pathlib import Path

from benchmark_phrases import timed

from smt.corpus.files import read_lines
from smt.corpus.text import Text
from smt.corpus.vocabulary import Vocabulary
from smt.lm import LanguageModel, estimate, read_arpa, write_arpa


def time_kenlm(peers: Path, text: Path, order: int, arpa: Path) -> None:
    options = ["-o", str(order), "-S", "1G", "--discount_fallback", "--text", str(text), "--arpa", str(arpa)]
    start = time.perf_counter()
    subprocess.run([peers / "lmplz", *options], check=True, capture_output=True)
    subprocess.run([peers / "build_binary", arpa, arpa.with_suffix(".bin")], check=True, capture_output=True)
    wall, usage = time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN)
    size = arpa.with_suffix(".bin").stat().st_size / 1e6
    print(f"{'lmplz and build_binary':24}{wall:7.2f} s{usage.ru_utime + usage.ru_stime:7.2f} CPU s, {size:.0f} MB file")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("text", type=Path, help="tokenised")
    parser.add_argument("--order", type=int, default=5)
    parser.add_argument("--threads", type=int)
    parser.add_argument("--peers", type=Path, help="a folder with lmplz and build_binary")
    args = parser.parse_args()
    with timed("read the text"):
        text = Text.from_tokenized(read_lines(args.text))
    with timed("estimate and index"):
        model = estimate(text, args.order, threads=args.threads)
    stored = model.pack()
    start = time.perf_counter()
    LanguageModel.unpack(stored)
    opening = 1000 * (time.perf_counter() - start)
    print(f"{sum(array.nbytes for array in stored.arrays.values()) / 1e6:.0f} MB, opened in {opening:.2f} ms")
    with timed("score the text"):
        model.score(text)
    with tempfile.TemporaryDirectory() as folder:
        arpa = Path(folder, "lm.arpa")
        with timed("write ARPA"):
            write_arpa(arpa, model, text.vocabulary)
        with timed("read ARPA"):
            read_arpa(arpa, Vocabulary())
        if args.peers:
            time_kenlm(args.peers, args.text, args.order, arpa)


if __name__ == "__main__":
    main()
