"""A rough Latin spelling in which an Arabic word and the name or loan word that it writes come out alike."""

import re
import unicodedata
from collections.abc import Sequence

from smt.text.normalization import ARABIC_LETTERS

# Sounds that either script blurs share a letter. c stands for sh.
_ARABIC = "اأآةىع:a إيئ:i وؤ:u بپ:b تثط:t جغگ:g حه:h خقك:k دذض:d ر:r زظ:z سص:s شچ:c فڤ:f ل:l م:m ن:n ء:"
_LETTERS = str.maketrans(
    {letter: group.partition(":")[2] for group in _ARABIC.split() for letter in group.partition(":")[0]}
    | dict(zip("pvqjeyow٠١٢٣٤٥٦٧٨٩", "bfkgiiuu0123456789", strict=True))
    | {"x": "ks"}
)
_RULES = [
    (re.compile(pattern, re.MULTILINE), replacement)
    for pattern, replacement in (
        ("[\u0300-\u036f]|^ال(?=...)|(?<=..[^aeiou\n])e$", ""),
        ("ph", "f"),
        ("(?<=[tkgd])h", ""),
        ("c(?=[eiy])", "s"),
        ("c(?!h)", "k"),
        ("[cs]h|t(?=ion)|تش", "c"),
    )
]
_DOUBLED = re.compile(r"([a-z])\1+")
_ARABIC_LETTER = re.compile(f"[{ARABIC_LETTERS}]")


def romanize(words: Sequence[str]) -> list[str]:
    """Lower-case words of either script. Letters of any other stay as they are."""
    text = "".join(f"{word}\n" for word in words)
    text = re.sub("[\xc0-\u024f]", lambda match: unicodedata.normalize("NFD", match[0]), text)
    for pattern, replacement in _RULES:
        text = pattern.sub(replacement, text)
    return _DOUBLED.sub(r"\1", text.translate(_LETTERS)).split("\n")[:-1]


def mostly_arabic(words: Sequence[str]) -> bool:
    return 2 * sum(bool(_ARABIC_LETTER.match(word)) for word in words) > len(words)
