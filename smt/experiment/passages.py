"""Translating running text and marked-up strings with a model."""

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, NamedTuple

from smt.text.passage import Passage
from smt.text.placeholders import Marks
from smt.work import Progress, silent

if TYPE_CHECKING:
    from smt.experiment.model import Model, Terms


class Draft(NamedTuple):
    """A passage's translation with its marks as characters, and the memory's match in per cent, if there is a memory."""

    marked: str
    match: int | None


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


def translate_passages(
    model: "Model",
    passages: Sequence[Passage],
    *,
    glossary: "Terms" = None,
    threads: int | None = None,
    progress: Progress = silent,
) -> list[str]:
    lines = _distinct_lines(passages)
    answers = dict(
        zip(lines, model.translate(lines, glossary=glossary, threads=threads, progress=progress), strict=True)
    )
    return [passage.join([answers[line] for line in passage.lines]) for passage in passages]


def draft_passages(
    model: "Model",
    passages: Sequence[Passage],
    *,
    glossary: "Terms" = None,
    threads: int | None = None,
    progress: Progress = silent,
) -> list[Draft]:
    """A match is the mean of the sentences' by their lengths, and 100 only if the memory holds each as it is."""
    lines = _distinct_lines(passages)
    lists = model.n_best(lines, 1, glossary=glossary, threads=threads, progress=progress)
    best = {line: found[0] for line, found in zip(lines, lists, strict=True)}

    def draft(passage: Passage) -> Draft:
        marked = passage.marked([best[line].text for line in passage.lines])
        if not model.pipeline.memory or not passage.sentences:
            return Draft(marked, None)
        matches = [(len(line), best[line].match) for line in passage.sentences]
        if all(match and match.exact for _, match in matches):
            return Draft(marked, 100)
        mean = sum(size * match.similarity for size, match in matches if match) / sum(size for size, _ in matches)
        return Draft(marked, min(99, round(100 * mean)))

    return list(map(draft, passages))


def _distinct_lines(passages: Iterable[Passage]) -> list[str]:
    return list(dict.fromkeys(line for passage in passages for line in passage.lines))
