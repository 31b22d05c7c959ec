"""Labels raw Arabic text with a first tagger, corrected by word counts and word lists, for a second to learn from."""

import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from itertools import product
from math import prod

import numpy as np
from treebank_conversion import ADJECTIVES, FIXED_TAGS

from smt.corpus.conllu import NONE, Sentence, Token, Word
from smt.corpus.text import Text
from smt.factors import BuiltinTagger
from smt.factors.training import words_of
from smt.text.clitics import FALSE_ARTICLE, join_clitics, mark_clitics

_FRONTS = [tuple(a + b) for a, b in product(["", "و", "ف"], ["", "ب", "ك", "ل", "س"])]
_PRONOUNS = ["", "ه", "ها", "هم", "هما", "هن", "نا", "كم", "ني"]
_OPEN_TAGS = ("NOUN", "ADJ", "VERB", "X")
_UNSEEN = 0.01  # the count of a host that no other token attests
_ODDS = 2  # by which the counts must prefer another split to the tagger's

Split = tuple[tuple[str, ...], str, str]
"""Proclitics, host, and pronoun or nothing."""


class SplitCorrector:
    """Scores a split by how often other tokens attest its host, times how often such a host takes those clitics."""

    def __init__(self, tagger: BuiltinTagger, text: Text, treebank: list[Sentence]) -> None:
        self.known = {token.form for sentence in treebank for token in sentence}
        self.hosts: defaultdict[str, Counter[str]] = defaultdict(Counter)
        self.own: defaultdict[tuple[str, str], Counter[str]] = defaultdict(Counter)
        self.clitics: defaultdict[str, Counter[tuple[int, str]]] = defaultdict(Counter)
        rows, pieces = tagger.split(text)
        tags = tagger.annotate(text, ["pos"])["pos"]
        keys = rows.astype(np.int64) * len(tags.vocabulary) + tags.ids
        _, firsts, counts = np.unique(keys, return_index=True, return_counts=True)
        splits = list(pieces.sentences())
        for first, count in zip(firsts.tolist(), counts.tolist(), strict=True):
            front, host, pronoun = _as_split(splits[rows[first]])
            tag = tags.vocabulary.words[tags.ids[first]].split("+")[len(front)].removeprefix("DT")
            self.hosts[_bare(host)][tag] += count
            self.own[text.vocabulary.words[text.ids[first]], _bare(host)][tag] += count
            self.clitics[tag].update(dict.fromkeys(_slots(front, pronoun), count))

    def corrected(self, token: str, words: list[str]) -> list[str]:
        if token in FIXED_TAGS:
            return [token]
        guess = _as_split(words)
        if token in self.known or self._is_function_word(guess[1]):
            return words
        best = max(_splits(token), key=lambda split: self._score(token, split), default=guess)
        front, host, pronoun = best
        if _is_possible(guess) and self._score(token, best) < _ODDS * self._score(token, guess):
            return words
        return [*front, host, pronoun] if pronoun else [*front, host]

    def _is_function_word(self, host: str) -> bool:
        return any(tag not in _OPEN_TAGS for tag, _ in self.hosts[_bare(host)].most_common(1))

    def _score(self, token: str, split: Split) -> float:
        front, host, pronoun = split
        others = self.hosts[_bare(host)] - self.own[token, _bare(host)]
        if host.startswith(("سي", "ست", "سن")) and self.hosts[host[1:]]["VERB"] > others.total():
            others.clear()  # the first tagger often misses the future's س, and so attests a host that does not exist
        attested: Mapping[str, float] = others or {"X": _UNSEEN}
        slots = _slots(front, pronoun)
        return sum(count * prod(self._share(tag, slot) for slot in slots) for tag, count in attested.items())

    def _share(self, tag: str, slot: tuple[int, str]) -> float:
        return 3 * (self.clitics[tag][slot] + 1) / self.clitics[tag].total()


def _slots(front: tuple[str, ...], pronoun: str) -> list[tuple[int, str]]:
    """What fills the places of the conjunction, the particle and the pronoun, which are taken as independent."""
    letters = "".join(front)
    particle = letters.lstrip("وف")
    return list(enumerate([letters.removesuffix(particle), particle, pronoun]))


def _bare(host: str) -> str:
    return host[2:] if _has_article(host) else host


def _has_article(host: str) -> bool:
    return host.startswith("ال") and len(host) > 3 and not FALSE_ARTICLE.match(host)


def _as_split(words: list[str]) -> Split:
    host = sum(word.endswith("+") for word in mark_clitics(words)[:-1])
    return tuple(words[:host]), words[host], "".join(words[host + 1 :])


def _is_possible(split: Split) -> bool:
    front, host, pronoun = split
    return not (pronoun and _has_article(host)) and ("س" not in front or host[0] in "يتنأ")


def _splits(token: str) -> Iterator[Split]:
    """Every way of writing `token` as clitics around a host of at least two letters."""
    for front, pronoun in product(_FRONTS, _PRONOUNS):
        if token.startswith("".join(front)) and token.endswith(pronoun):
            stem = token[len(front) : len(token) - len(pronoun)]
            hosts = [stem, "ا" + stem, "ال" + stem, stem + "ا", *(stem[:-1] + letter for letter in "ةىء")]
            for host in hosts if len(stem) > 1 else ():
                marked = [*(f"{clitic}+" for clitic in front), host, *([f"+{pronoun}"] if pronoun else [])]
                if join_clitics(marked) == [token] and _is_possible((front, host, pronoun)):
                    yield front, host, pronoun


def self_labelled(tagger: BuiltinTagger, corrector: SplitCorrector, text: Text) -> list[Sentence]:
    """`text` as a treebank without lemmas."""
    rows, pieces = tagger.split(text)
    splits, (_, firsts) = list(pieces.sentences()), np.unique(rows, return_index=True)
    forms = [text.vocabulary.words[i] for i in text.ids[firsts]]
    tokens = [Token(f, tuple(map(Word, corrector.corrected(f, s)))) for f, s in zip(forms, splits, strict=True)]
    sentences = [[tokens[row] for row in sentence] for sentence in np.split(rows, text.offsets[1:-1])]
    ids, analyses = tagger.analyse(*words_of(sentences), ["pos", "morph"], threads=None)
    words = map([_corrected(word) for word in analyses].__getitem__, ids.tolist())
    return [[Token(token.form, tuple(next(words) for _ in token.words)) for token in s] for s in sentences]


def _corrected(word: Word) -> Word:
    if word.upos in ("NOUN", "X") and word.form in ADJECTIVES:
        return word._replace(upos="ADJ")
    tag = FIXED_TAGS.get(word.form) or _tag_by_script(word.form) or word.upos
    return word if tag == word.upos else word._replace(upos=tag, feats=NONE)


def _tag_by_script(form: str) -> str | None:
    """The treebank is too small to show every sign, and has hardly a word in Latin letters."""
    if any(map(str.isalpha, form)):
        return "X" if form.isascii() else None
    if any(map(str.isdigit, form)):
        return "NUM"
    return "SYM" if form in "%٪" or unicodedata.category(form[0]).startswith("S") else "PUNCT"
