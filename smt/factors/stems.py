"""Snowball stems."""

import threading
from collections.abc import Callable

import Stemmer

from smt.errors import SmtError


def stemmer(lang: str) -> Callable[[str], str]:
    """A function from a word to its lower-case stem, which is never empty. Threads may share it."""
    try:
        snowball = Stemmer.Stemmer(lang, maxCacheSize=0)
    except (KeyError, UnicodeError):
        known = ", ".join(name for name in Stemmer.algorithms() if "porter" not in name)
        raise SmtError(
            f"There is no stemmer for {lang!r}. Use another factor, or the code of one of: {known}."
        ) from None
    lock = threading.Lock()

    def stem(word: str) -> str:
        with lock:
            return str(snowball.stemWord(word.lower())) or word

    return stem
