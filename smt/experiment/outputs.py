"""What a system makes of a test set."""

import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from smt.arrays import Ids, Offsets, offsets_of
from smt.decode import Origin
from smt.experiment.lines import Lines
from smt.experiment.model import Model
from smt.experiment.phrase_links import PhraseLink, phrase_links
from smt.work import Progress, Workspace

_ORIGINS = [origin.name.lower() for origin in Origin]


@dataclass(frozen=True)
class Output:
    """The PhraseLinks of line `i` are the rows `links[offsets[i]:offsets[i + 1]]`, each with its Origin's number."""

    lines: list[str]
    links: Ids
    offsets: Offsets
    seconds: float

    @classmethod
    def of(
        cls,
        model: Model,
        text: Lines,
        plain: Sequence[str],
        threads: int | None,
        workspace: Workspace,
        progress: Progress,
    ) -> "Output":
        """The links point into `plain`, the lines of `text` without their factors."""
        started = time.perf_counter()
        best = [found[0] for found in model.n_best(text, 1, threads=threads, workspace=workspace, progress=progress)]
        seconds = time.perf_counter() - started
        links = list(map(phrase_links, plain, best))
        rows = np.array([(*link[:4], _ORIGINS.index(link.origin)) for line in links for link in line], np.int32)
        return cls([found.text for found in best], rows.reshape(-1, 5), offsets_of(list(map(len, links))), seconds)

    def phrase_links(self) -> Iterator[list[PhraseLink]]:
        links = [PhraseLink(a, b, c, d, _ORIGINS[origin]) for a, b, c, d, origin in self.links.tolist()]
        return (links[start:end] for start, end in pairwise(self.offsets.tolist()))
