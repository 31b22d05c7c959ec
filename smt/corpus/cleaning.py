"""Which pairs of a parallel corpus are fit to learn from."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from smt.arrays import Bools, Offsets
from smt.errors import SmtError

_ARABIC_SCRIPT_LANGUAGES = {"ar", "fa", "ur", "ps", "ckb", "sd", "ug"}
_ARABIC_LETTER = re.compile("[\u0620-\u06d3\ufb50-\ufefc]")
_LETTER = re.compile(r"[^\W\d_]")
_SPLITTABLE = 10
_SAMPLE = 1000


@dataclass(frozen=True)
class CleanSettings:
    """A pair is dropped if a side has over `max_length` tokens, or over `max_ratio` times as many as the other.

    With `split_long`, pairs of up to ten times `max_length` stay, to be cut once they are aligned.
    """

    max_length: int = 100
    max_ratio: float = 9.0
    split_long: bool = False

    def __post_init__(self) -> None:
        if self.max_length < 1 or not self.max_ratio >= 1:
            raise SmtError("Cleaning would drop every pair. Give a max_length and a max_ratio of at least 1.")


@dataclass(frozen=True)
class Cleaning:
    """Which pairs stay, and how many of the others went for each reason."""

    kept: Bools
    dropped: dict[str, int]

    def without(self, reason: str, faulty: Bools) -> "Cleaning":
        """Drop more pairs. `faulty` has a flag for each pair that is kept so far."""
        kept = self.kept.copy()
        kept[self.kept] = ~faulty
        return Cleaning(kept, self.dropped | {reason: int(np.count_nonzero(faulty))})

    def __str__(self) -> str:
        reasons = ", ".join(f"{count:,} {reason.replace('_', ' ')}" for reason, count in self.dropped.items())
        return f"Kept {self.kept.sum():,} of {len(self.kept):,} pairs; dropped {reasons}."


def clean(source_lengths: Offsets, target_lengths: Offsets, settings: CleanSettings) -> Cleaning:
    """Judge pairs by their lengths in tokens. A pair counts under the first reason that applies."""
    shorter, longer = np.minimum(source_lengths, target_lengths), np.maximum(source_lengths, target_lengths)
    faults = {
        "empty": shorter == 0,
        "too_long": longer > settings.max_length * (_SPLITTABLE if settings.split_long else 1),
        "badly_proportioned": longer > settings.max_ratio * shorter.clip(1),
    }
    result = Cleaning(np.ones(len(shorter), bool), {})
    for reason, faulty in faults.items():
        result = result.without(reason, faulty[result.kept])
    return result


def look_swapped(source: Sequence[str], target: Sequence[str], source_lang: str, target_lang: str) -> bool:
    """Whether one language is written in Arabic script, and that script fills the other one's side instead."""
    expected = [lang in _ARABIC_SCRIPT_LANGUAGES for lang in (source_lang, target_lang)]
    return expected[0] != expected[1] and [_is_arabic(target), _is_arabic(source)] == expected


def _is_arabic(lines: Sequence[str]) -> bool:
    sample = " ".join(lines[:: 1 + len(lines) // _SAMPLE])
    return 4 * len(_ARABIC_LETTER.findall(sample)) > len(_LETTER.findall(sample))
