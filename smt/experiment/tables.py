"""Estimates the tables and language models that a system's settings name."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from smt.arrays import Hashes
from smt.corpus.links import Links
from smt.corpus.text import Text
from smt.corpus.vocabulary import Vocabulary
from smt.decode import features
from smt.decode.joined import JoinedNgrams
from smt.decode.memory import MemoryNgrams, MemoryOptions
from smt.decode.neural import Neural
from smt.decode.operations import estimate_operations
from smt.decode.sparse import sparse_feature
from smt.experiment.config import ReorderingConfig, SystemConfig, monolingual_names
from smt.experiment.reader import SURFACE
from smt.experiment.segments import group_words, ids_with_role
from smt.experiment.slots import marks_of
from smt.experiment.steps import Steps
from smt.lm import LanguageModel, estimate
from smt.lm.network_training import train_network
from smt.phrases import (
    Entry,
    PhraseTable,
    ReorderingModel,
    extract_orientations,
    extract_phrases,
    generation_table,
    table_from_entries,
)
from smt.phrases.stranded import stranded_links, with_word_pairs
from smt.text.clitics import ENCLITIC, PROCLITIC
from smt.work import Progress, Workspace

_MONOLINGUAL_ORDER = 5


@dataclass(frozen=True)
class Estimation:
    """The aligned corpus, with each side's factors by name, and what to make of it.

    Attributes:
        segmented: Whether the target's clitics are split.
        monolingual: The surface of further target texts.
        ready: Features by name that are not to be estimated again.
    """

    config: SystemConfig
    source: Mapping[str, Text]
    target: Mapping[str, Text]
    links: Links
    segmented: bool
    monolingual: Sequence[Text]
    ready: Mapping[str, features.Feature]
    seed: int
    steps: Steps
    threads: int | None
    workspace: Workspace
    progress: Progress

    def estimate(self) -> list[features.Feature]:
        tables = list((self._rescued() if self.config.rescue_words else self)._phrase_features())
        return [
            *self._language_models(),
            *self._monolingual_models(),
            *([self._word_model()] if self.segmented and self.config.target.word_order else []),
            *tables,
            *self._operation_models(),
            *self._neural_model(),
            *([MemoryOptions("memory.options"), MemoryNgrams("memory.ngrams")] if self.config.memory.matches else []),
            *self._generation_steps(),
            *(
                self.ready.get(f"sparse.{name}")
                or sparse_feature(f"sparse.{name}", self.source[SURFACE], self.target[SURFACE], settings)
                for name, settings in self.config.sparse.items()
            ),
            features.Distortion("distortion"),
            features.WordPenalty("words"),
            features.PhrasePenalty("phrases"),
            features.UnknownPenalty("unknown"),
        ]

    def _rescued(self) -> "Estimation":
        tokens = stranded_links(self.source[SURFACE], self.target[SURFACE], self.links, self.config.phrases.max_length)
        source, target, links = with_word_pairs(self.source, self.target, self.links, tokens)
        return replace(self, source=source, target=target, links=links)

    def _ngrams(self, name: str, text: Text, order: int, prune: Sequence[int] = ()) -> LanguageModel:
        return self.steps.of("language models", estimate)(
            text, order, prune, threads=self.threads, workspace=self.workspace, progress=self._named(name)
        )

    def _language_models(self) -> Iterator[features.Feature]:
        for name, settings in self.config.lm.items():
            model = self._ngrams(f"lm.{name}", self.target[settings.factor], settings.order, settings.prune)
            yield features.Ngrams(f"lm.{name}", model, self.config.target_factors.index(settings.factor))

    def _monolingual_models(self) -> Iterator[features.Feature]:
        known = self.target[SURFACE].select(np.arange(0))
        for name, text in zip(monolingual_names(len(self.monolingual)), self.monolingual, strict=True):
            model = self._ngrams(name, known + text, _MONOLINGUAL_ORDER)
            # The decoder numbers each sentence's new words after the known ones, so the text's own must not be there.
            arrays = model.tokens[: len(known.vocabulary)], model.unigrams, model.contexts, model.slots
            yield features.Ngrams(name, LanguageModel(*arrays, model.longer_than), 0)

    def _word_model(self) -> features.Feature:
        ids, offsets, pieces = group_words(self.target[SURFACE])
        words = Text(ids, offsets, Vocabulary(map(str, range(len(pieces)))))
        model = self._ngrams("joined", words, self.config.target.word_order)
        spelt = [(piece,) for piece in pieces.ids.tolist()]
        runs = enumerate(pairwise(pieces.offsets.tolist()))
        table = table_from_entries(Entry(spelt[start:end], [(number,)], ()) for number, (start, end) in runs)
        clitics = (ids_with_role(pieces.vocabulary.words, role) for role in (PROCLITIC, ENCLITIC))
        return JoinedNgrams("joined", table, [0], [0], model, *clitics)

    def _operation_models(self) -> Iterator[features.Feature]:
        for name, settings in self.config.operations.items():
            (source,), (target,) = self._places([settings.source], [settings.target])
            yield self.steps.of("operation models", estimate_operations)(
                f"operations.{name}",
                self.source[settings.source],
                self.target[settings.target],
                self.links,
                settings.order,
                source,
                target,
                prune=settings.prune,
                threads=self.threads,
                workspace=self.workspace,
                progress=self._named(f"operations.{name}"),
            )

    def _neural_model(self) -> Iterator[features.Feature]:
        source, target, settings = self.source[SURFACE], self.target[SURFACE], self.config.neural
        if "neural" in self.ready:
            yield self.ready["neural"]
        elif settings.epochs and len(target.ids) >= settings.least_words:
            network = self.steps.of("neural model", train_network)(
                source, target, self.links, settings, seed=self.seed, threads=self.threads, progress=self.progress
            )
            yield Neural("neural", network)

    def _phrase_features(self) -> Iterator[features.Feature]:
        """A reordering model over the same factors as a translation table is counted and stored with it."""
        waiting = dict(self.config.reordering)
        for name, step in self.config.translation.items():
            alike = (n for n, other in waiting.items() if (other.source, other.target) == (step.source, step.target))
            companion = next(alike, None)
            table = self.steps.of("phrase tables", extract_phrases)(
                *self._texts(step.source, step.target),
                self.links,
                step.extraction(self.config.phrases),
                ReorderingModel.parse(waiting[companion].model) if companion else None,
                marks=self._marks() if self.config.numbers.protect else None,
                threads=self.threads,
                workspace=self.workspace,
                progress=self._named(f"translation.{name}"),
            )
            yield features.Translation(
                f"translation.{name}", table, *self._places(step.source, step.target), step.limit
            )
            if companion:
                yield self._reordering(companion, waiting.pop(companion), table)
        for name, settings in waiting.items():
            table = self.steps.of("phrase tables", extract_orientations)(
                *self._texts(settings.source, settings.target),
                self.links,
                ReorderingModel.parse(settings.model),
                self.config.phrases.max_length,
                threads=self.threads,
                workspace=self.workspace,
                progress=self._named(f"reordering.{name}"),
            )
            yield self._reordering(name, settings, table)

    def _reordering(self, name: str, settings: ReorderingConfig, table: PhraseTable) -> features.Feature:
        places = self._places(settings.source, settings.target)
        return features.Reordering(f"reordering.{name}", table, *places, ReorderingModel.parse(settings.model))

    def _generation_steps(self) -> Iterator[features.Feature]:
        for name, step in self.config.generation.items():
            table = self.steps.of("generation tables", generation_table)(
                *([self.target[factor] for factor in names] for names in (step.input, step.output))
            )
            inputs, outputs = (self._places((), names)[1] for names in (step.input, step.output))
            yield features.Generation(f"generation.{name}", table, inputs, outputs, step.limit)

    def _texts(self, source: Sequence[str], target: Sequence[str]) -> tuple[list[Text], list[Text]]:
        return [self.source[name] for name in source], [self.target[name] for name in target]

    def _places(self, source: Sequence[str], target: Sequence[str]) -> tuple[list[int], list[int]]:
        return list(map(self.config.source_factors.index, source)), list(map(self.config.target_factors.index, target))

    def _marks(self) -> tuple[Hashes, Hashes]:
        return marks_of(self.source[SURFACE]), marks_of(self.target[SURFACE])

    def _named(self, feature: str) -> Progress:
        return lambda step, done, total: self.progress(f"{step} ({feature})", done, total)
