"""Translates the lines of a file, some of which may be running text or hold markup."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from itertools import compress
from typing import Any, TypeVar

from smt.errors import SmtError
from smt.experiment.lines import Lines
from smt.experiment.model import Model
from smt.experiment.passages import n_best_passages, read_passages, translate_passages
from smt.experiment.translations import Translation
from smt.text.passage import Passage
from smt.text.placeholders import MARK, Marks
from smt.text.sentences import split_sentences

T = TypeVar("T")


@dataclass(frozen=True)
class LineTranslator:
    """A line with one sentence and no markup goes to the model as it is. `options` are those of `Model.translate`."""

    model: Model
    split: bool = True
    markup: bool = False
    options: dict[str, Any] = field(default_factory=dict)

    def translate(self, text: Lines) -> list[str]:
        return self._answer(
            text,
            lambda lines: self.model.translate(lines, **self.options),
            lambda passages: translate_passages(self.model, passages, **self.options),
        )

    def n_best(self, text: Lines, count: int) -> list[list[Translation]]:
        return self._answer(
            text,
            lambda lines: self.model.n_best(lines, count, **self.options),
            lambda passages: n_best_passages(self.model, passages, count, **self.options),
        )

    def _answer(
        self, text: Lines, plain: Callable[[Lines], list[T]], running: Callable[[Sequence[Passage]], list[T]]
    ) -> list[T]:
        if text.factors or self.model.pipeline.source_reader.given:
            if self.markup:
                raise SmtError(f"{text.name}: text that brings its own factors cannot hold markup. Drop --markup.")
            return plain(text)
        is_passage = list(map(self._is_passage, text.lines))
        if not any(is_passage):
            return plain(text)
        texts = (line.replace("\r", " ").strip() for line in compress(text.lines, is_passage))
        ordinary = [line for line, chosen in zip(text.lines, is_passage, strict=True) if not chosen]
        answers = (
            iter(plain(replace(text, lines=ordinary))),
            iter(running(read_passages(self.model, texts, markup=self.markup, split=self.split))),
        )
        return [next(answers[chosen]) for chosen in is_passage]

    def _is_passage(self, line: str) -> bool:
        return bool((self.split and split_sentences(line)[1:]) or (self.markup and MARK.search(Marks().read(line))))
