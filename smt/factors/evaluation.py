"""Scoring a tagger against a treebank."""

from collections.abc import Sequence

from smt.corpus.conllu import NONE, Sentence, Word, words_in
from smt.factors.tagger import Tagger
from smt.factors.training import tokens_of, words_of
from smt.text import normalize


def evaluate_tagger(
    tagger: Tagger, sentences: Sequence[Sentence], *, threads: int | None = None
) -> dict[str, float | None]:
    """Scores from 0 to 100: "upos", "xpos", "feats" and "lemma" on gold words, and "word_f1" on gold tokens.

    A score is None if the treebank or the tagger lacks that column.
    """
    ids, analyses = tagger.analyse(*words_of(sentences), tagger.factors, threads=threads)
    gold, guessed = words_in(sentences), [analyses[i] for i in ids.tolist()]
    scores = {column: _accuracy(gold, guessed, column) for column in ("upos", "xpos", "feats", "lemma")}
    return scores | {"word_f1": _word_f1(tagger, sentences, threads)}


def _accuracy(gold: Sequence[Word], guessed: Sequence[Word], column: str) -> float | None:
    truths, guesses = ([getattr(word, column) for word in words] for words in (gold, guessed))
    if {NONE} in (set(truths), set(guesses)):
        return None
    return 100 * sum(a == b or normalize(a) == b for a, b in zip(truths, guesses, strict=True)) / len(truths)


def _word_f1(tagger: Tagger, sentences: Sequence[Sentence], threads: int | None) -> float:
    """As in the CoNLL 2018 shared task, a token's words match by their longest common subsequence, in any case."""
    rows, pieces = tagger.split(tokens_of(sentences), threads=threads)
    splits = [[normalize(word).lower() for word in words] for words in pieces.sentences()]
    tokens = (token for sentence in sentences for token in sentence)
    right = total = 0
    for token, row in zip(tokens, rows.tolist(), strict=True):
        right += _common([normalize(word.form).lower() for word in token.words], splits[row])
        total += len(token.words) + len(splits[row])
    return 200 * right / total


def _common(first: Sequence[str], second: Sequence[str]) -> int:
    lengths = [0] * (len(second) + 1)
    for word in first:
        above = lengths.copy()
        for i, other in enumerate(second):
            lengths[i + 1] = above[i] + 1 if word == other else max(lengths[i], above[i + 1])
    return lengths[-1]
