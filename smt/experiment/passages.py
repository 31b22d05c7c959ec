"""Translating running text and marked-up strings with a model."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import accumulate
from typing import TYPE_CHECKING, Any

import numpy as np

from smt.experiment.translations import Translation
from smt.text.passage import Passage
from smt.text.placeholders import Marks

if TYPE_CHECKING:
    from smt.experiment.model import Model


def read_passages(
    model: "Model", texts: Iterable[str], *, markup: bool = False, is_html: bool = False, split: bool = True
) -> list[Passage]:
    """Translate each one's `lines`, in any batches, and give the answers to its `join`.

    Args:
        markup: Keep tags and placeholders such as %s and {name} as they are.
        is_html: Likewise, and read and write entities.
        split: Cut into sentences the texts that the memory lacks.
    """
    marked = [((marks := Marks(markup, is_html)).read(text), marks) for text in texts]
    return passages_of(model, marked, split)


def passages_of(model: "Model", marked: Sequence[tuple[str, Marks]], split: bool = True) -> list[Passage]:
    spelt, memory = [Passage.spelling(*pair) for pair in marked], model.pipeline.memory
    whole = {text for text, match in zip(spelt, memory.exact_matches(spelt), strict=True) if match} if memory else set()
    return [Passage(text, marks, whole, split) for text, marks in marked]


def translate_passages(model: "Model", passages: Sequence[Passage], **options: Any) -> list[str]:
    """The `options` are those of `Model.translate`, here and below."""
    lines = _distinct_lines(passages)
    answers = dict(zip(lines, model.translate(lines, **options), strict=True))
    return [passage.join([answers[line] for line in passage.lines]) for passage in passages]


def n_best_passages(model: "Model", passages: Sequence[Passage], count: int, **options: Any) -> list[list[Translation]]:
    """The best combinations of the sentences' translations. Their scores and features add up."""
    lines = _distinct_lines(passages)
    lists = dict(zip([*lines, ""], model.n_best([*lines, ""], count, **options), strict=True))
    sizes = dict(zip(lists, model.pipeline.source_reader.phrases(list(lists)).typed.lengths.tolist(), strict=True))

    def combinations(passage: Passage) -> list[Translation]:
        best = {line: lists[line][0].text for line in passage.lines}
        passage.join(list(best.values()))
        sentences = list(dict.fromkeys(carried := passage.sentences or [""]))
        choices: list[tuple[float, tuple[Translation, ...]]] = [(0.0, ())]
        for line in sentences:
            longer = ((score + found.score, (*chosen, found)) for score, chosen in choices for found in lists[line])
            choices = sorted(longer, key=lambda choice: -choice[0])[:count]
        results: dict[str, Translation] = {}
        for _, chosen in choices:
            by_line = dict(zip(sentences, chosen, strict=True))
            text = passage.join([by_line[line].text if line in by_line else best[line] for line in passage.lines])
            results.setdefault(
                text, _sum_of([by_line[line] for line in carried], [sizes[line] for line in carried], text)
            )
        return list(results.values())

    return list(map(combinations, passages))


def _sum_of(parts: Sequence[Translation], sizes: Sequence[int], text: str) -> Translation:
    """`sizes` are the sentences' lengths in tokens. Several sentences have no one match."""
    starts = zip(parts, accumulate(sizes, initial=0), strict=False)
    return replace(
        parts[0],
        text=text,
        score=sum(part.score for part in parts),
        features={name: np.sum([part.features[name] for part in parts], 0).tolist() for name in parts[0].features},
        phrases=[replace(phrase, start=start + phrase.start) for part, start in starts for phrase in part.phrases],
        match=None if parts[1:] else parts[0].match,
    )


def draft_passages(model: "Model", passages: Sequence[Passage], **options: Any) -> list[tuple[str, int | None]]:
    """Each translation with its marks as characters and, if the model has a memory, its match in per cent.

    That is the mean of the sentences' matches by their lengths, and 100 only if the memory holds each as it is.
    """
    lines = _distinct_lines(passages)
    best = {line: found[0] for line, found in zip(lines, model.n_best(lines, 1, **options), strict=True)}

    def draft(passage: Passage) -> tuple[str, int | None]:
        marked = passage.marked([best[line].text for line in passage.lines])
        if not model.pipeline.memory or not passage.sentences:
            return marked, None
        matches = [(len(line), best[line].match) for line in passage.sentences]
        if all(match and match.exact for _, match in matches):
            return marked, 100
        mean = sum(size * match.similarity for size, match in matches if match) / sum(size for size, _ in matches)
        return marked, min(99, round(100 * mean))

    return list(map(draft, passages))


def _distinct_lines(passages: Iterable[Passage]) -> list[str]:
    return list(dict.fromkeys(line for passage in passages for line in passage.lines))
