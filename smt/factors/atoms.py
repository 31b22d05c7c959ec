"""What a tagger can see of a word, each thing as a 32-bit hash called an atom.

An atom's name is a source and, optionally, a respelling of the word: `text` is the word, `text(-3:)` its last three
letters, and `tags(ال+1:)` what the lexicon `tags` says of the word with ال in place of its first letter.

| Source | Gives |
|---|---|
| written | the token as it came |
| cased | the same, normalised |
| text | the same, folded: see `fold` |
| shape, length | of the normalised token |
| a lexicon's name | its entry for the folded token |
| anything else | a number that an earlier stage gives, such as `tag` |
"""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import TypeAlias

import numpy as np

from smt._ext.tagger_atoms import Spellings
from smt.arrays import Array, Ids
from smt.text.normalization import normalize, replacer

Lookup: TypeAlias = Callable[[Array], Array]
"""From the hashes of folded words to their entries in a lexicon."""

_NAME = re.compile(r"(\w+)(?:\((?:(\w+)\+)?(-?\d)?:(-?\d)?(?:\+(\w+))?\))?")
# Treebanks and typists disagree on these. İ is here because its lower case is two characters.
_fold = replacer(dict(zip("أإآى،؛؟٪İ0123456789٠١٢٣٤٥٦٧٨٩", "اااي,;?%i" + "0" * 20, strict=True)))
_LONGEST = 12


def fold(text: str) -> str:
    """Lower case with one spelling of alef, of ya and of digits. Each letter keeps its place."""
    return _fold(text).lower()


def parse_name(name: str) -> tuple[str, tuple[str, int, int | None, str]]:
    """An atom's source, and its respelling as the arguments of `Spellings.slices`."""
    match = _NAME.fullmatch(name)
    if not match:
        raise ValueError(f"{name!r} names no atom")
    source, before, start, stop, after = match.groups("")
    return source, (before, int(start or 0), int(stop) if stop else None, after)


class Forms:
    """Some distinct tokens, in the three spellings that atoms read."""

    def __init__(self, written: Sequence[str]) -> None:
        self.written = written
        normal = normalize("\n".join(written)).split("\n") if written else []
        self.cased = [form or original for form, original in zip(normal, written, strict=True)]
        self.text = fold("\n".join(self.cased)).split("\n") if written else []

    @cached_property
    def spellings(self) -> dict[str, Spellings]:
        return {"written": Spellings(self.written), "cased": Spellings(self.cased), "text": Spellings(self.text)}


@dataclass(frozen=True)
class Words:
    """The things that a stage tells apart: word `i` has the form `rows[i]` and the values `given[name][i]`."""

    forms: Forms
    rows: Ids
    lexicons: Mapping[str, Lookup]
    given: Mapping[str, Array] = field(default_factory=dict)

    @property
    def each(self) -> Ids:
        """The words' own numbers."""
        return np.arange(len(self.rows), dtype=np.int32)

    def offers(self, source: str) -> bool:
        return source in {"shape", "length", *self.forms.spellings, *self.lexicons, *self.given}

    def atoms(self, names: Sequence[str]) -> Array:
        """A row for each word and a column for each name."""
        table = np.empty((len(names), len(self.rows)), np.uint32)
        for column, name in zip(table, names, strict=True):
            column[:] = self._atom(name)
        return np.ascontiguousarray(table.T)

    def _atom(self, name: str) -> Array:
        source, respelling = parse_name(name)
        spellings = self.forms.spellings
        if source in self.given:
            return self.given[source]
        if source in self.lexicons:
            return self.lexicons[source](spellings["text"].slices(*respelling)[self.rows])
        if source == "shape":
            return spellings["cased"].shapes()[self.rows]
        if source == "length":
            return np.minimum(np.fromiter(map(len, self.forms.text), np.int64), _LONGEST)[self.rows]
        return spellings[source].slices(*respelling)[self.rows]
