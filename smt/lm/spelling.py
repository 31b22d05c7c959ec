"""How an ARPA file keeps words apart from the model's own tokens.

A word spelt like one of those tokens, after any number of backslashes, is written with one backslash more.
"""

from smt._ext.ngram_query import END, START, UNKNOWN

RESERVED = {"<UNK>": UNKNOWN, "<unk>": UNKNOWN, "<s>": START, "</s>": END}
"""The tokens that are no words. The last spelling of each is the one that is written."""


def spell(word: str) -> str:
    return "\\" + word if word.lstrip("\\") in RESERVED else word


def word_spelt(spelling: str) -> str:
    return spelling[1:] if spelling.lstrip("\\") in RESERVED else spelling
