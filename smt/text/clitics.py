"""Marking Arabic clitics that were split off their word, and joining them to it again.

As in the Penn Arabic Treebank, وبمكتبتهم is و+ ب+ مكتبة +هم: the article stays, and the host is spelt as it is alone.
"""

import re
from collections.abc import Iterable, Sequence

from smt.text.normalization import ARABIC_LETTERS

HOST, PROCLITIC, ENCLITIC = range(3)
PROCLITICS = frozenset("وفبكلس")
ENCLITICS = frozenset({"ه", "ها", "هما", "هم", "هن", "ك", "كما", "كم", "كن", "ي", "ني", "نا", "ما", "من", "لا"})
FALSE_ARTICLE = re.compile("الت(?:زام|حاق|ماس|قا[ءط]|باس|فا[فت]|هاب|حام|صاق|ئام)")
"""The verbal nouns, such as التزام, that only look as if they began with the article."""

_PROCLITIC = re.compile(f"[{ARABIC_LETTERS}]\\+")
_ENCLITIC = re.compile(f"\\+[{ARABIC_LETTERS}]+")
_ARABIC_LETTER = re.compile(f"[{ARABIC_LETTERS}]")
_BEFORE_ENCLITIC = {"على": "علي", "إلى": "إلي", "الى": "الي", "لدى": "لدي"}
_MERGED = {("من", "ما"): "مما", ("من", "من"): "ممن", ("عن", "ما"): "عما", ("عن", "من"): "عمن", ("أن", "لا"): "ألا"}


def role_of(token: str) -> int:
    """HOST, or PROCLITIC or ENCLITIC for a token that is marked as one."""
    return PROCLITIC if _PROCLITIC.fullmatch(token) else ENCLITIC if _ENCLITIC.fullmatch(token) else HOST


def mark_clitics(words: Sequence[str]) -> list[str]:
    """The words of one token, with a + on the side where each clitic was attached."""
    host = next((i for i, word in enumerate(words[:-1]) if word not in PROCLITICS), len(words) - 1)
    if host and words[host] in ENCLITICS and words[host - 1] in "بلك":
        host -= 1  # in له, the preposition carries the pronoun
    return [*(f"{word}+" for word in words[:host]), words[host], *(f"+{word}" for word in words[host + 1 :])]


def join_clitics(tokens: Iterable[str]) -> list[str]:
    """Undo `mark_clitics` over a sentence. A clitic with nothing to join loses its mark all the same."""
    joined: list[str] = []
    front = ""
    host = ""  # the end of joined[-1] that is its host, while no enclitic has followed it
    for token in tokens:
        role = role_of(token) if "+" in token else HOST
        if role == PROCLITIC:
            front += token[0]
        elif role == ENCLITIC and joined and not front and _ARABIC_LETTER.match(joined[-1][-1:]):
            joined[-1] = joined[-1].removesuffix(host) + _with_enclitic(host, token[1:])
            host = ""
        else:
            host = token[1:] if role == ENCLITIC else token
            if front and not _ARABIC_LETTER.match(host):
                joined.append(front if front[-1] in "وف" else f"{front}\u0640")  # as in بـ 390
                front = ""
            if front.endswith("ل") and host.startswith("ال") and not FALSE_ARTICLE.match(host):
                host = host[2:] if host.startswith("الل") else host[1:]
            joined.append(front + host)
            front = ""
    return [*joined, front] if front else joined


def _with_enclitic(host: str, enclitic: str) -> str:
    if (host, enclitic) in _MERGED:
        return _MERGED[host, enclitic]
    if host in _BEFORE_ENCLITIC:
        return _BEFORE_ENCLITIC[host] + enclitic.removeprefix("ي")
    for alone, bound in ("ة", "ت"), ("ى", "ا"), ("اء", "ائ"), ("وا", "و"):  # hamza's seat depends on case: ئ is usual
        if host.endswith(alone):
            return host.removesuffix(alone) + bound + enclitic
    return host + enclitic
