"""Rewriting a word at its two ends, which is how both clitics and lemmas are found."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from smt.arrays import Ids
from smt.corpus.text import Text
from smt.factors.labeller import candidate_rows

_LONGEST = 64  # a longer word, such as a URL, teaches no edit


class Edit(NamedTuple):
    """Put `front` in place of `old_front`, and `back` in place of `old_back`.

    Something must be left between the two, unless the edit replaces the `whole` word, and then nothing may be.
    """

    old_front: str = ""
    front: str = ""
    old_back: str = ""
    back: str = ""
    whole: bool = False
    lower: bool = False

    @classmethod
    def between(cls, word: str, result: str) -> "Edit":
        """The edit that keeps the longest stretch of `word`."""
        for size in range(len(word) if len(word) <= _LONGEST else 0, 0, -1):
            for start in range(len(word) - size + 1):
                front, core, back = result.partition(word[start : start + size])
                if core:
                    return cls(word[:start], front, word[start + size :], back)
        return cls() if word == result else cls(word, result, whole=True)

    @property
    def ends(self) -> tuple[str, str]:
        """Names for what it does at each end, as parts of a label."""
        return f"<{self.old_front}>{self.front}", f">{self.old_back}>{self.back}"

    def apply(self, word: str) -> str:
        core = word[len(self.old_front) : len(word) - len(self.old_back)]
        return self.front + (core.lower() if self.lower else core) + self.back


class Edits:
    """The edits that a stage chooses from. The first changes nothing, so every word has a choice."""

    def __init__(self, edits: Iterable[Sequence[object]]) -> None:
        self.edits = list(map(Edit._make, edits))
        if self.edits[0] != Edit():
            raise ValueError("the first edit must change nothing")

    @classmethod
    def collect(cls, seen: Sequence[Edit], least: int) -> tuple["Edits", Ids]:
        """The edits that are seen at least `least` times, and the number of each of `seen`, or -1."""
        common = dict.fromkeys([Edit(), *(edit for edit, count in Counter(seen).items() if count >= least)])
        numbers = {edit: number for number, edit in enumerate(common)}
        return cls(common), np.array([numbers.get(edit, -1) for edit in seen], np.int32)

    def fitting(self, words: Sequence[str]) -> tuple[Ids, Text]:
        """A group for each word, and for each group the edits that fit its words."""
        fronts, backs = self._ends
        groups: defaultdict[tuple[str, str, int], int] = defaultdict(lambda: len(groups))
        numbers = []
        for word in words:
            front, back = fronts.findall(word)[0], backs.findall(word[::-1])[0]
            numbers.append(groups[front, back, min(len(word), len(front) + len(back) + 1)])
        # No edit leaves something of an empty word, but the search needs a choice for it too.
        rows = [self._fitting(front, back[::-1], length) or [0] for front, back, length in groups]
        return np.array(numbers, np.int32), candidate_rows(rows)

    def _fitting(self, front: str, back: str, length: int) -> list[int]:
        return [
            number
            for i in range(len(front) + 1)
            for j in range(min(len(back), length - i) + 1)
            for number in self._by_ends.get((front[:i], back[len(back) - j :], i + j == length), ())
        ]

    @cached_property
    def _by_ends(self) -> dict[tuple[str, str, bool], list[int]]:
        numbers = defaultdict(list)
        for number, edit in enumerate(self.edits):
            numbers[edit.old_front, edit.old_back, edit.whole].append(number)
        return numbers

    @cached_property
    def _ends(self) -> tuple[re.Pattern[str], re.Pattern[str]]:
        """Patterns for the longest old front of a word, and for the longest old back of a reversed word."""
        return _longest({e.old_front for e in self.edits}), _longest({e.old_back[::-1] for e in self.edits})


def _longest(starts: set[str]) -> re.Pattern[str]:
    return re.compile(f"^(?:{'|'.join(map(re.escape, sorted(starts, reverse=True)))})")
