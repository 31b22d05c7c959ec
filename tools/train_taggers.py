"""Train the bundled taggers. smt/factors/bundled/NOTICE names the data and its licences.

python tools/train_taggers.py DATA [--lang en|ar] [-o FOLDER]

DATA holds treebanks/{en_ewt-ud-train,en_pud-ud-test,ar_pud-ud-test}.conllu.gz, and mono/wikipedia.ar.gz with one
paragraph of raw text a line.
"""

import argparse
from pathlib import Path

from treebank_conversion import arabic_pud, english

from smt.cli.options import show_progress
from smt.corpus.files import read_lines
from smt.corpus.text import Text
from smt.factors import BuiltinTagger, TaggerSettings, raw_lexicon, train_tagger
from smt.factors.loading import BUNDLED
from smt.text import Tokenizer
from smt.work import Progress


def train_english(data: Path, progress: Progress) -> BuiltinTagger:
    treebanks = [english(data / "treebanks" / f"{name}.conllu.gz") for name in ("en_ewt-ud-train", "en_pud-ud-test")]
    return train_tagger(treebanks[0] + treebanks[1], TaggerSettings(prune=3), progress=progress)


def train_arabic(data: Path, progress: Progress) -> BuiltinTagger:
    chunks = Text.from_sentences(map(str.split, read_lines(data / "mono" / "wikipedia.ar.gz")))
    wikipedia = chunks.expand_types(Tokenizer("ar").split_chunk)
    raw = raw_lexicon(wikipedia, seed=0, threads=None, progress=progress)
    return train_tagger(arabic_pud(data / "treebanks" / "ar_pud-ud-test.conllu.gz"), raw=raw, progress=progress)


def main() -> None:
    trainers = {"en": train_english, "ar": train_arabic}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--lang", choices=trainers, help="default: both")
    parser.add_argument("-o", "--output", type=Path, default=BUNDLED)
    arguments = parser.parse_args()
    for lang in [arguments.lang] if arguments.lang else trainers:
        with show_progress(quiet=False) as progress:
            trainers[lang](arguments.data, progress).save(arguments.output / lang)


if __name__ == "__main__":
    main()
