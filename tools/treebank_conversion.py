"""Brings the freely licensed treebanks to the conventions of the bundled taggers.

Arabic follows the Prague Arabic Dependency Treebank (PADT): multi-word tokens with restored spelling, and its use of
the universal tags. English follows our tokeniser.
"""

import re
import tomllib
from collections.abc import Iterator
from itertools import product
from pathlib import Path

from smt.corpus.conllu import NONE, Sentence, Token, Word, read_rows, read_treebank
from smt.text import normalize
from smt.text.clitics import ENCLITICS, PROCLITICS
from smt.text.normalization import ARABIC_LETTERS
from smt.text.tokenizer import JOINER

_ARABIC_WORD = re.compile(f"[{ARABIC_LETTERS}]+")
_PUNCTUATION = {",": "،", ";": "؛", "?": "؟"}
_FULL_FORMS = {"إل": "إلي", "م": "من", "ع": "عن", "أ": "أن"}
_ITEM_LETTERS = [*"أبجدوزحطيكلمنسعف", "هـ"]
_SINGLE_WORDS = {"لأن", "لكي"}

_LISTS = tomllib.loads(Path(__file__).with_name("arabic_words.toml").read_text(encoding="utf-8"))
FIXED_TAGS: dict[str, str] = {word: tag for tag, words in _LISTS["tags"].items() for word in words.split()}
ADJECTIVES = {
    article + stem + end for stem in _LISTS["adjectives"].split() for article in ("", "ال") for end in ("", "ة")
}


def arabic_lemmas() -> list[Sentence]:
    """The listed irregular words, each after a particle that settles its case or mood."""
    phrases = []
    for entry, (article, definite) in product(_LISTS["nouns"].split(), [("", "Ind"), ("ال", "Def")]):
        form, lemma = entry.split(":")
        gender, number = "Fem" if lemma.endswith("ة") else "Masc", "Sing" if form == lemma else "Plur"
        feats = f"Case=Gen|Definite={definite}|Gender={gender}|Number={number}"
        phrases.append([Word("في", "في", "ADP"), Word(article + form, lemma, "NOUN", NONE, feats)])
    for entry, (prefix, gender) in product(_LISTS["verbs"].split(), [("ي", "Masc"), ("ت", "Fem")]):
        stem, lemma = entry.split(":")
        feats = f"Aspect=Imp|Gender={gender}|Mood=Ind|Number=Sing|Person=3|Tense=Pres|Voice=Act"
        phrases.append([Word("إذ", "إذ", "CCONJ"), Word(prefix + stem, lemma, "VERB", NONE, feats)])
    return [[Token(word.form, (word,)) for word in phrase] for phrase in phrases]


def arabic_pud(path: Path) -> list[Sentence]:
    return [[_arabic_token(words) for words in _written_tokens([row for _, row in rows])] for rows in read_rows(path)]


def with_item_labels(sentences: list[Sentence]) -> list[Sentence]:
    """Some of `sentences` as items of a list, such as "( ب )", whose letters would otherwise pass for clitics."""
    return [
        [*(Token(form, (Word(form, form, tag),)) for form, tag in (("(", "PUNCT"), (letter, "X"), (")", "PUNCT"))), *s]
        for letter, s in zip(_ITEM_LETTERS * 3, sentences, strict=False)
    ]


def _written_tokens(rows: list[list[str]]) -> Iterator[list[Word]]:
    """PUD marks a clitic only by the lack of a space."""
    words: list[Word] = []
    attached = False
    for _, form, lemma, upos, xpos, feats, *_, misc in rows:
        word = Word(normalize(form), normalize(lemma.replace("`", "")) or NONE, upos, xpos, feats)
        if words and not (attached and _joins(words[-1].form, word.form)):
            yield words
            words = []
        if words and words[-1].form + word.form in _SINGLE_WORDS:
            whole = words.pop().form + word.form
            word = Word(whole, whole)
        words.append(word._replace(upos="X") if upos == "PROPN" and _is_foreign(word, misc) else word)
        attached = "SpaceAfter=No" in misc
    yield words


def _joins(first: str, second: str) -> bool:
    return bool(_ARABIC_WORD.fullmatch(first + second)) and (first in PROCLITICS or second in ENCLITICS)


def _is_foreign(name: Word, misc: str) -> bool:
    """PADT tags a name X unless it is also an Arabic noun. PUD keeps the Penn tag NN for those, or the article."""
    return name.xpos == "NNP" and (not name.form.startswith("ال") or "_0" in misc)


def _arabic_token(words: list[Word]) -> Token:
    forms = [_PUNCTUATION.get(word.form, word.form) for word in words]
    restored = [
        Word(
            _restored(word, forms[:i], forms[i], forms[i + 1 :]),
            _PUNCTUATION.get(word.form, word.lemma),
            _padt_tag(word),
            NONE,
            word.feats,
        )
        for i, word in enumerate(words)
    ]
    return Token("".join(forms), tuple(restored))


def _restored(word: Word, before: list[str], form: str, after: list[str]) -> str:
    """A word as it is spelt without its clitics."""
    if before[-1:] == ["ل"] and form.startswith("ل") and not after and word.upos not in ("VERB", "PART", "ADP"):
        if not word.lemma.startswith("ل"):
            return "ا" + form
        return "ال" + form if "Definite=Def" in word.feats else form
    if not after or form in PROCLITICS:
        return form
    if form.endswith("ت") and word.upos != "VERB" and not word.lemma.endswith("ت"):
        return form if form.endswith("ات") and not word.lemma.endswith("اة") else form[:-1] + "ة"
    if form.endswith("ا") and word.lemma.endswith("ى"):
        return form[:-1] + "ى"
    return _FULL_FORMS.get(form) or re.sub("ا[ئؤ]$", "اء", form)


def _padt_tag(word: Word) -> str:
    if word.form in ("-", "الـ"):
        return "PUNCT" if word.form == "-" else "PART"
    if word.upos == "VERB" or (word.upos == "X" and FIXED_TAGS.get(word.form) != "NOUN"):
        return word.upos
    if word.form in FIXED_TAGS:
        return FIXED_TAGS[word.form]
    if word.form in ("ما", "من") and word.upos == "PRON":
        return "DET"
    if word.upos == "ADV":  # PADT tags an adverbial by what it is made from
        return "ADJ" if word.form.endswith("يا") else "NOUN"
    if word.upos == "AUX" and not word.form.startswith("ليس"):
        return "VERB"
    return "NOUN" if word.upos in ("DET", "PROPN") else word.upos


def english(path: Path) -> list[Sentence]:
    """Our tokeniser splits 's and n't itself, keeps "cannot" whole, and turns quotation marks towards their words."""
    return [
        [Token(word.form, (word,)) for token in sentence for word in _english_words(token, typeset=number % 4 > 0)]
        for number, sentence in enumerate(read_treebank(path))
    ]


def _english_words(token: Token, typeset: bool) -> list[Word]:
    if token.form.lower() == "cannot":
        return [token.words[0]._replace(form=token.form, lemma="cannot")]
    marks = {
        ('"', "``"): "“",
        ('"', "''"): "”",
        ("'", "``"): "‘",
        ("'", "''"): "’",
        ("'", "POS"): "’",
        ("-", "HYPH"): JOINER,
    }
    forms = [normalize(word.form) or word.form for word in token.words]
    return [
        word._replace(form=marks.get((form, word.xpos), form) if typeset else form)
        for form, word in zip(forms, token.words, strict=True)
    ]
