"""Terms whose translation the user prescribes."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from smt.corpus.files import StrPath, display_name, read_lines
from smt.errors import SmtError


class Term(NamedTuple):
    """A prescribed translation as the user typed it, and its words factor by factor."""

    typed: str
    words: Sequence[Sequence[str]]


def read_glossary(path: StrPath, encoding: str = "utf-8") -> list[tuple[str, str]]:
    """A file with a term, a tab and its translation on each line. Blank lines are skipped."""
    entries = []
    for number, line in enumerate(read_lines(path, encoding), 1):
        if line.strip():
            cells = [cell.strip() for cell in line.rstrip().split("\t")]
            if len(cells) != 2 or not all(cells):
                raise SmtError(f"{display_name(path)}, line {number}: write a term, one tab, and its translation.")
            entries.append((cells[0], cells[1]))
    return entries


class Glossary:
    """Finds terms, given as tokens, whatever their letter case."""

    def __init__(self, entries: Iterable[tuple[Sequence[str], Term]]) -> None:
        self._terms: dict[tuple[str, ...], dict[str, Term]] = {}
        lengths: dict[str, set[int]] = {}
        for tokens, translation in entries:
            if key := tuple(token.lower() for token in tokens):
                self._terms.setdefault(key, {})[translation.typed] = translation
                lengths.setdefault(key[0], set()).add(len(key))
        self._lengths = {first: sorted(sizes, reverse=True) for first, sizes in lengths.items()}

    def matches(self, tokens: Sequence[str]) -> Iterator[tuple[int, int, Iterable[Term]]]:
        """Each term's start, end and translations, from the left, the longest at each place."""
        words, end = [token.lower() for token in tokens], 0
        for start, word in enumerate(words):
            for length in self._lengths.get(word, ()) if start >= end else ():
                if start + length <= len(words) and (found := self._terms.get(tuple(words[start : start + length]))):
                    end = start + length
                    yield start, end, found.values()
                    break
