"""Splits text into words and punctuation.

Each chunk, a run of characters between spaces, is split by itself, so a corpus is tokenised once per distinct chunk.
"""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

from smt.text.normalization import ARABIC_LETTERS, normalize

JOINER = "\u2010"
"""The token for a hyphen inside a word that was split. Normalised text never holds this character."""
OPENING_QUOTES = {'"': "“", "'": "‘"}
CLOSING_QUOTES = {'"': "”", "'": "’"}
OPENERS = "([{¿¡$£€¥"
CLOSERS = ")]}.,;:!?…،؛؟%٪"
ENGLISH_CLITIC = re.compile(r"(?i)n't|'(?:s|re|ve|ll|d|m)")

_MARKS = re.escape(OPENERS + CLOSERS + "\"'/-—•")
_OTHER = f"[^{_MARKS}{ARABIC_LETTERS}\\s]"  # anything else is part of a word, so c++, a|b and <s> stay whole
_ARABIC = f"[{ARABIC_LETTERS}]"
_URL_PART = f"""[^\\s"()<>{re.escape("،؛؟")}]"""
_TOKEN = re.compile(
    rf"""
      (?P<whole>
          (?i:[a-z]+://|www\.) (?:{_URL_PART}|\({_URL_PART}*\))+ (?<![.,;:!?'\]])
        | </[a-zA-Z][\w:-]*> | &\#?\w+; | \[\d+\]
        | (?:[A-Za-z]\.){{2,}}(?!\w) | (?i:mrs?|ms|dr|prof|vs)\.(?!\w)
        | (?:US|HK|[ACS])\$(?=\d|$)
        | ^(?i:'(?:s|re|ve|ll|d|m))$
        | \.{{2,}} | -{{2,}}
      )
    | (?P<word>
        (?: (?<![^(\["'])(?:[-.](?=\d)|/(?=[A-Za-z])) )?   # a sign, a bare decimal point or a path's root
        (?: {_ARABIC}+ | {_OTHER}+ )
        (?: - (?:{_ARABIC}+|{_OTHER}+)
          | (?<=\d) [,:،] \d{_OTHER}*
          | (?<!{_ARABIC}) [./'] {_OTHER}+
        )*
      )
    | \S
    """,
    re.VERBOSE,
)
# Most chunks need neither normalising nor _TOKEN. A full stop may belong to its word, as in Mr.
_PLAIN = re.compile("([a-zA-Z0-9]+|[\u0621-\u063f\u0641-\u064a]+)([,;:!?،؛؟]?)")
_DIGIT = re.compile(r"\d")
_FINAL_CLITIC = re.compile(rf"(?i)(.*?[^\W_])({ENGLISH_CLITIC.pattern.removeprefix('(?i)')})")
# Between words, after a number and within a range of years; COVID-19 and ES-10/15 are names and stay whole.
_SPLIT_HYPHEN = re.compile(r"(?<=\w)-(?=[^\W\d_]{2})|(?<=[^\W\d_]{2})-(?=[^\W\d_])|(?<=^\d{4})-(?=\d{4}$)")


@dataclass(frozen=True)
class Tokenizer:
    """Normalises and tokenises. Tokens keep their case, and Arabic words their clitics.

    A quotation mark becomes “ or ‘ before a word and ” or ’ after one, however it was typed.

    Attributes:
        lang: English also splits off 's, n't and the like.
        splits_compound: Decides from a compound and its parts whether to split it, with JOINER between them.
    """

    lang: str
    splits_compound: Callable[[str, Sequence[str]], bool] | None = None

    def tokenize(self, line: str) -> list[str]:
        return [token for chunk in line.split() for token in self.split_chunk(chunk)]

    def split_chunk(self, chunk: str) -> list[str]:
        if plain := _PLAIN.fullmatch(chunk):
            return [plain[1], plain[2]] if plain[2] else [chunk]
        tokens: list[str] = []
        for part in normalize(chunk).split():
            found: list[str] = []
            for match in _TOKEN.finditer(part):
                found += self._split_word(match[0]) if match["word"] and not match[0].isalnum() else [match[0]]
            tokens += _direct_quotes(found) if '"' in found or "'" in found else found
        return tokens

    def _split_word(self, word: str) -> Iterator[str]:
        if "@" in word or word.startswith("/") or ("/" in word and _DIGIT.search(word)):
            yield word  # an address, a path or a document symbol
            return
        for piece in re.split("(/)", word):
            clitic = _FINAL_CLITIC.fullmatch(piece) if self.lang == "en" else None
            stem = clitic[1] if clitic else piece
            parts = _SPLIT_HYPHEN.split(stem) if self.splits_compound and "." not in stem else ()
            if self.splits_compound and parts[1:] and self.splits_compound(stem, parts):
                stem = f" {JOINER} ".join(parts)
            yield from stem.split()
            if clitic:
                yield clitic[2]


def _direct_quotes(tokens: list[str]) -> list[str]:
    """Turn each quotation mark of one chunk towards its word. One that stands alone stays straight."""
    if len(tokens) == 1:
        return tokens
    directed, before_word = [], False
    for token in reversed(tokens):
        if token in OPENING_QUOTES:
            directed.append((OPENING_QUOTES if before_word else CLOSING_QUOTES)[token])
        else:
            directed.append(token)
            before_word = token not in CLOSERS
    return directed[::-1]
