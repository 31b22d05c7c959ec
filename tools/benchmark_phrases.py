"""Time phrase extraction, and writing and reading its text tables.

python tools/benchmark_phrases.py SRC TGT ALIGNMENT [--threads N] [--reordering MODEL] [--text]
"""

import argparse
import resource
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from smt.align.formats import read_links, read_pairs
from smt.moses import tables
from smt.phrases import PhraseSettings, ReorderingModel, extract_phrases


@contextmanager
def timed(step: str) -> Iterator[None]:
    wall, cpu = time.perf_counter(), time.process_time()
    yield
    wall, cpu = time.perf_counter() - wall, time.process_time() - cpu
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024
    print(f"{step:24}{wall:7.2f} s{cpu:7.2f} CPU s{peak:7} MB peak so far")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("source", "target", "alignment"):
        parser.add_argument(name)
    parser.add_argument("--threads", type=int)
    parser.add_argument("--reordering", type=ReorderingModel.parse, default=ReorderingModel())
    parser.add_argument("--text", action="store_true", help="also write and read the text tables")
    args = parser.parse_args()
    model, threads = args.reordering, args.threads
    with timed("read the corpus"):
        source, target = read_pairs(args.source, args.target)
        links = read_links(args.alignment)
    with timed("extract and score"):
        settings = PhraseSettings(smoothing="good-turing")
        table = extract_phrases([source], [target], links, settings, model, threads=threads)
    print(f"{len(table):,} entries in {sum(array.nbytes for array in table.pack().arrays.values()) >> 20} MB")
    if not args.text:
        return
    words = [source.vocabulary], [target.vocabulary]
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "table.gz")
        with timed("write phrase table"):
            tables.write_phrase_table(path, table, *words, threads=threads)
        with timed("read phrase table"):
            tables.read_phrase_table(path, *words, 4, threads=threads)
        with timed("write reordering table"):
            tables.write_reordering_table(path, table, *words, model, threads=threads)
        with timed("read reordering table"):
            tables.read_reordering_table(path, *words, model, threads=threads)


if __name__ == "__main__":
    main()
