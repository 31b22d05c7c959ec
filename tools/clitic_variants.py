"""Rewrites labelled Arabic sentences to have more clitics.

In Wikipedia, a token that is seen only once is mostly a foreign name. A tagger that learnt from it alone would leave
whole the rare forms of common words, such as وبتقاريرها, which are the ones that most need splitting.
"""

from random import Random

from smt.corpus.conllu import Sentence, Token, Word
from smt.text.clitics import PROCLITICS, join_clitics, mark_clitics

_PRONOUNS = {
    "ه": "Gender=Masc|Number=Sing|Person=3",
    "ها": "Gender=Fem|Number=Sing|Person=3",
    "هم": "Gender=Masc|Number=Plur|Person=3",
    "هما": "Number=Dual|Person=3",
    "هن": "Gender=Fem|Number=Plur|Person=3",
    "نا": "Number=Plur|Person=1",
}


def with_more_clitics(sentence: Sentence, random: Random) -> Sentence:
    """Half of the words that a clitic could stand for become that clitic, so the grammar stays about right."""
    tokens: Sentence = []
    for token in sentence:
        while tokens and random.random() < 0.5 and (words := _merged(tokens[-1].words, token.words, random)):
            tokens.pop()
            token = Token(join_clitics(mark_clitics([word.form for word in words]))[0], words)
        tokens.append(token)
    return tokens


def _merged(first: tuple[Word, ...], second: tuple[Word, ...], random: Random) -> tuple[Word, ...]:
    """The words of one token in place of two, or none."""
    *before, last = first
    head = second[0]
    if last.form in ("،", "أو", "ثم") and not before and head.upos in ("NOUN", "ADJ", "VERB", "ADP", "AUX"):
        return Word("و", upos="CCONJ"), *second
    if not all(word.form in PROCLITICS for word in before):
        return ()
    if last.form in ("في", "إلى", "من", "على") and last.upos == "ADP" and head.upos == "NOUN":
        return *before, Word(random.choice("بل"), upos="ADP"), *second
    if last.form in ("لا", "قد", "سوف") and head.upos == "VERB" and "Aspect=Imp" in head.feats:
        return *before, Word("س", upos="AUX"), *second
    definite_noun = len(second) == 1 and head.upos == "NOUN" and head.form.startswith("ال")
    if definite_noun and last.upos in ("NOUN", "VERB") and not last.form.startswith("ال"):
        pronoun, case = random.choice(list(_PRONOUNS)), "Gen" if last.upos == "NOUN" else "Acc"
        return *first, Word(pronoun, upos="PRON", feats=f"Case={case}|{_PRONOUNS[pronoun]}")
    return ()
