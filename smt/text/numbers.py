"""Tells when two tokens hold the same number, whatever their digits and separators."""

import re
import unicodedata
from hashlib import blake2b

_DIGITS = re.compile(r"\d+")
_THOUSANDS = re.compile(r"(?<![\d.,/])\d{1,3}(?:[,٬]\d{3})+(?![\d/])")
_SHORT_YEARS = re.compile(r"(?<![\d/])(19|20)(\d\d)([/-])(\d\d)$")
_SYMBOL = re.compile(r"(?i)^[a-z]+/.*\d|://|^www\.|.@.")


def _both_years(match: re.Match[str]) -> str:
    century, first, separator, second = match.groups()
    return f"{century}{first}{separator}{century}{second}" if int(second) == int(first) + 1 else match[0]


def number_mark(token: str) -> int:
    """0 for a token without digits; otherwise a 64-bit hash of its groups of digits, in order.

    3.5, 3,5 and ٣٫٥ have one mark, as do 1,250 and 1250, P-3 and ف-3, and 2019/20 and 2019/2020. A document
    symbol, a URL or an e-mail address shares its mark with no other spelling.
    """
    if token.isalpha():
        return 0
    if _SYMBOL.search(token):
        return _digest(token)
    token = _SHORT_YEARS.sub(_both_years, _THOUSANDS.sub(lambda match: re.sub(r"\D", "", match[0]), token))
    groups = ["".join(str(unicodedata.digit(digit)) for digit in group) for group in _DIGITS.findall(token)]
    return _digest(" ".join(groups)) if groups else 0


def _digest(text: str) -> int:
    return int.from_bytes(blake2b(text.encode(), digest_size=8).digest())
