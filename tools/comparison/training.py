"""Untuned surface training, whole and stage by stage, beside the fastest pipeline of the peers.

The peers are spared what they have only slow scripts for: they start from clean tokens, and are given their lexical
tables. Their steps run two at a time on uncompressed files. `smt train` starts from raw text. Each of our stages alone
reads the same files as the peers' programs, and ends with a stored model.
"""

import shlex
import shutil
import sys
from itertools import compress
from pathlib import Path

from benchmark_runs import SMT, THREADS, Cost, Shell, probing_table, quoted

from comparison.bench import Bench, Rows, apart, row

_SORT = "LC_ALL=C sort -S 1G -T . --parallel=1"
_OUR_STAGE = f"{shlex.quote(sys.executable)} -P {quoted(Path(__file__).with_name('stages.py').resolve())}"


def write_tokens(data: Path, folder: Path) -> None:
    """The pairs that `smt train` keeps, in the tokens that it makes."""
    from smt.corpus.cleaning import CleanSettings, clean
    from smt.corpus.files import write_lines
    from smt.experiment.lines import Lines
    from smt.experiment.reader import Reader
    from smt.moses.escape import escape

    texts = [Reader(lang).words(Lines.of(data / f"train.{lang}", "")).surface for lang in ("en", "ar")]
    kept = clean(texts[0].lengths, texts[1].lengths, CleanSettings()).kept
    source, target = (list(compress(map(" ".join, text.map_types(escape).sentences()), kept)) for text in texts)
    write_lines(folder / "en", source)
    write_lines(folder / "ar", target)
    write_lines(folder / "pairs", map(" ||| ".join, zip(source, target, strict=True)))


def compare(bench: Bench) -> Rows:
    shell = bench.shell("training")
    shell.folder.mkdir(exist_ok=True)
    apart(write_tokens, bench.output, shell.folder)
    aligning = Cost.total(
        [
            shell.run("fast_align -i pairs -dov > forward", "fast_align -i pairs -dov -r > reverse"),
            shell.run("atools -i forward -j reverse -c grow-diag-final-and > links"),
        ]
    )
    shell.run(f"{SMT} extract en ar links -o lexical --max-length 1")
    modelling = shell.run("lmplz -o 5 -S 1G -T . --discount_fallback < ar > lm.arpa; build_binary lm.arpa lm.bin")
    scoring = _phrase_tables(shell)
    tables = Cost.total([*scoring, shell.run(probing_table("cat phrases", "gzip -dc orientations.*.gz", 6, cached=0))])
    train = f"{SMT} train ../train.en ../train.ar -o model --system surface --no-tune --threads {THREADS}"
    rows: Rows = {}
    for peer_name, peer, name, command in [
        ("fast_align, atools", aligning, "smt align", f"{SMT} align pairs --threads {THREADS} > our-links"),
        ("lmplz, build_binary", modelling, "our language model", f"{_OUR_STAGE} lm {THREADS}"),
        ("extract, score, CreateProbingPT", tables, "our tables", f"{_OUR_STAGE} tables {THREADS}"),
        ("all those peers", Cost.total([aligning, modelling, tables]), "smt train", train),
    ]:
        rows |= {peer_name: row(peer), name: row(shell.run(command), peer)}
    shutil.rmtree(shell.folder)
    return rows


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
