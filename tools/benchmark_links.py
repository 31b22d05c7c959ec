"""Train and tune the surface system on our links or on eflomal's, and translate the UN test sets with it.

python tools/benchmark_links.py DATA/un OUTPUT [--eflomal PROGRAM] [--seeds 0 1 2]

Writes OUTPUT/SET.ALIGNER.SEED.ar. The seeds are those of tuning: the links are made once.
"""

import argparse
import subprocess
import tempfile
from functools import partial
from pathlib import Path
from unittest.mock import patch

from smt.align import align, symmetrize
from smt.align.giza import read_directions
from smt.corpus.files import read_lines, write_lines
from smt.corpus.links import Links
from smt.corpus.text import Text
from smt.experiment import preparation
from smt.experiment.config_files import load_system
from smt.experiment.lines import Corpus, Lines
from smt.experiment.trainer import Trainer

TEST_SETS = "test", "unv1"


def eflomal_links(program: str, source: Text, target: Text, *_: object, **__: object) -> Links:
    with tempfile.TemporaryDirectory() as name:
        files = {option: Path(name, option) for option in "stfr"}
        write_lines(files["s"], map(" ".join, source.sentences()))
        write_lines(files["t"], map(" ".join, target.sentences()))
        subprocess.run([program, "--overwrite", *(f"-{option}{path}" for option, path in files.items())], check=True)
        return symmetrize(*read_directions(files["f"], files["r"]), "grow-diag-final-and")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("output", type=Path)
    parser.add_argument("--eflomal", metavar="PROGRAM", help="the path of eflomal-align; without it, our links")
    parser.add_argument("--seeds", type=int, nargs="+", default=[0])
    arguments = parser.parse_args()

    def corpus(pattern: str) -> Corpus:
        source, target = (Lines.of(arguments.data / pattern.format(lang), "") for lang in ("en", "ar"))
        return Corpus(source, target, "en", "ar")

    name, aligner = ("eflomal", partial(eflomal_links, arguments.eflomal)) if arguments.eflomal else ("smt", align)
    trainer, config = Trainer(corpus("train.{}.gz"), report=print), load_system("surface")
    with patch.object(preparation, "align", aligner):
        trainer.prepare(config)
    arguments.output.mkdir(parents=True, exist_ok=True)
    for trainer.seed in arguments.seeds:
        model = trainer.train(config, corpus("dev.{}"))
        for test in TEST_SETS:
            output = arguments.output / f"{test}.{name}.{trainer.seed}.ar"
            write_lines(output, model.translate(read_lines(arguments.data / f"{test}.en")))


if __name__ == "__main__":
    main()
