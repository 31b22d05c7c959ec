"""The tokens that scores count. They are apart from a model's own, so that no system gains from its text pipeline."""

import string
import unicodedata
from collections.abc import Callable
from functools import cache
from typing import Literal, TypeAlias

Tokenization: TypeAlias = Literal["canonical", "13a", "intl", "none"]
Tokenizer: TypeAlias = Callable[[str], list[str]]

_TATWEEL = "\u0640"
_ASCII_LOWER = str.maketrans(string.ascii_uppercase, string.ascii_lowercase)
# In mteval's order, which reads "&amp;lt;" as "<".
_MTEVAL_MARKUP = {"<skipped>": "", "&quot;": '"', "&amp;": "&", "&lt;": "<", "&gt;": ">", "&apos;": "'"}


class _CanonicalForms(dict[int, str]):
    """A table for `str.translate` that classifies each character when it is first met."""

    def __missing__(self, code: int) -> str:
        form = chr(code)
        category = unicodedata.category(form)
        if category in ("Mn", "Cf") or form == _TATWEEL:
            form = ""
        elif category.startswith(("P", "S")):
            form = f" {form} "
        self[code] = form
        return form


_CANONICAL_FORMS = _CanonicalForms()


def canonical_tokens(line: str) -> list[str]:
    """Lower-cased NFKC words without vowel marks, tatweel or invisible characters, and each mark or symbol by itself.

    Clitics stay attached, and hamza, alef maqsura and ta marbuta stay as written.
    """
    return unicodedata.normalize("NFKC", line).lower().translate(_CANONICAL_FORMS).split()


@cache
def _mteval_splitters() -> dict[str, Callable[[str], str]]:
    from sacrebleu.tokenizers.tokenizer_13a import Tokenizer13a
    from sacrebleu.tokenizers.tokenizer_intl import TokenizerV14International

    return {"13a": Tokenizer13a(), "intl": TokenizerV14International()}


def _tokens_13a(line: str) -> list[str]:
    """mteval-v13a's default, which lowers A to Z and no other letter."""
    return _mteval_splitters()["13a"](line).translate(_ASCII_LOWER).split()


def _tokens_intl(line: str) -> list[str]:
    """mteval-v13a's --international-tokenization."""
    for markup, text in _MTEVAL_MARKUP.items():
        line = line.replace(markup, text)
    # Unlike Python, Perl lowers a final capital sigma as it does any other.
    return _mteval_splitters()["intl"](line).replace("Σ", "σ").lower().split()


TOKENIZERS: dict[str, Tokenizer] = {
    "canonical": canonical_tokens,
    "13a": _tokens_13a,
    "intl": _tokens_intl,
    "none": str.split,
}
MTEVAL_TOKENIZATIONS = ("13a", "intl")


def default_tokenization(lang: str) -> Tokenization:
    """13a splits off no Arabic punctuation, and the canonical form drops marks that other scripts spell with."""
    return "canonical" if lang.lower() == "ar" else "13a"
