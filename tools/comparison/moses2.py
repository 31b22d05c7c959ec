"""One of our models, exported and binarised as Moses2 is fastest with it."""

import re
from collections import Counter
from pathlib import Path

from benchmark_runs import SMT, THREADS, Shell, probing_table, quoted
from xopen import xopen

from comparison.bench import Bench, apart, lines_of

_CACHED_PHRASES = 2000  # the commonest source phrases, whose options Moses2 prepares once


def search(pop_limit: int) -> str:
    """The flags of a search, which Moses, Moses2 and `smt decode` all take."""
    return f"-threads {THREADS} -search-algorithm 1 -cube-pruning-pop-limit {pop_limit}"


def exported(bench: Bench, system: str) -> Shell:
    """A folder with the model's `export`, and with `train`, `dev` and `test` as its input."""
    shell, model = bench.shell(f"exports/{system}"), quoted(bench.model(system))
    if not (shell.folder / "test").is_file():
        shell.run(f"{SMT} export {model} -o export")
        for name in "train", "dev", "test":
            shell.run(f"{SMT} tokenize --model {model} ../../{name}.en -o {name}")
    return shell


def binarised(bench: Bench, system: str) -> Shell:
    """The folder of `exported`, with moses2.ini: a probing table that holds the reordering scores, and probing LMs."""
    shell = exported(bench, system)
    if (shell.folder / "moses2.ini").is_file():
        return shell
    apart(_write_counted_table, shell.folder)
    ini = (shell.folder / "export" / "moses.ini").read_text()
    columns = re.findall(r"LexicalReordering \S+ num-features=(\d+)", ini)[0]
    shell.run(
        probing_table("cat counted", "gzip -dc export/reordering-table.0.gz", columns, _CACHED_PHRASES) + "rm counted",
        'for file in export/lm.*.arpa.gz; do build_binary "$file" "$(basename "$file" .arpa.gz).bin"; done',
    )
    here = str(shell.folder)
    ini = re.sub(r"PhraseDictionaryMemory (.*)path=\S+", lambda found: f"ProbingPT {found[1]}path={here}/probing", ini)
    ini = re.sub(r"(LexicalReordering .*)path=\S+", r"\1property-index=0", ini)
    ini = re.sub(r"path=\S*(lm\.\d)\.arpa\.gz", lambda found: f"path={here}/{found[1]}.bin", ini)
    (shell.folder / "moses2.ini").write_text(re.sub(r"\[beam-threshold\]\n.*\n", "", ini))
    return shell


def phrases_of(path: Path, longest: int) -> Counter[bytes]:
    """The runs of words in a file of input, without their further factors."""
    sentences = ([word.split(b"|")[0] for word in line.split()] for line in lines_of(path))
    return Counter(
        b" ".join(words[i : i + n])
        for words in sentences
        for n in range(1, longest + 1)
        for i in range(len(words) - n + 1)
    )


def _write_counted_table(folder: Path) -> None:
    """The exported phrase table with its short source phrases' counts, by which Moses2 chooses those to cache."""
    counts = phrases_of(folder / "train", 3)
    with xopen(folder / "export" / "phrase-table.0.gz", "rb") as table, (folder / "counted").open("wb") as counted:
        for line in table:
            count = counts.get(line[: line.index(b" ||| ")], 1)
            counted.write(b"%s 1 %d 1 ||| |||\n" % (line.removesuffix(b" ||| |||\n"), count))
