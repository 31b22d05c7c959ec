"""Training both directions by agreement (Liang, Taskar and Klein 2006)."""

import numpy as np

from smt._ext.align_hmm import Hmm
from smt._ext.align_pass import Pass, add_counts
from smt._ext.align_positional import Model1
from smt.align.bitext import Bitext
from smt.align.heuristics import symmetrize
from smt.align.settings import AlignSettings
from smt.corpus.links import Links
from smt.corpus.text import Text
from smt.work import Progress, ordered_map, silent

_CLASSES = 100


def align(
    source: Text,
    target: Text,
    settings: AlignSettings = AlignSettings(),
    *,
    threads: int | None = None,
    progress: Progress = silent,
) -> Links:
    """The links of each sentence pair."""
    kept = np.flatnonzero((source.lengths > 0) & (target.lengths > 0))
    if not len(kept):
        return Links.from_lists([[]] * len(source))
    bitext = Bitext(source.select(kept), target.select(kept), threads)
    sources, targets = bitext.entry_sources, bitext.entry_targets
    table = np.empty((len(sources), 2), np.float32)
    counts = np.empty((len(sources), 2))
    shared = bitext.shared_sentences.astype(np.float32)
    counts[:] = (
        shared * shared / (np.bincount(bitext.source.distinct)[sources] + np.bincount(bitext.target.distinct)[targets])
    )[:, None]
    classes = []
    for side in bitext.target, bitext.source:
        frequent = np.argsort(-np.bincount(side.ids), kind="stable")[:_CLASSES]
        classes.append(np.zeros(side.size, np.int32))
        classes[-1][frequent] = np.arange(1, len(frequent) + 1)
    first = np.r_[0.6 ** np.abs(np.arange(-7, 9) - 1) * 0.19, 0.1, 0.15]
    choices = [np.tile(first, (_CLASSES + 1, 1))] * 2
    for step in range(7):
        progress("Aligning words", step, 7)
        for column, (given, generated) in enumerate([(sources, targets), (targets, sources)]):
            seen = np.flatnonzero(counts[:, column] * (generated != 0))
            totals = np.bincount(given[seen], counts[seen, column])
            table[:, column] = 1e-9
            table[seen, column] = np.maximum(counts[seen, column] / (totals[given[seen]] + 1e-3), 1e-9)
        models = [Hmm(c.astype(np.float32), k) if step > 1 else Model1() for c, k in zip(choices, classes)]
        if step == 6:
            break
        counts[:], jumps = 0, 0
        for found, model_counts, _ in ordered_map(
            lambda pairs: Pass(bitext, table, *models).count(pairs, 1.0, 1e-3), bitext.shards(), threads
        ):
            add_counts(found, counts)
            jumps = jumps + np.array(model_counts)
        if step > 1:
            jumps = jumps.reshape(2, -1, 18) + 1e-3
            jumps += 20 * jumps.sum(1, keepdims=True) / jumps.sum((1, 2), keepdims=True)
            choices = list(jumps / jumps.sum(2, keepdims=True))
    found = np.concatenate(
        list(
            ordered_map(lambda pairs: Pass(bitext, table, *models).candidates(pairs, 0.3)[0], bitext.shards(), threads)
        )
    )
    directions = [found[found[name] > 0.4] for name in ("forward", "reverse")]
    forward, reverse = (
        Links(np.column_stack([d["source"], d["target"]]), np.searchsorted(kept[d["pair"]], np.arange(len(source) + 1)))
        for d in directions
    )
    return symmetrize(forward, reverse, settings.symmetrize)
