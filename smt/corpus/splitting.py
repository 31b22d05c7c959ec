"""Cuts over-long pairs where no link crosses."""

from typing import NamedTuple

import numpy as np

from smt.arrays import Array, Offsets
from smt.corpus.links import Links
from smt.corpus.text import Text

_STRONG, _WEAK = tuple(".?!؟;؛:"), tuple(",،")


class Pieces(NamedTuple):
    """The same tokens and links with more sentence boundaries. `origins` numbers the pair that each piece is from."""

    source_offsets: Offsets
    target_offsets: Offsets
    links: Links
    origins: Offsets


def split_long_pairs(source: Text, target: Text, links: Links, max_length: int) -> Pieces:
    """Cut after punctuation until the source pieces have `max_length` tokens at most, as far as that is safe."""
    strength = np.array([2 * (word in _STRONG) + (word in _WEAK) for word in source.vocabulary], np.int8)
    cuts = [np.stack([source.offsets, target.offsets, links.offsets], axis=1)]
    for row in np.flatnonzero(source.lengths > max_length).tolist():
        start = cuts[0][row]
        pairs = links.pairs[links.offsets[row] : links.offsets[row + 1]]
        strengths = strength[source.ids[start[0] : source.offsets[row + 1]]]
        found = _cuts(strengths, pairs, max_length)
        cuts.append(start + np.array(found, np.int64).reshape(-1, 3))
    bounds = np.concatenate(cuts)
    source_offsets, target_offsets, link_offsets = bounds[np.argsort(bounds[:, 0], kind="stable")].T.copy()
    origins = np.searchsorted(source.offsets, source_offsets[:-1], side="right") - 1
    shifts = np.stack([source_offsets[:-1] - source.offsets[origins], target_offsets[:-1] - target.offsets[origins]], 1)
    pairs = (links.pairs - np.repeat(shifts, np.diff(link_offsets), axis=0)).astype(np.int32)
    return Pieces(source_offsets, target_offsets, Links(pairs, link_offsets), origins)


def _cuts(strengths: Array, pairs: Array, max_length: int) -> list[tuple[int, int, int]]:
    """(source position, target position, link number) of each cut in one pair."""
    reached = np.maximum.accumulate(pairs[:, 1]) + 1
    awaited = np.minimum.accumulate(pairs[::-1, 1])[::-1]
    safe = []
    for place in (np.flatnonzero(strengths[:-1]) + 1).tolist():
        link = int(np.searchsorted(pairs[:, 0], place))
        if 0 < link < len(pairs) and reached[link - 1] <= awaited[link] and pairs[link - 1, 0] == place - 1:
            safe.append((place, int(reached[link - 1]), link))
    chosen: list[tuple[int, int, int]] = []
    start = 0
    while safe and len(strengths) - start > max_length:
        within = [cut for cut in safe if cut[0] - start <= max_length] or safe[:1]
        chosen.append(max(within, key=lambda cut: (strengths[cut[0] - 1], cut[0])))
        start = chosen[-1][0]
        safe = [cut for cut in safe if cut[0] > start]
    return chosen
