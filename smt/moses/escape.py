"""The entities with which Moses spells the characters that its formats reserve."""

import re

from smt.corpus.vocabulary import Vocabulary

_ENTITIES = {
    "&": "&amp;",
    "|": "&#124;",
    "<": "&lt;",
    ">": "&gt;",
    "'": "&apos;",
    '"': "&quot;",
    "[": "&#91;",
    "]": "&#93;",
}
_ESCAPES = str.maketrans(_ENTITIES)
_SYNTAX_ESCAPES = str.maketrans({character: _ENTITIES[character] for character in "|<>[]"})
# Older versions of Moses wrote the last three.
_CHARACTERS = {entity: character for character, entity in _ENTITIES.items()} | {
    "&bar;": "|",
    "&bra;": "[",
    "&ket;": "]",
}
_ENTITY = re.compile("|".join(_CHARACTERS))


def escape(word: str) -> str:
    """`word` as Moses wants it. Different words stay different, and none is markup such as <s>, ||| or [X]."""
    return word.translate(_ESCAPES)


def unescape(word: str) -> str:
    """The inverse of `escape`."""
    return _ENTITY.sub(lambda match: _CHARACTERS[match[0]], word)


def escape_syntax(word: str) -> str:
    """Escape only what Moses would take for markup. A word that is already escaped stays as it is."""
    return word.translate(_SYNTAX_ESCAPES)


def escaped(vocabulary: Vocabulary) -> Vocabulary:
    """The escaped words, with the same ids."""
    return Vocabulary(map(escape, vocabulary))
