"""Decoding with the richer systems: `best` beside Moses2's strongest recipe, and generation beside classic Moses."""

import re
from pathlib import Path

from benchmark_runs import SMT, Cost
from xopen import xopen

from comparison.bench import Bench, Rows, apart, row
from comparison.decoding import decode, translate
from comparison.moses2 import binarised, exported, phrases_of, search
from comparison.training import write_tokens

_OSM_BASE = 'base = "pos"\nphrases = { max_length = 7, smoothing = "good-turing" }\n'
_OSM_FEATURE = "OpSequenceModel name=OpSequenceModel0 num-features=5 path=operations.bin"
_OSM_WEIGHTS = "OpSequenceModel0= 0.036 -0.009 0.042 -0.004 -0.079"
_GENERATION_LINES = 300


def compare_best(bench: Bench) -> Rows:
    """Moses2 has 5-gram word and operation models and a POS model. It must copy an unknown word's second factor."""
    (bench.output / "osm.toml").write_text(_OSM_BASE)
    shell = binarised(bench, "osm")
    if not (shell.folder / "osm.ini").is_file():
        apart(write_tokens, bench.output, shell.folder)
        shell.run(f"""
            {SMT} align en ar | sed -E 's/([0-9]+)-([0-9]+)/\\2 \\1/g' > flipped
            extract-singletons.perl ar en flipped > singletons
            generateSequences ar en flipped singletons | lmplz -o 5 -S 1G -T . --prune 0 0 1 > operations.arpa
            build_binary operations.arpa operations.bin
        """)
        ini = (shell.folder / "moses2.ini").read_text().replace("[feature]\n", f"[feature]\n{_OSM_FEATURE}\n")
        (shell.folder / "osm.ini").write_text(ini.replace("[weight]\n", f"[weight]\n{_OSM_WEIGHTS}\n"))
    model = bench.model("best")
    peer, _ = decode(shell, f"moses2 -f osm.ini {search(400)}")
    return {"Moses2, POS and operations": row(peer), "smt translate, best": row(translate(shell, model), peer)}


def compare_generation(bench: Bench) -> Rows:
    """Both decode text tables that are filtered for the first test lines. The time to load them is taken off."""
    shell, source = bench.shell("exports/filtered"), exported(bench, "generation").folder
    shell.run(f"head -n {_GENERATION_LINES} ../generation/test > test")
    apart(_filter, source / "export", shell.folder)
    results = {}
    for name, program in ("Moses", "moses -v 0"), ("smt decode", f"{SMT} decode"):
        command = f"{program} -f moses.ini {search(400)}"
        cost, score = decode(shell, command)
        loading = shell.run(f"{command} < /dev/null")
        results[name] = (
            Cost(cost.seconds - loading.seconds, cost.cpu_seconds - loading.cpu_seconds, cost.peak_mb),
            score,
        )
    return {name: row(cost, results["Moses"][0], mean_score=score) for name, (cost, score) in results.items()}


def _filter(export: Path, folder: Path) -> None:
    ini, needed = (export / "moses.ini").read_text(), phrases_of(folder / "test", 20)
    for name in "phrase-table.0", "reordering-table.0":
        with xopen(export / f"{name}.gz", "rb") as table, (folder / name).open("wb") as kept:
            kept.writelines(line for line in table if line[: line.index(b" ||| ")] in needed)
        ini = re.sub(rf"path=\S*{name}.gz", f"path={name}", ini)
    (folder / "moses.ini").write_text(re.sub(r"\[beam-threshold\]\n.*\n", "", ini))
