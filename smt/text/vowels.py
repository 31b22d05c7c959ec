"""The usual spelling of Arabic words, with the marks that normalising drops."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable

from smt.text.normalization import ARABIC_LETTERS, normalize

_MARKS = "\u064b-\u0652\u0670"
_WORD = re.compile(f"[{ARABIC_LETTERS}][{ARABIC_LETTERS}{_MARKS}]*")
_MARK = re.compile(f"[{_MARKS}]")


def usual_vowels(chunks: Iterable[tuple[str, int]]) -> list[str]:
    """The words that a text mostly writes with marks, each in its commonest form, given its counted chunks."""
    forms: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for chunk, count in chunks:
        for word in _WORD.findall(chunk):
            forms[_MARK.sub("", word)][word] += count
    commonest = (counts.most_common(1)[0][0] for counts in forms.values())
    return [word for word in commonest if _MARK.search(word) and normalize(word) == without_vowels(word)]


def without_vowels(word: str) -> str:
    return _MARK.sub("", word)
