"""One spelling for text that looks, or means, the same.

Full NFKC is avoided: it would turn 10² into 102.
"""

import re
import unicodedata
from collections.abc import Callable, Mapping
from functools import partial

ARABIC_LETTERS = "\u0620-\u064a\u066e-\u06d3\u0750-\u077f"
SINGLE_QUOTES = "'’‘‚‛ʼ`´‹›"
DOUBLE_QUOTES = '"“”„‟ˮ«»'
_HYPHENS = "\u2010\u2011\u2012\u2013\u2212"
_TATWEEL = "\u0640"


def replacer(characters: Mapping[str, str]) -> Callable[[str], str]:
    """Like `str.translate`, which looks up every character of text that is not ASCII and is several times slower."""
    return partial(re.compile(f"[{re.escape(''.join(characters))}]").sub, lambda match: characters[match[0]])


_fold = replacer(
    {"\u0671": "\u0627"}
    | dict.fromkeys(SINGLE_QUOTES, "'")
    | dict.fromkeys(DOUBLE_QUOTES, '"')
    | dict.fromkeys(_HYPHENS, "-")
)
# Controls and format characters. A zero-width joiner stays where it holds an emoji together.
_INVISIBLE = re.compile(
    "[\x00-\x08\x0e-\x1b\x7f-\x84\x86-\x9f\xad\u034f\u0600-\u0605\u061c\u180e\u200b\u200c\u200e\u200f\u202a-\u202e"
    "\u2060-\u206f\ufeff\ufff9-\ufffb]|\u200d(?![\u2600-\u27bf\U0001f300-\U0001faff])"
)
_VOWEL_MARKS = re.compile("[\u0610-\u061a\u064b-\u065f\u0670\u06d6-\u06ed\ufe70-\ufe7f]")
_PRESENTATION_FORMS = re.compile("[\ufb00-\ufdff\ufe80-\ufefc\uff01-\uff5e]+")
_LONE_HEH = re.compile("(?<![\\w])\ufeeb(?![\\w])")
_STRETCHED_WORD = re.compile(f"[{ARABIC_LETTERS}]*{_TATWEEL}[{ARABIC_LETTERS}]*")
# A prefix written before a number or a foreign word, or a letter that labels an item, ends in a tatweel.
_SPELT_WITH_TATWEEL = re.compile("[وف]?(?:[بلك]|[بك]?ال|لل)|[جه]")


def language_of(code: str) -> str:
    """The language of a code such as EN or ar-EG."""
    return code.lower().replace("_", "-").split("-")[0]


def _unstretch(match: re.Match[str]) -> str:
    letters = match[0].replace(_TATWEEL, "")
    if not letters:
        return "-"  # a tatweel by itself is typed for a dash
    return letters + _TATWEEL if match[0].endswith(_TATWEEL) and _SPELT_WITH_TATWEEL.fullmatch(letters) else letters


def normalize(text: str) -> str:
    """Drop vowel marks, tatweel and invisible characters, and fold presentation forms, quotes and hyphens.

    Hamza, alef maqsura, ta marbuta, digits and letter case stay as written.
    """
    text = _LONE_HEH.sub("ه" + _TATWEEL, _INVISIBLE.sub("", text))
    text = _PRESENTATION_FORMS.sub(lambda match: unicodedata.normalize("NFKC", match[0]), text)
    # Composing first saves a hamza or madda that was typed as a separate mark.
    text = _VOWEL_MARKS.sub("", unicodedata.normalize("NFC", text))
    if _TATWEEL in text:
        text = _STRETCHED_WORD.sub(_unstretch, text)
    return _fold(text)
