"""N-best lists, and the pool into which those of every round are merged."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from smt._ext.tune_bleu import bleu_statistics, corpus_bleu
from smt._ext.tune_line import take_step, winners
from smt._ext.tune_pairs import add_indicators
from smt.arrays import Doubles, Floats, Hashes, Ids, Offsets, gather_runs, offsets_of
from smt.corpus.files import require_same_length
from smt.corpus.text import Text
from smt.errors import SmtError

_LENGTH = 4  # the column of the BLEU statistics that counts a candidate's tokens


@dataclass(frozen=True)
class Indicators:
    """Sparse features, numbered below `size`. Candidate c fires `ids[offsets[c]:offsets[c + 1]]`, repeats counting."""

    ids: Ids
    offsets: Offsets
    size: int

    def __post_init__(self) -> None:
        inside = not len(self.ids) or 0 <= self.ids.min() <= self.ids.max() < self.size
        if not inside or not _divides(self.offsets, len(self.ids), 0):
            raise SmtError(f"Tuning needs indicators from 0 to {self.size - 1}, and offsets that rise to their end.")


@dataclass(frozen=True)
class Candidates:
    """One decoding of the development set.

    Attributes:
        features: (candidates, features)
        ids: The candidates' tokens, split as for scoring, in the references' Vocabulary. Negative ids match nothing.
        offsets: Candidate c is `ids[offsets[c]:offsets[c + 1]]`.
        lists: Sentence s owns candidates `lists[s]:lists[s + 1]`: at least one, the best first.
        indicators: The sparse features, if there are any.
    """

    features: Floats
    ids: Ids
    offsets: Offsets
    lists: Offsets
    indicators: Indicators | None = None

    def __post_init__(self) -> None:
        if self.features.ndim != 2 or len(self.offsets) != len(self.features) + 1:
            raise SmtError("Tuning needs one row of features for each candidate.")
        if self.indicators and len(self.indicators.offsets) != len(self.offsets):
            raise SmtError("Tuning needs one run of indicators for each candidate.")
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
        indicators: Candidate c fires `indicators[spans[c, 0]:spans[c, 1]]`.
        spans: (candidates, 2)
    """

    columns: Floats
    statistics: Ids
    lists: Offsets
    keys: Hashes
    indicators: Ids
    spans: Offsets

    @classmethod
    def of(cls, candidates: Candidates, references: References) -> "Pool":
        statistics = references.statistics(candidates)
        columns = np.ascontiguousarray(candidates.features.T, np.float32)
        sparse = candidates.indicators or Indicators(np.zeros(0, np.int32), np.zeros(len(statistics) + 1, np.int64), 0)
        ids, spans = np.ascontiguousarray(sparse.ids), np.stack([sparse.offsets[:-1], sparse.offsets[1:]], axis=1)
        digests = np.zeros(len(statistics))
        if len(ids):
            add_indicators(digests, ids, spans, np.random.default_rng(0).uniform(0, 2**32, sparse.size).round())
        keys = _owners(candidates.lists).astype(np.uint64)
        for column in (*columns.view(np.uint32), *statistics.T.view(np.uint32), digests.astype(np.uint64)):
            keys = (keys ^ keys >> 29) * np.uint64(0x9E3779B97F4A7C15) + column
        return cls(columns, statistics, candidates.lists, keys, ids, spans)._distinct(_owners(candidates.lists))

    def _distinct(self, owners: Offsets) -> "Pool":
        """The first candidate with each key, listed by the sentences that own them."""
        kept = np.sort(np.unique(self.keys, return_index=True)[1])
        kept = kept[np.argsort(owners[kept], kind="stable")]
        return replace(
            self,
            columns=self.columns.take(kept, axis=1),
            statistics=self.statistics.take(kept, axis=0),
            lists=offsets_of(np.bincount(owners[kept])),
            keys=self.keys[kept],
            spans=self.spans.take(kept, axis=0),
        )

    def __len__(self) -> int:
        return len(self.keys)

    @property
    def lengths(self) -> Ids:
        return self.statistics[:, _LENGTH]

    def merged(self, other: "Pool") -> "Pool":
        return replace(
            self,
            columns=np.concatenate([self.columns, other.columns], axis=1),
            statistics=np.concatenate([self.statistics, other.statistics]),
            keys=np.concatenate([self.keys, other.keys]),
            indicators=np.concatenate([self.indicators, other.indicators]),
            spans=np.concatenate([self.spans, other.spans + len(self.indicators)]),
        )._distinct(np.concatenate([_owners(self.lists), _owners(other.lists)]))

    def scores(self, weights: Doubles) -> Doubles:
        """Each candidate's score. The sums run in one order, which a BLAS library does not promise."""
        scores, dense = np.zeros(len(self)), len(self.columns)
        for column, weight in zip(self.columns, weights[:dense], strict=True):
            take_step(scores, column, weight)
        if len(self.indicators):
            add_indicators(scores, self.indicators, self.spans, weights[dense:])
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
