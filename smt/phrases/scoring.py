"""Scoring counted phrase pairs band by band, and laying the bands' entries out as one table."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from smt._ext.phrase_numbering import RunPool
from smt._ext.phrase_score import Scorer
from smt.arrays import Array, Bytes, Doubles, Ids, Offsets, joined, offsets_of, select_runs
from smt.phrases.counting import Band
from smt.phrases.orientation import ReorderingModel
from smt.phrases.settings import PhraseSettings
from smt.phrases.smoothing import orientation_scores
from smt.work import Workspace

_POOLED = "link_set", "orientation_set"
_POOL_RUNS = 1 << 21


class Level(NamedTuple):
    """A band's source phrases of one length: rows of key, children and entries; and the entries' arrays by name."""

    nodes: Ids
    columns: dict[str, Array]


class Scored(NamedTuple):
    """`orphans` counts the two-word phrases at the band's end, whose parent is in a later one."""

    levels: list[Level]
    orphans: int
    pools: Sequence[tuple[Bytes, Offsets]]


@dataclass(frozen=True)
class Rules:
    """What all bands are scored by. The rest is as cython_ext/phrase_score.pyx has it."""

    settings: PhraseSettings
    discounts: Doubles
    returned_share: float
    trials: int
    with_counts: bool


def score_pairs(rules: Rules, band: Band) -> Scored:
    settings = rules.settings
    keep = min(settings.keep or 2**32, 2**32)
    scorer = Scorer(rules.discounts, rules.returned_share, keep, settings.threshold(rules.trials), rules.trials)
    levels, orphans = scorer.score(
        band.nodes, band.pairs, np.concatenate(band.totals), settings.max_length, rules.with_counts
    )
    pools = []
    for name, (data, offsets) in zip(_POOLED, (band.link_sets, band.orientation_sets), strict=True):
        used = np.zeros(len(offsets) - 1, bool)
        for _, columns in levels:
            used[columns[name]] = True
        _renumber(levels, name, np.cumsum(used, dtype=np.int32) - 1)
        pools.append(select_runs(data, offsets, used))
    return Scored([Level(*level) for level in levels], orphans, pools)


def _renumber(levels: Iterable[tuple[Ids, dict[str, Array]]], name: str, numbers: Array) -> None:
    for _, columns in levels:
        columns[name] = numbers.take(columns[name])


class _Pool:
    """Stores each run of bytes once, as far as it remembers them: it starts afresh when it has grown large."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace, self._pool, self._before = workspace, RunPool(), 0
        self._full: list[tuple[Bytes, Offsets]] = []

    def absorb(self, data: Bytes, offsets: Offsets) -> Array:
        if len(self._pool) > _POOL_RUNS:
            self._full.append(self._workspace.keep(self._pool.arrays()))
            self._pool, self._before = RunPool(), self._before + len(self._pool)
        numbers = self._pool.absorb(data, offsets)
        return numbers.astype(np.int32 if self._before + len(self._pool) < 2**31 else np.int64) + self._before

    def arrays(self) -> tuple[Bytes, Offsets]:
        data, offsets = zip(*self._full, self._pool.arrays(), strict=True)
        return np.concatenate(data), offsets_of(joined(map(np.diff, offsets), np.int64))


def table_arrays(bands: Iterable[Scored], reordering: ReorderingModel | None, workspace: Workspace) -> dict[str, Array]:
    """All of a PhraseTable's arrays but its words, and "counts"."""
    pools, kept, orphans = [_Pool(workspace) for _ in _POOLED], [], 0
    for band in bands:
        for name, pool, runs in zip(_POOLED, pools, band.pools, strict=True):
            _renumber(band.levels, name, pool.absorb(*runs))
        if len(words := band.levels[0].nodes.copy()):
            words[0, 1], orphans = words[0, 1] + orphans, 0
        orphans += band.orphans
        kept.append(workspace.keep([band.levels[0]._replace(nodes=words), *band.levels[1:]]))
    levels = [level for same_depth in zip(*kept, strict=True) for level in same_depth]
    root = np.array([[0, sum(len(band[0].nodes) for band in kept), 0]], np.int32)
    nodes = [root, *(level.nodes for level in levels)]
    arrays = {name: np.concatenate([level.columns.pop(name) for level in levels]) for name in list(levels[0].columns)}
    arrays["node_key"] = np.concatenate([rows[:, 0] for rows in nodes])
    for name, column, first in ("node_children", 1, 1), ("node_entries", 2, 0):
        arrays[name] = np.concatenate([[first], *(rows[:, column] for rows in nodes)], dtype=np.int64)
        np.cumsum(arrays[name], out=arrays[name])
    links, link_offsets = pools[0].arrays()
    arrays |= {"links": links.reshape(-1, 2), "link_offsets": link_offsets // 2}
    if reordering is None:
        return arrays | {"orientation_set": np.empty(0, np.int32), "orientations": np.empty((0, 0), np.float32)}
    counts = pools[1].arrays()[0].view(np.uint32).reshape(-1, 2, 4)
    return arrays | {"orientations": orientation_scores(counts, reordering)}
