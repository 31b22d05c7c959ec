"""Decoding one model with Moses2, `smt decode` and `smt translate`, for benchmark.py.

Each decoder first runs untimed, so that its files are compiled and in memory. The timed run includes its start-up.
"""

import json
import re
import shutil
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from statistics import fmean

from benchmark_runs import SMT, THREADS, Cost, Shell, probing_table, quoted

POP_LIMIT = 400
_CACHED_PHRASES = 2000  # the commonest source phrases, whose options Moses2 prepares once
_SEARCH = f"-threads {THREADS} -search-algorithm 1 -cube-pruning-pop-limit {POP_LIMIT} -output-hypo-score"


def compare_decoders(shell: Shell, model: Path) -> dict[str, tuple[Cost, float]]:
    """Each decoder's cost and mean model score."""
    _prepare(shell, model)
    shell.run(f"{SMT} tokenize --model {quoted(model)} ../test.en -o input")
    results = {}
    for name, command, output in [
        ("Moses2", "moses2 -f moses2.ini", "moses2.out"),
        ("smt decode", f"{SMT} decode -f export/moses.ini", "decode.out"),
    ]:
        shell.run(f"head -n 20 input | {command} {_SEARCH} > {output}")
        cost = shell.run(f"{command} {_SEARCH} -i input > {output}")
        results[name] = cost, fmean(float(line.split()[0]) for line in _lines(shell.folder / output))
    native = f"{SMT} translate {quoted(model)} ../test.en --threads {THREADS} --beam {POP_LIMIT}"
    shell.run(f"{native} --json -o translate.json")
    scores = (json.loads(line)["score"] for line in _lines(shell.folder / "translate.json"))
    return results | {"smt translate": (shell.run(f"{native} -o translate.out"), fmean(scores))}


def _lines(path: Path) -> list[bytes]:
    return path.read_bytes().splitlines()


def _prepare(shell: Shell, model: Path) -> None:
    """Export the model and binarise it for Moses2, unless an earlier run did so for the same model."""
    stamp, manifest = shell.folder / "prepared", (model / "manifest.json").read_bytes()
    if stamp.is_file() and stamp.read_bytes() == manifest:
        return
    shutil.rmtree(shell.folder, ignore_errors=True)
    shell.run(f"{SMT} export {quoted(model)} -o export")
    ini = (shell.folder / "export" / "moses.ini").read_text()
    kinds = sorted(re.findall(r"^(KENLM|PhraseDictionaryMemory|LexicalReordering|Generation) ", ini, re.MULTILINE))
    if kinds != ["KENLM", "LexicalReordering", "PhraseDictionaryMemory"] or re.search(r"factor=(?!0\s)", ini):
        raise SystemExit(f"{model}: Moses2 needs a surface model with one table of each kind.")
    shell.run(f"{SMT} tokenize --model {quoted(model)} ../train.en -o train")
    with ProcessPoolExecutor(1) as pool:
        pool.submit(_write_counted_table, shell.folder).result()
    columns = re.findall(r"LexicalReordering \S+ num-features=(\d+)", ini)[0]
    shell.run(
        probing_table("cat counted", "gzip -dc export/reordering-table.0.gz", columns, _CACHED_PHRASES) + "rm counted",
        "build_binary export/lm.0.arpa.gz lm.bin",
    )
    ini = re.sub(r"PhraseDictionaryMemory (.*)path=\S+", r"ProbingPT \1path=probing", ini)
    ini = re.sub(r"(LexicalReordering .*)path=\S+", r"\1property-index=0", ini)
    (shell.folder / "moses2.ini").write_text(re.sub(r"(KENLM .*)path=\S+", r"\1path=lm.bin", ini))
    stamp.write_bytes(manifest)


def _write_counted_table(folder: Path) -> None:
    """The exported phrase table with its short source phrases' counts, by which Moses2 chooses those to cache."""
    from xopen import xopen

    sentences = [line.split() for line in _lines(folder / "train")]
    counts = Counter(b" ".join(s[i : i + n]) for s in sentences for n in (1, 2, 3) for i in range(len(s) - n + 1))
    with xopen(folder / "export" / "phrase-table.0.gz", "rb") as table, (folder / "counted").open("wb") as counted:
        for line in table:
            count = counts.get(line[: line.index(b" ||| ")], 1)
            counted.write(b"%s 1 %d 1 ||| |||\n" % (line.removesuffix(b" ||| |||\n"), count))
