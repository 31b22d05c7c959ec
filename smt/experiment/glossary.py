"""Terms whose translation the user prescribes."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from smt.corpus.files import StrPath, display_name, read_lines
from smt.errors import SmtError


class Match(NamedTuple):
    """The source tokens from `start` up to `end` are a term. The decoder chooses among its `translations`."""

    start: int
    end: int
    translations: Sequence[str]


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
    """Finds terms whatever their letter case, quotes and hyphens."""

    def __init__(
        self, entries: Mapping[str, str] | Iterable[tuple[str, str]], tokenize: Callable[[str], list[str]]
    ) -> None:
        self._terms: dict[tuple[str, ...], list[str]] = {}
        lengths: dict[str, set[int]] = {}
        for term, translation in entries.items() if isinstance(entries, Mapping) else entries:
            if key := tuple(token.lower() for token in tokenize(term)):
                translations = self._terms.setdefault(key, [])
                if (typed := " ".join(translation.split())) not in translations:
                    translations.append(typed)
                lengths.setdefault(key[0], set()).add(len(key))
        self._lengths = {first: sorted(sizes, reverse=True) for first, sizes in lengths.items()}

    def matches(self, words: Sequence[str]) -> Iterator[Match]:
        """The terms among lower-cased `words`, from the left, the longest at each place."""
        end = 0
        for start, word in enumerate(words):
            for length in self._lengths.get(word, ()) if start >= end else ():
                if start + length <= len(words) and (found := self._terms.get(tuple(words[start : start + length]))):
                    end = start + length
                    yield Match(start, end, found)
                    break
