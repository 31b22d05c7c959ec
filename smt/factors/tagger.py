"""What every tagger offers. Python works once per distinct analysis; only kernels and numpy touch each token."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from functools import partial
from itertools import pairwise
from typing import ClassVar

import numpy as np

from smt._ext.tagger_atoms import number_pairs
from smt.arrays import Ids, Offsets, even_ranges, gather_runs
from smt.corpus.conllu import Word, fuse
from smt.corpus.text import Text
from smt.corpus.vocabulary import Vocabulary
from smt.errors import SmtError
from smt.work import IN_MEMORY, Progress, Workspace, counted, silent


class Tagger(ABC):
    """Splits tokens into words and analyses those. `penn` says that "pos" is the Penn tag, not the universal one."""

    penn: bool
    job_tokens: ClassVar[int] = 1 << 20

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
        self, text: Text, places: Ids, factors: Sequence[str], *, threads: int | None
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
        self,
        text: Text,
        factors: Sequence[str],
        *,
        threads: int | None = None,
        workspace: Workspace = IN_MEMORY,
        progress: Progress = silent,
    ) -> dict[str, Text]:
        """One value of each factor per token of `text`, with the same offsets. No value holds white space or "|"."""
        self.require(factors)
        if not factors:
            return {}
        ranges = even_ranges(text.offsets, self.job_tokens, spread=2)
        parts = (text.part(*rows).compacted() for rows in ranges)
        tagged = workspace.map(partial(self._tag_part, factors, threads), parts, threads if ranges[1:] else 1)
        vocabularies = {name: Vocabulary() for name in factors}
        ids = [
            workspace.keep({name: part[name].renumbered(vocabularies[name]).ids for name in factors})
            for part in counted(tagged, progress, "Tagging", len(ranges))
        ]
        return {name: Text(np.concatenate([p[name] for p in ids]), text.offsets, v) for name, v in vocabularies.items()}

    def _tag_part(self, factors: Sequence[str], threads: int | None, text: Text) -> dict[str, Text]:
        rows, pieces = self.split(text, threads=threads)
        positions, ends = gather_runs(pieces.offsets, rows)
        words = Text(pieces.ids[positions], ends[text.offsets], pieces.vocabulary)
        places = places_in(pieces.offsets)[positions]
        ids, analyses = self.analyse(words, places, factors, threads=threads)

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
