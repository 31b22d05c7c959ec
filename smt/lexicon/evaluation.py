"""The accuracy of induced translations, as Hakimi Parizi and Cook (2020) measure it."""

import math
from collections.abc import Iterable, Mapping, Sequence, Set
from dataclasses import dataclass
from typing import Any

import numpy as np

from smt.arrays import Bools, Ids, Offsets
from smt.errors import SmtError
from smt.lexicon.induction import rank
from smt.lexicon.maps import CrossLingualMap

DEPTHS = (1, 5, 10)
GROUPS = ("unknown", "known", "mix")
_WEIGHTS = [step / 10 for step in range(10, -1, -1)]
_NONE = -2  # an id that neither a target word nor an unknown one has


def translations_of(dictionary: Iterable[tuple[str, str]]) -> dict[str, set[str]]:
    gold: dict[str, set[str]] = {}
    for source, target in dictionary:
        gold.setdefault(source, set()).add(target)
    return gold


def mcnemar(first: Bools, second: Bools) -> dict[str, float]:
    """McNemar's test with continuity correction, on which items two systems get right."""
    wins, losses = int((first & ~second).sum()), int((second & ~first).sum())
    statistic = max(abs(wins - losses) - 1, 0) ** 2 / max(wins + losses, 1)
    return {"wins": wins, "losses": losses, "chi2": statistic, "p": math.erfc(math.sqrt(statistic / 2))}


def evaluate(
    mapping: CrossLingualMap,
    dictionary: Sequence[tuple[str, str]],
    weights: Sequence[float] = (1.0,),
    *,
    measure: str = "csls",
    seed: int = 0,
    threads: int | None = None,
) -> list[dict[str, Any]]:
    """For each weight of `induce`, the scores that docs/lexicon.md lists. The words are normalised and lower-case."""
    gold = translations_of(dictionary)
    distinct = translations_of((source, target) for source, target in dictionary if source != target)
    return [
        {"measure": measure, "lambda": weight}
        | _Outcome.of(mapping, gold, found).report(seed)
        | {"without_identical": _Outcome.of(mapping, distinct, found).report(seed) if distinct else None}
        for weight, found in zip(weights, _candidates(mapping, list(gold), measure, weights, threads), strict=True)
    ]


def tune_weight(
    mapping: CrossLingualMap,
    dictionary: Sequence[tuple[str, str]],
    *,
    measure: str = "csls",
    threads: int | None = None,
) -> float:
    """The λ, in tenths, with the best accuracy at 1; of equals, the best at 5, then at 10, then the highest."""
    gold = translations_of(dictionary)
    outcomes = [
        _Outcome.of(mapping, gold, found) for found in _candidates(mapping, list(gold), measure, _WEIGHTS, threads)
    ]
    hits = [[int((outcome.places < depth).sum()) for depth in DEPTHS] for outcome in outcomes]
    return _WEIGHTS[hits.index(max(hits))]


def _candidates(
    mapping: CrossLingualMap, words: list[str], measure: str, weights: Sequence[float], threads: int | None
) -> list[dict[str, Ids]]:
    if not words:
        raise SmtError("The dictionary has no pairs. Give a word, a tab and its translation on each line.")
    return [
        dict(zip(words, np.where(best.scores > -np.inf, best.ids, _NONE), strict=True))
        for best in rank(mapping, words, DEPTHS[-1], measure, weights, threads)
    ]


@dataclass(frozen=True)
class _Outcome:
    """What became of each test word.

    Attributes:
        places: That of its first right candidate, from 0; the greatest depth if there is none.
        known: Whether the source embeddings have the word.
        reachable: How many of its translations are among the `targets` target words.
        copied: Whether it is its own translation.
    """

    places: Offsets
    known: Bools
    reachable: Offsets
    copied: Bools
    targets: int

    @classmethod
    def of(cls, mapping: CrossLingualMap, gold: Mapping[str, Set[str]], found: Mapping[str, Ids]) -> "_Outcome":
        targets, places, reachable = mapping.target.vocabulary, [], []
        for word, translations in gold.items():
            right = {targets.id_of(translation) for translation in translations if translation in targets}
            places.append(next((place for place, i in enumerate(found[word].tolist()) if i in right), DEPTHS[-1]))
            reachable.append(len(right))
        known = np.array([word in mapping.source.vocabulary for word in gold])
        copied = np.array([word in translations for word, translations in gold.items()])
        return cls(np.array(places), known, np.array(reachable), copied, len(targets))

    def report(self, seed: int) -> dict[str, Any]:
        unknown, known = (np.flatnonzero((self.reachable > 0) & side) for side in (~self.known, self.known))
        random, half = np.random.default_rng(seed), min(len(unknown), len(known))
        mix = np.concatenate([random.permutation(rows)[:half] for rows in (unknown, known)])
        report: dict[str, Any] = self._scores(np.arange(len(self.places))) | {
            name: self._scores(rows) if len(rows) else None
            for name, rows in zip(GROUPS, (unknown, known, mix), strict=True)
        }
        if half:
            hits = {depth: np.where(self.known, self.places < depth, self.copied)[mix] for depth in DEPTHS}
            report["mix"]["copy_unknown"] = {f"acc@{depth}": _percent(hits[depth]) for depth in DEPTHS}
            report["mix"]["mcnemar"] = mcnemar(self.places[mix] < DEPTHS[-1], hits[DEPTHS[-1]])
        return report

    def _scores(self, rows: Offsets) -> dict[str, Any]:
        def by_chance(depth: int) -> float:
            left = self.targets - np.arange(min(depth, self.targets))
            return _percent(1 - (1 - self.reachable[rows, None] / left).clip(min=0).prod(axis=1))

        return {
            "words": len(rows),
            **{f"acc@{depth}": _percent(self.places[rows] < depth) for depth in DEPTHS},
            "copy": {f"acc@{depth}": _percent(self.copied[rows]) for depth in DEPTHS},
            "random": {f"acc@{depth}": by_chance(depth) for depth in DEPTHS},
        }


def _percent(shares: Any) -> float:
    return 100 * float(np.mean(shares))
