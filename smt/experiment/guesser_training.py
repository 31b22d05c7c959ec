"""Learns what guesses at unknown words need from the aligned corpus, and from more text where there is some."""

import math
from collections import Counter, defaultdict
from collections.abc import Container, Mapping, Sequence
from dataclasses import replace

import numpy as np
from rapidfuzz.distance import Levenshtein

from smt.align import Translation, dictionary
from smt.corpus.cleaning import look_swapped
from smt.corpus.links import Links
from smt.corpus.text import Text
from smt.errors import SmtError
from smt.experiment.guesser import USUAL_ODDS, Guess, Guesser, UnknownSettings
from smt.experiment.lines import Corpus
from smt.experiment.reader import Tokens
from smt.experiment.transliteration import mine, train_transliterator
from smt.factors import stemmer
from smt.lexicon import CrossLingualMap, embed, learn_map
from smt.work import Progress, ordered_map, without_blas_threads

_PER_STEM = 4
_ARTICLE = "ال"
_SEED_PAIRS, _SEED_LINKS, _SEED_SHARE = 10_000, 3, 0.2
_TRIALS = 1000  # words
_NEAR_ENOUGH = 0.6  # likeness to the linked word, which may be inflected otherwise
_FIRMNESS = 0.2


def linked_words(sides: Sequence[Tokens], links: Links) -> list[Translation]:
    """The corpus's dictionary, without marks, numbers, clitics, slots and copies."""
    pairs = dictionary(sides[0].surface, sides[1].surface, links, least_share=0.02)
    return [pair for pair in pairs if _is_plain(pair.source) and _is_plain(pair.target) and pair.source != pair.target]


def _is_plain(word: str) -> bool:
    return word.isalpha() and word == word.lower()


@without_blas_threads()
def train_guesser(
    settings: UnknownSettings,
    lang: str,
    sides: Sequence[Tokens],
    pairs: Sequence[Translation],
    lexicon: CrossLingualMap | None,
    threads: int | None,
) -> Guesser:
    """A dev set has too few unknown words to weigh guesses by, so the corpus's rarest words stand in for them.

    A guesser that has not seen those guesses at them, and their links say how often each kind of guess is right.
    """
    names = _transliterations(sides, pairs) if settings.names else []

    def guesser(hidden: Container[str]) -> Guesser:
        stems = _by_stem([pair for pair in pairs if pair.source not in hidden], lang) if settings.stems else {}
        transliterator = train_transliterator([pair for pair in names if pair[0] not in hidden])
        return Guesser(settings, lang, stems, transliterator, lexicon)

    rare = [pair for pair in pairs if pair.forward == 1 and pair.links < _SEED_LINKS]
    answers = {pair.source: pair.target for pair in rare[:: max(2, len(rare) // _TRIALS)]}
    typed = [(word.capitalize() if _is_name(word, sides[0]) else word, False) for word in answers]
    trials = [
        (guess, Levenshtein.normalized_similarity(guess.word, answer) >= _NEAR_ENOUGH)
        for guesses, answer in zip(guesser(answers).guesses(typed, threads), answers.values(), strict=True)
        for guess in guesses
    ]
    return replace(guesser(()), odds={kind: _fitted_odds(kind, trials) for kind in USUAL_ODDS})


def _fitted_odds(kind: str, trials: Sequence[tuple[Guess, bool]]) -> list[float]:
    """Logistic regression, which stays near the usual odds where the trials are few."""
    table = np.array([(1, guess.score, right) for guess, right in trials if guess.kind == kind], float).reshape(-1, 3)
    inputs, right, usual = table[:, :2], table[:, 2], np.array(USUAL_ODDS[kind])
    # This bound on the curvature makes every step an improvement.
    odds, step = usual.copy(), np.linalg.inv(inputs.T @ inputs / 4 + _FIRMNESS * np.eye(2))
    for _ in range(100):
        odds += step @ (inputs.T @ (right - 0.5 - np.tanh(inputs @ odds / 2) / 2) + _FIRMNESS * (usual - odds))
    return [round(value, 3) for value in odds.tolist()]


def _by_stem(pairs: Sequence[Translation], lang: str) -> Mapping[str, list[tuple[str, float]]]:
    try:
        stem = stemmer(lang)
    except SmtError:  # the presets serve languages without a stemmer too
        return {}
    counts: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for pair in pairs:
        counts[stem(pair.source)][pair.target] += pair.links
    return {
        key: [(word, round(math.log(count / words.total()), 3)) for word, count in words.most_common(_PER_STEM)]
        for key, words in counts.items()
    }


def _is_name(word: str, side: Tokens) -> bool:
    return word not in side.typed.vocabulary and word.capitalize() in side.typed.vocabulary


def _transliterations(sides: Sequence[Tokens], pairs: Sequence[Translation]) -> list[tuple[str, str]]:
    """None between languages of one script, where a name is best copied. Pairs that add an article are left out."""

    def has_article(word: str, other: str) -> bool:
        return word.startswith(_ARTICLE) and other[1:2] != "l"

    sure = [(pair.source, pair.target) for pair in pairs if min(pair.forward, pair.reverse) >= 0.1]
    usable = [
        (first, second)
        for first, second in sure
        if set(first).isdisjoint(second) and not has_article(first, second) and not has_article(second, first)
    ]
    if 2 * sum(set(first).isdisjoint(second) for first, second in sure) <= len(sure):
        return []
    return mine(usable, [pair for pair in usable if any(map(_is_name, pair, sides))])


@without_blas_threads()
def learn_lexicon(
    texts: Sequence[Text], pairs: Sequence[Translation], *, seed: int, threads: int | None, progress: Progress
) -> CrossLingualMap:
    """Embeddings of each side's lower-cased words, mapped by the surest pairs of the corpus's own dictionary."""
    source, target = ordered_map(lambda text: embed(text, seed=seed, progress=progress), texts, threads)
    sure = (p for p in pairs if p.links >= _SEED_LINKS and min(p.forward, p.reverse) >= _SEED_SHARE)
    seeds = [(pair.source, pair.target) for pair in sure][:_SEED_PAIRS]
    return learn_map(source, target, "supervised", seeds, seed=seed, threads=threads, progress=progress)


def require_same_scripts(lexicon: CrossLingualMap, corpus: Corpus) -> None:
    if look_swapped(lexicon.source.words, lexicon.target.words, *corpus.languages):
        raise SmtError(
            f"The lexicon leads from {corpus.target_lang} to {corpus.source_lang}, and the system the other way. "
            "Learn the map again with its two sets of embeddings exchanged."
        )
