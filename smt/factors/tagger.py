"""What every tagger offers. Python works once per distinct analysis; only kernels and numpy touch each token."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from smt._ext.tagger_atoms import number_pairs
from smt.arrays import Ids, Offsets, gather_runs
from smt.corpus.conllu import Word, fuse
from smt.corpus.text import Text
from smt.errors import SmtError
from smt.work import Progress, silent


class Tagger(ABC):
    """Splits tokens into words and analyses those. `penn` says that "pos" is the Penn tag, not the universal one."""

    penn: bool

    @property
    @abstractmethod
    def factors(self) -> tuple[str, ...]:
        """Which of "pos", "lemma" and "morph" it can give."""

    def split(self, text: Text, *, threads: int | None = None) -> tuple[Ids, Text]:
        """A row for each token of `text`, and a Text whose rows hold those tokens' words."""
        size = len(text.vocabulary)
        return text.ids, Text(np.arange(size, dtype=np.int32), np.arange(size + 1), text.vocabulary)

    @abstractmethod
    def analyse(
        self, text: Text, places: Ids, factors: Sequence[str], *, threads: int | None, progress: Progress
    ) -> tuple[Ids, list[Word]]:
        """For each word of `text`, an index into the distinct analyses, which fill what `factors` need."""

    def require(self, factors: Sequence[str]) -> None:
        """Refuse a factor that it cannot give."""
        for factor in factors:
            if factor not in self.factors:
                raise SmtError(
                    f"This tagger gives {', '.join(self.factors)}, but not {factor!r}. "
                    "Leave that factor out, or use a tagger whose treebank has it."
                )

    def annotate(
        self, text: Text, factors: Sequence[str], *, threads: int | None = None, progress: Progress = silent
    ) -> dict[str, Text]:
        """One value of each factor per token of `text`, with the same offsets. No value holds white space or "|"."""
        self.require(factors)
        if not factors:
            return {}
        progress("Tagging", 0, 0)
        rows, pieces = self.split(text, threads=threads)
        positions, ends = gather_runs(pieces.offsets, rows)
        words = Text(pieces.ids[positions], ends[text.offsets], pieces.vocabulary)
        places = places_in(pieces.offsets)[positions]
        ids, analyses = self.analyse(words, places, factors, threads=threads, progress=progress)

        numbers, firsts = number_runs(ids, ends)
        positions, offsets = gather_runs(ends, firsts)
        flat = [analyses[i] for i in ids[positions].tolist()]
        tokens = [flat[start:end] for start, end in pairwise(offsets.tolist())]
        values = {factor: Text.from_sentences([[fuse(t, factor, self.penn) for t in tokens]]) for factor in factors}
        return {factor: Text(value.ids[numbers], text.offsets, value.vocabulary) for factor, value in values.items()}


def places_in(ends: Offsets) -> Ids:
    """For each word of the tokens that `ends` bounds: 1 if another precedes it in its token, plus 2 if one follows."""
    places = np.full(ends[-1], 3, np.int32)
    places[ends[:-1]] -= 1
    places[ends[1:] - 1] -= 2
    return places


def number_runs(ids: Ids, ends: Offsets) -> tuple[Ids, Offsets]:
    """Like `number_pairs`, for the runs `ids[ends[i]:ends[i + 1]]`, none of which is empty."""
    lengths, numbers = np.diff(ends), ids[ends[:-1]]
    for position in range(1, lengths.max(initial=0)):
        longer = np.flatnonzero(lengths > position)
        numbers[longer] = numbers.max() + 1 + number_pairs(numbers[longer], ids[ends[longer] + position])[0]
    return number_pairs(numbers, numbers)
