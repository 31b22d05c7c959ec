"""Compare the built-in tagger with nltk's perceptron, both trained on one English treebank, on one thread.

python tools/benchmark_tagger.py TRAIN.conllu DEV.conllu [TOKENISED_TEXT]

Each tagger goes from lists of strings to lists of Penn tags. The built-in one gets no splitting to do, like nltk's.
"""

import argparse
import time
from collections.abc import Callable
from itertools import chain

from nltk.tag import PerceptronTagger

from smt.corpus.conllu import Token, read_treebank, words_in
from smt.corpus.files import read_lines
from smt.corpus.text import Text, split_tokens
from smt.factors import train_tagger

Sentences = list[list[str]]


def measure(tag: Callable[[Sentences], Sentences], sentences: Sentences, runs: int) -> float:
    """Tokens per CPU second, in the best of `runs`."""
    seconds = []
    for _ in range(runs):
        start = time.process_time()
        tag(sentences)
        seconds.append(time.process_time() - start)
    return sum(map(len, sentences)) / min(seconds)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("train")
    parser.add_argument("dev")
    parser.add_argument("text", nargs="?")
    arguments = parser.parse_args()
    train, dev = ([words_in([s]) for s in read_treebank(path)] for path in (arguments.train, arguments.dev))

    ours, theirs = train_tagger([[Token(w.form, (w,)) for w in s] for s in train]), PerceptronTagger(load=False)
    theirs.train([[(word.form, word.xpos) for word in sentence] for sentence in train])
    taggers: dict[str, Callable[[Sentences], Sentences]] = {
        "built-in": lambda text: list(ours.annotate(Text.from_sentences(text), ["pos"], threads=1)["pos"].sentences()),
        "nltk": lambda text: [[tag for _, tag in theirs.tag(sentence)] for sentence in text],
    }
    texts = {arguments.dev: [[word.form for word in sentence] for sentence in dev]}
    for name, tag in taggers.items():
        right = [w.xpos == guess for w, guess in zip(chain(*dev), chain(*tag(texts[arguments.dev])), strict=True)]
        print(f"{name}: XPOS {100 * sum(right) / len(right):.2f}")
    if arguments.text:
        texts[arguments.text] = list(map(split_tokens, read_lines(arguments.text)))
    for path, text in texts.items():
        fast, slow = (measure(tag, text, 3 if path == arguments.dev else 1) for tag in taggers.values())
        print(f"{path}: {fast:,.0f} tokens per CPU second against nltk's {slow:,.0f}, or {fast / slow:.1f}x")


if __name__ == "__main__":
    main()
