"""N-best lists, and the pool into which those of every round are merged."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from smt._ext.tune_bleu import bleu_statistics, corpus_bleu
from smt._ext.tune_line import take_step, winners
from smt.arrays import Doubles, Floats, Hashes, Ids, Offsets, gather_runs, offsets_of
from smt.corpus.files import require_same_length
from smt.corpus.text import Text
from smt.errors import SmtError


@dataclass(frozen=True)
class Candidates:
    """One decoding of the development set.

    Attributes:
        features: (candidates, features)
        ids: The candidates' tokens, split as for scoring, in the references' Vocabulary. Negative ids match nothing.
        offsets: Candidate c is `ids[offsets[c]:offsets[c + 1]]`.
        lists: Sentence s owns candidates `lists[s]:lists[s + 1]`: at least one, the best first.
    """

    features: Floats
    ids: Ids
    offsets: Offsets
    lists: Offsets

    def __post_init__(self) -> None:
        if self.features.ndim != 2 or len(self.offsets) != len(self.features) + 1:
            raise SmtError("Tuning needs one row of features for each candidate.")
        if not _divides(self.offsets, len(self.ids), 0) or not _divides(self.lists, len(self.features), 1):
            raise SmtError("Tuning needs offsets that rise from 0 to the end, and a candidate for every sentence.")
        if not (finite := np.isfinite(self.features).all(axis=0)).all():
            raise SmtError(f"Feature {np.argmin(finite) + 1} gave an infinite or undefined score. Make it finite.")


def _divides(offsets: Offsets, total: int, shortest: int) -> bool:
    return bool(len(offsets) and offsets[0] == 0 and offsets[-1] == total and np.all(np.diff(offsets) >= shortest))


class References:
    """The reference translations of the development set, all in one Vocabulary."""

    def __init__(self, texts: Sequence[Text]) -> None:
        if not texts or not len(texts[0]):
            raise SmtError("The development set is empty. Give at least one sentence and its translation.")
        require_same_length({f"reference {number}": text for number, text in enumerate(texts, 1)})
        self._count, self._sentences = len(texts), len(texts[0])
        by_sentence = np.arange(self._count * self._sentences).reshape(self._count, -1).T.ravel()
        positions, self._offsets = gather_runs(offsets_of(np.concatenate([t.lengths for t in texts])), by_sentence)
        self._ids = np.concatenate([text.ids for text in texts])[positions]

    def statistics(self, candidates: Candidates) -> Ids:
        """Each candidate's row of BLEU statistics, as cython_ext/tune_bleu.pxd lays it out."""
        require_same_length({"the source": candidates.lists[1:], "the reference": range(self._sentences)})
        ids, offsets, lists = map(np.ascontiguousarray, (candidates.ids, candidates.offsets, candidates.lists))
        return bleu_statistics(ids, offsets, lists, self._ids, self._offsets, self._count)


@dataclass(frozen=True)
class Pool:
    """Candidates as an optimiser sees them. Two with the same sentence, features and statistics are one.

    Attributes:
        columns: (features, candidates)
        statistics: (candidates, BLEU statistics)
        lists: Sentence s owns candidates `lists[s]:lists[s + 1]`, the oldest first.
        keys: A hash of each candidate.
    """

    columns: Floats
    statistics: Ids
    lists: Offsets
    keys: Hashes

    @classmethod
    def of(cls, candidates: Candidates, references: References) -> "Pool":
        statistics = references.statistics(candidates)
        columns = np.ascontiguousarray(candidates.features.T, np.float32)
        keys = _owners(candidates.lists).astype(np.uint64)
        for column in (*columns.view(np.uint32), *statistics.T.view(np.uint32)):
            keys = (keys ^ keys >> 29) * np.uint64(0x9E3779B97F4A7C15) + column
        return cls._distinct(columns, statistics, _owners(candidates.lists), keys)

    @classmethod
    def _distinct(cls, columns: Floats, statistics: Ids, owners: Offsets, keys: Hashes) -> "Pool":
        kept = np.sort(np.unique(keys, return_index=True)[1])
        kept = kept[np.argsort(owners[kept], kind="stable")]
        lists = offsets_of(np.bincount(owners[kept]))
        return cls(columns.take(kept, axis=1), statistics.take(kept, axis=0), lists, keys[kept])

    def __len__(self) -> int:
        return len(self.keys)

    def merged(self, other: "Pool") -> "Pool":
        return self._distinct(
            np.concatenate([self.columns, other.columns], axis=1),
            np.concatenate([self.statistics, other.statistics]),
            np.concatenate([_owners(self.lists), _owners(other.lists)]),
            np.concatenate([self.keys, other.keys]),
        )

    def scores(self, weights: Doubles) -> Doubles:
        """Each candidate's score. The sums run in one order, which a BLAS library does not promise."""
        scores = np.zeros(len(self))
        for column, weight in zip(self.columns, weights, strict=True):
            take_step(scores, column, weight)
        return scores

    def bleu(self, weights: Doubles) -> float:
        """The BLEU of the candidates that `weights` put first."""
        return corpus_bleu(self.statistics[winners(self.scores(weights), self.lists)])

    def spreads(self) -> Doubles:
        """How far each feature lies, as a root mean square, from its value in the first candidate of the same list."""
        firsts, lengths = self.lists[:-1], np.diff(self.lists)
        squares = (np.square(column - np.repeat(column[firsts], lengths)) for column in self.columns)
        return np.sqrt([square.mean(dtype=np.float64) for square in squares])


def _owners(lists: Offsets) -> Offsets:
    return np.repeat(np.arange(len(lists) - 1), np.diff(lists))
