"""Untuned surface training beside the fastest pipeline of the peers, for benchmark.py.

The peers are spared what they have only slow scripts for: they start from clean tokens, and are given their lexical
tables. Their steps run two at a time on uncompressed files. `smt train` starts from raw text.
"""

import shutil
from concurrent.futures import ProcessPoolExecutor
from itertools import compress
from pathlib import Path

from benchmark_runs import SMT, THREADS, Cost, Shell, probing_table

_SORT = "LC_ALL=C sort -S 1G -T . --parallel=1"


def write_tokens(folder: Path) -> None:
    """The pairs that `smt train` keeps, in the tokens that it makes."""
    from smt.corpus.cleaning import CleanSettings, clean
    from smt.corpus.files import write_lines
    from smt.experiment.lines import Lines
    from smt.experiment.reader import Reader
    from smt.moses.escape import escape

    texts = [Reader(lang).words(Lines.of(folder.parent / f"train.{lang}", "")).surface for lang in ("en", "ar")]
    kept = clean(texts[0].lengths, texts[1].lengths, CleanSettings()).kept
    source, target = (list(compress(map(" ".join, text.map_types(escape).sentences()), kept)) for text in texts)
    write_lines(folder / "en", source)
    write_lines(folder / "ar", target)
    write_lines(folder / "pairs", map(" ||| ".join, zip(source, target, strict=True)))


def train_ours(shell: Shell) -> Cost:
    return shell.run(f"{SMT} train ../train.en ../train.ar -o model --system surface --no-tune --threads {THREADS}")


def train_peers(shell: Shell) -> dict[str, Cost]:
    shell.folder.mkdir(exist_ok=True)
    with ProcessPoolExecutor(1) as pool:
        pool.submit(write_tokens, shell.folder).result()
    aligning = [
        shell.run("fast_align -i pairs -dov > forward", "fast_align -i pairs -dov -r > reverse"),
        shell.run("atools -i forward -j reverse -c grow-diag-final-and > links"),
    ]
    shell.run(f"{SMT} extract en ar links -o lexical --max-length 1")
    modelling = shell.run("lmplz -o 5 -S 1G -T . --discount_fallback < ar > lm.arpa; build_binary lm.arpa lm.bin")
    costs = {
        "fast_align and atools": Cost.total(aligning),
        "lmplz and build_binary": modelling,
        "extract, sort and score": Cost.total(_phrase_tables(shell)),
        "CreateProbingPT": shell.run(probing_table("cat phrases", "gzip -dc orientations.*.gz", 6, cached=0)),
    }
    shutil.rmtree(shell.folder)
    return costs


def _phrase_tables(shell: Shell) -> list[Cost]:
    halving = 'for f in en ar links; do split -d -a 1 -l $(( ($(wc -l < en) + 1) / 2 )) "$f" "$f."; done'
    extracting = [f"extract ar.{n} en.{n} links.{n} found.{n} 7 orientation --model wbe-msd" for n in (0, 1)]
    direct = f"""
        {_SORT} found.0 found.1 > sorted
        score sorted lexical/lex.f2e direct --GoodTuring
    """
    inverse = f"""
        {_SORT} found.0.inv found.1.inv > sorted.inv
        score sorted.inv lexical/lex.e2f /dev/stdout --Inverse | {_SORT} > inverse
    """
    orienting = f"""
        {_SORT} found.0.o found.1.o > sorted.o
        lexical-reordering-score sorted.o 0.5 orientations. --model 'wbe msd wbe-msd-bidirectional-fe'
    """
    return [
        shell.run(halving),
        shell.run(*extracting),
        shell.run(direct, inverse),
        shell.run("consolidate direct inverse phrases --GoodTuring direct.coc", orienting),
    ]
