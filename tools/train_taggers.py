"""Train the bundled taggers. smt/factors/bundled/NOTICE names the data and its licences.

python tools/train_taggers.py DATA [--lang en|ar] [-o FOLDER | --hold-out N]

DATA holds treebanks/{en_ewt-ud-train,en_pud-ud-test,ar_pud-ud-test}.conllu.gz, and mono/wikipedia.ar.gz with one
paragraph of raw text a line.
"""

import argparse
from pathlib import Path
from random import Random

import numpy as np
from clitic_variants import with_more_clitics
from self_training import SplitCorrector, self_labelled
from treebank_conversion import arabic_lemmas, arabic_pud, english, with_item_labels

from smt.cli.options import show_progress
from smt.corpus.conllu import Sentence
from smt.corpus.files import read_lines
from smt.corpus.text import Text
from smt.factors import BuiltinTagger, TaggerSettings, evaluate_tagger, raw_lexicon, train_tagger
from smt.factors.loading import BUNDLED
from smt.text import Tokenizer
from smt.work import Progress

_SELF_LABELLED = 16_000  # paragraphs of Wikipedia, about 500,000 tokens


def train_english(data: Path, pud: list[Sentence], progress: Progress) -> BuiltinTagger:
    ewt = english(data / "treebanks" / "en_ewt-ud-train.conllu.gz")
    return train_tagger(ewt + pud, TaggerSettings(prune=3), progress=progress)


def train_arabic(data: Path, pud: list[Sentence], progress: Progress) -> BuiltinTagger:
    """PUD is small, so a tagger trained on it labels Wikipedia, and the bundled one learns from both."""
    chunks = Text.from_sentences(map(str.split, read_lines(data / "mono" / "wikipedia.ar.gz")))
    wikipedia = chunks.expand_types(Tokenizer("ar").split_chunk)
    raw = raw_lexicon(wikipedia, progress=progress)
    random = Random(0)
    # A sentence and its variant stay together, so that training still meets words that the other folds lack.
    treebank = with_item_labels(pud) + [s for plain in pud for s in (plain, with_more_clitics(plain, random))]
    treebank += arabic_lemmas()
    teacher = train_tagger(treebank, raw=raw, progress=progress)

    progress("Labelling Wikipedia", 0, 0)
    paragraphs = np.flatnonzero((wikipedia.lengths >= 8) & (wikipedia.lengths <= 60))
    sample = wikipedia.select(np.random.default_rng(0).permutation(paragraphs)[:_SELF_LABELLED])
    labelled = self_labelled(teacher, SplitCorrector(teacher, wikipedia, treebank), sample)
    labelled[::3] = [with_more_clitics(sentence, random) for sentence in labelled[::3]]
    return train_tagger(treebank + labelled, TaggerSettings(epochs=6, prune=3.5), raw, progress=progress)


def main() -> None:
    recipes = {"en": (english, train_english), "ar": (arabic_pud, train_arabic)}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--lang", choices=recipes, help="default: both")
    goal = parser.add_mutually_exclusive_group()
    goal.add_argument("-o", "--output", type=Path, default=BUNDLED)
    goal.add_argument("--hold-out", type=int, default=0, metavar="N", help="score on PUD's first N sentences instead")
    arguments = parser.parse_args()
    for lang in [arguments.lang] if arguments.lang else recipes:
        convert, train = recipes[lang]
        pud = convert(arguments.data / "treebanks" / f"{lang}_pud-ud-test.conllu.gz")
        with show_progress(quiet=False) as progress:
            tagger = train(arguments.data, pud[arguments.hold_out :], progress)
        if arguments.hold_out:
            print(lang, evaluate_tagger(tagger, pud[: arguments.hold_out]))
        else:
            tagger.save(arguments.output / lang)


if __name__ == "__main__":
    main()
