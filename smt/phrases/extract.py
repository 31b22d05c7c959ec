"""Phrase extraction and scoring."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from smt.arrays import Hashes, Offsets
from smt.corpus.links import Links
from smt.corpus.text import Text
from smt.phrases.counting import Counting
from smt.phrases.orientation import ReorderingModel
from smt.phrases.parts import parts_of
from smt.phrases.quantization import quantized
from smt.phrases.scoring import Rules, score_pairs, table_arrays
from smt.phrases.settings import PhraseSettings
from smt.phrases.side import Side
from smt.phrases.smoothing import discounts
from smt.phrases.table import PhraseTable
from smt.work import IN_MEMORY, Progress, Workspace, counted, silent

_DEFAULTS = PhraseSettings()


def _extract(
    texts: tuple[Sequence[Text], Sequence[Text]],
    links: Links,
    marks: tuple[Hashes, Hashes] | None,
    settings: PhraseSettings,
    counting: Counting,
    with_counts: bool,
) -> tuple[PhraseTable, Offsets]:
    source, target = map(Side.of, texts)
    bands, by_count = counting.count(parts_of(source, target, links, marks))
    returned_share = 1 / max(int(by_count.sum()), 1) if settings.smoothing == "kneser-ney" else 0
    trials = max(len(source.keys), len(target.keys))
    rules = Rules(settings, discounts(settings.smoothing, by_count.astype(float)), returned_share, trials, with_counts)
    count = len(bands)
    used_up = (bands.pop(0) for _ in range(count))
    scored = counting.workspace.map(partial(score_pairs, rules), used_up, counting.threads)
    arrays = table_arrays(
        counted(scored, counting.progress, "Scoring phrases", count), counting.reordering, counting.workspace
    )
    counts = arrays.pop("counts")
    table = PhraseTable(source_keys=source.key_rows, target_words=target.words, **arrays)
    return quantized(table) if settings.quantize else table, counts


def extract_phrases(
    source: Sequence[Text],
    target: Sequence[Text],
    links: Links,
    settings: PhraseSettings = _DEFAULTS,
    reordering: ReorderingModel | None = None,
    *,
    marks: tuple[Hashes, Hashes] | None = None,
    threads: int | None = None,
    workspace: Workspace = IN_MEMORY,
    progress: Progress = silent,
) -> PhraseTable:
    """The phrase pairs that agree with `links`, best first for each source phrase. Each side is a list of factors.

    The scores are p(source | target), lex(source | target), p(target | source) and lex(target | source).

    `marks` has a number for each source token and each target token, 0 for most. An occurrence is not counted if its
    source marks have a wrapping sum other than 0 that its target marks lack, or if their sum is 0 and it holds a
    marked target token without a link.
    """
    counting = Counting(settings.max_length, reordering, workspace, threads, progress)
    return _extract((source, target), links, marks, settings, counting, with_counts=False)[0]


def extract_with_counts(
    source: Sequence[Text],
    target: Sequence[Text],
    links: Links,
    settings: PhraseSettings = _DEFAULTS,
    reordering: ReorderingModel | None = None,
    *,
    threads: int | None = None,
    workspace: Workspace = IN_MEMORY,
    progress: Progress = silent,
) -> tuple[PhraseTable, Offsets]:
    """`extract_phrases`, and a row for each entry: how often its target, its source and the pair were extracted."""
    counting = Counting(settings.max_length, reordering, workspace, threads, progress)
    return _extract((source, target), links, None, settings, counting, with_counts=True)


def extract_orientations(
    source: Sequence[Text],
    target: Sequence[Text],
    links: Links,
    reordering: ReorderingModel,
    max_length: int = _DEFAULTS.max_length,
    *,
    threads: int | None = None,
    workspace: Workspace = IN_MEMORY,
    progress: Progress = silent,
) -> PhraseTable:
    """A table with orientations and no scores. Conditioned on "f", each source phrase has one entry, with no target."""
    by_source = reordering.conditioned == "f"
    settings = PhraseSettings(max_length, keep=int(by_source))
    table = extract_phrases(
        source, target, links, settings, reordering, threads=threads, workspace=workspace, progress=progress
    )
    return replace(
        table,
        target_length=np.zeros_like(table.target_length) if by_source else table.target_length,
        scores=np.empty((len(table), 0), np.float32),
        link_set=np.zeros_like(table.link_set),
        link_offsets=np.zeros(2, np.int64),
        links=np.empty((0, 2), np.uint8),
    )
