"""Adds a reviser's pairs to a model's memory. No table or weight changes."""

from dataclasses import replace

import numpy as np

from smt.align import align
from smt.errors import SmtError
from smt.experiment.lines import Corpus
from smt.experiment.memory import Memory
from smt.experiment.pipeline import Pipeline
from smt.phrases.memory import Archive, Examples

_LONGEST = 1000  # tokens; a longer pair serves exact matches only
_CONTEXT = 5000  # stored pairs that the new ones are aligned with, besides those most like them


def with_corrections(pipeline: Pipeline, corpus: Corpus, threads: int | None = None) -> Memory:
    """The pipeline's memory, with the pairs that have both sides as its newest."""
    memory = pipeline.memory
    if memory is None:
        raise SmtError("This model has no translation memory. Train one that has, such as with --system best.")
    source, target, _ = pipeline.read_pairs(*corpus.sides, threads)
    corpus = corpus.select(np.flatnonzero(np.minimum(source.surface.lengths, target.surface.lengths)))
    if not len(corpus.source):
        raise SmtError(
            f"{corpus.source.name} and {corpus.target.name} hold no pair with both sides. Give at least one."
        )
    archive = memory.archive + Archive.of(corpus.source.lines, pipeline.target_reader.plain(corpus.target))
    examples, first = memory.examples, len(memory.archive)
    if examples:
        examples = examples.revised(_examples(pipeline, corpus, examples, first, threads), archive.superseded(first))
    return replace(memory, archive=archive, examples=examples, corrections=memory.corrections + len(corpus.source))


def _examples(pipeline: Pipeline, corpus: Corpus, stored: Examples, first: int, threads: int | None) -> Examples:
    """The pairs aligned. They are too few to learn links from, so stored ones that share their words are added."""
    source, target, matches = pipeline.read_pairs(*corpus.sides, threads)
    queries = map(stored.source.vocabulary.lookup, source.surface.sentences())
    alike = [row for words in queries for row, _ in stored.finder.nearest(words, 0)]
    rows = np.union1d(np.array(alike, np.int64), np.arange(0, len(stored.source), 1 + len(stored.source) // _CONTEXT))
    sides = source.surface + stored.source.select(rows), target.surface + stored.target[0].select(rows)
    links = align(*sides, threads=threads).select(np.arange(len(source.surface)))
    links = matches.tie(links) if matches else links
    usable = np.flatnonzero(np.maximum(source.surface.lengths, target.surface.lengths) <= _LONGEST)
    factors = [pipeline.target.guess(target.surface, name).select(usable) for name in pipeline.target.factors]
    return Examples.of(source.surface.select(usable), factors, links.select(usable), first + usable)
