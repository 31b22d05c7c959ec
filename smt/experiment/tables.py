"""Estimates the tables and language models that a system's settings name."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from smt.arrays import Hashes
from smt.corpus.links import Links
from smt.corpus.text import Text
from smt.decode import features
from smt.experiment.analysis import SURFACE
from smt.experiment.config import ReorderingConfig, SystemConfig
from smt.lm import estimate
from smt.phrases import PhraseTable, ReorderingModel, extract_orientations, extract_phrases, generation_table
from smt.phrases.stranded import stranded_links, with_word_pairs
from smt.text.numbers import number_mark
from smt.work import Progress


@dataclass(frozen=True)
class Estimation:
    """The aligned corpus, with each side's factors by name, and what to make of it."""

    config: SystemConfig
    source: Mapping[str, Text]
    target: Mapping[str, Text]
    links: Links
    threads: int | None
    progress: Progress

    def estimate(self) -> list[features.Feature]:
        tables = list((self._rescued() if self.config.rescue_words else self)._phrase_features())
        return [
            *self._language_models(),
            *tables,
            *self._generation_steps(),
            features.Distortion("distortion"),
            features.WordPenalty("words"),
            features.PhrasePenalty("phrases"),
            features.UnknownPenalty("unknown"),
        ]

    def _rescued(self) -> "Estimation":
        tokens = stranded_links(self.source[SURFACE], self.target[SURFACE], self.links, self.config.phrases.max_length)
        source, target, links = with_word_pairs(self.source, self.target, self.links, tokens)
        return replace(self, source=source, target=target, links=links)

    def _language_models(self) -> Iterator[features.Feature]:
        for name, settings in self.config.lm.items():
            progress = self._named(f"lm.{name}")
            model = estimate(self.target[settings.factor], settings.order, threads=self.threads, progress=progress)
            yield features.Ngrams(f"lm.{name}", model, self.config.target_factors.index(settings.factor))

    def _phrase_features(self) -> Iterator[features.Feature]:
        """A reordering model over the same factors as a translation table is counted and stored with it."""
        waiting = dict(self.config.reordering)
        for name, step in self.config.translation.items():
            alike = (n for n, other in waiting.items() if (other.source, other.target) == (step.source, step.target))
            companion = next(alike, None)
            table = extract_phrases(
                *self._texts(step.source, step.target),
                self.links,
                step.extraction(self.config.phrases),
                ReorderingModel.parse(waiting[companion].model) if companion else None,
                marks=self._marks if self.config.protect_numbers else None,
                threads=self.threads,
                progress=self._named(f"translation.{name}"),
            )
            yield features.Translation(
                f"translation.{name}", table, *self._places(step.source, step.target), step.limit
            )
            if companion:
                yield self._reordering(companion, waiting.pop(companion), table)
        for name, settings in waiting.items():
            table = extract_orientations(
                *self._texts(settings.source, settings.target),
                self.links,
                ReorderingModel.parse(settings.model),
                self.config.phrases.max_length,
                threads=self.threads,
                progress=self._named(f"reordering.{name}"),
            )
            yield self._reordering(name, settings, table)

    def _reordering(self, name: str, settings: ReorderingConfig, table: PhraseTable) -> features.Feature:
        places = self._places(settings.source, settings.target)
        return features.Reordering(f"reordering.{name}", table, *places, ReorderingModel.parse(settings.model))

    def _generation_steps(self) -> Iterator[features.Feature]:
        for name, step in self.config.generation.items():
            table = generation_table(
                *([self.target[factor] for factor in names] for names in (step.input, step.output))
            )
            inputs, outputs = (self._places((), names)[1] for names in (step.input, step.output))
            yield features.Generation(f"generation.{name}", table, inputs, outputs, step.limit)

    def _texts(self, source: Sequence[str], target: Sequence[str]) -> tuple[list[Text], list[Text]]:
        return [self.source[name] for name in source], [self.target[name] for name in target]

    def _places(self, source: Sequence[str], target: Sequence[str]) -> tuple[list[int], list[int]]:
        return list(map(self.config.source_factors.index, source)), list(map(self.config.target_factors.index, target))

    @cached_property
    def _marks(self) -> tuple[Hashes, Hashes]:
        source, target = (
            np.fromiter(map(number_mark, text.vocabulary), np.uint64)[text.ids]
            for text in (self.source[SURFACE], self.target[SURFACE])
        )
        return source, target

    def _named(self, feature: str) -> Progress:
        return lambda step, done, total: self.progress(f"{step} ({feature})", done, total)
