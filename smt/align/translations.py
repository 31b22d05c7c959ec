"""A bilingual dictionary, read off word links."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from smt.align.formats import require_links_fit
from smt.corpus.links import Links
from smt.corpus.text import Text


class Translation(NamedTuple):
    source: str
    target: str
    links: int
    forward: float
    """The share of the source word's links that go to this target word."""
    reverse: float

    def __str__(self) -> str:
        return f"{self.source}\t{self.target}\t{self.links}\t{self.forward:.4f}\t{self.reverse:.4f}"


def dictionary(source: Text, target: Text, links: Links, least_share: float = 0.05) -> Iterator[Translation]:
    """The linked words that have at least `least_share` of both words' links.

    The most linked source words come first, and each one's likeliest translation first.
    """
    require_links_fit(links, source, target)
    rows = np.repeat(np.arange(len(links)), np.diff(links.offsets))
    linked_sources = source.ids[source.offsets[rows] + links.pairs[:, 0]]
    linked_targets = target.ids[target.offsets[rows] + links.pairs[:, 1]]
    keys, counts = np.unique(linked_sources.astype(np.int64) << 32 | linked_targets, return_counts=True)
    sources, targets = keys >> 32, keys & 0xFFFFFFFF
    totals = np.bincount(linked_sources)[sources]
    forward, reverse = counts / totals, counts / np.bincount(linked_targets)[targets]
    order = np.lexsort((-counts, sources, -totals))
    order = order[np.minimum(forward, reverse)[order] >= least_share]
    columns = (column[order].tolist() for column in (sources, targets, counts, forward, reverse))
    for word, partner, *figures in zip(*columns, strict=True):
        yield Translation(source.vocabulary.words[word], target.vocabulary.words[partner], *figures)
