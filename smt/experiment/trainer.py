"""Trains systems on one parallel corpus."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from itertools import chain
from typing import Any

import numpy as np

from smt.arrays import Offsets
from smt.corpus.text import Text
from smt.decode import LogLinearModel
from smt.decode.features import Feature
from smt.decode.guesses import GUESSES, Guesses
from smt.decode.python_features import PhraseFunction, SentenceFunction
from smt.decode.sparse import Sparse
from smt.errors import SmtError
from smt.experiment.annotator import tagged_factors
from smt.experiment.config import SystemConfig, monolingual_names
from smt.experiment.extensions import CustomFactor, CustomFeature
from smt.experiment.guesser import Guesser
from smt.experiment.guesser_training import learn_lexicon, linked_words, require_same_scripts, train_guesser
from smt.experiment.lines import Corpus, Lines
from smt.experiment.memory import Memory
from smt.experiment.model import Model, on_phrases
from smt.experiment.pipeline import Pipeline
from smt.experiment.preparation import SOURCE, TARGET, Prepared, Preparer, contents
from smt.experiment.reader import SURFACE, Reader
from smt.experiment.slots import masked
from smt.experiment.tables import Estimation
from smt.experiment.words import Words
from smt.lexicon import CrossLingualMap
from smt.phrases.memory import Archive, Examples
from smt.tune import TuneResult

_MOST_HELD_OUT, _FEWEST_HELD_OUT, _HELD_OUT_SHARE = 1000, 100, 10
_MONOLINGUAL_WEIGHTS: tuple[float, ...] = (0.02,)  # low, since further text is usually from another field


@dataclass
class Trainer(Preparer):
    """Makes models of the prepared corpus.

    Attributes:
        monolingual: Target texts, each for one more language model.
        source_monolingual: Source texts. With the target's, they give a lexicon for unknown words.
        lexicon: One that is learnt already.
    """

    monolingual: Sequence[Lines] = ()
    source_monolingual: Sequence[Lines] = ()
    lexicon: CrossLingualMap | None = None

    def check(self, config: SystemConfig) -> None:
        """Refuse now whatever would stop `train` later."""
        factors = [e.name for e in self.extensions if isinstance(e, CustomFactor)]
        features = {e.name: len(e.weights) for e in self.extensions if isinstance(e, CustomFeature)}
        config.check(factors, features, len(self.monolingual))
        if self.source_monolingual and (self.lexicon or not self.monolingual):
            raise SmtError(
                f"{self.source_monolingual[0].name}: source text serves to learn a lexicon. Give target text with "
                "--mono too, and no --lexicon."
            )
        if self.lexicon:
            require_same_scripts(self.lexicon, self.corpus)
        super().check(config)

    def inputs(self, config: SystemConfig) -> list[object]:
        return [*super().inputs(config), self._further_inputs]

    @property
    def _further_inputs(self) -> list[object]:
        return [list(map(contents, self.monolingual)), list(map(contents, self.source_monolingual)), self.lexicon]

    def train(self, config: SystemConfig, dev: Corpus | None = None, tune: bool = True) -> Model:
        """Tune on `dev`. Without it, tune on pairs that are held out, which then rejoin the final tables."""
        prepared = self.prepare(config)
        facts: dict[str, Any] = {"settings": asdict(config), "seed": self.seed}
        facts |= {"pairs": int(prepared.cleaning.kept.sum()), "dropped": prepared.cleaning.dropped}
        extra = [self._surface_of(text, prepared, config) for text in self.monolingual]
        held = self._hold_out(prepared) if tune and dev is None else None
        if dev and tune:
            facts["dev_seen"] = int(self.seen(dev.source, config).sum())
        elif held is not None:
            dev = self.corpus.select(held)

        tuned_on = prepared if held is None else prepared.select(~np.isin(prepared.origins, held))
        guesser = self._guesser(config, tuned_on)
        model = self._assemble(config, tuned_on, extra, guesser, {})
        if dev and tune:
            model, result = self._tuned(model, config, dev)
            self.report(f"Tuned on {len(dev.source):,} pairs: BLEU {result.history[0]:.2f} to {result.bleu:.2f}.")
            facts["tuning"] = {"pairs": len(dev.source), "bleu": result.bleu, "history": list(result.history)}
        if held is not None:
            weights = {name: tuple(values) for name, values in model.weights.items()}
            ready = _lasting(model, prepared)
            del model, tuned_on  # to make room
            model = self._assemble(replace(config, weights=weights), prepared, extra, guesser, ready)
        model.training = facts
        self.workspace.review()
        return model

    def _tuned(self, model: Model, config: SystemConfig, dev: Corpus) -> tuple[Model, TuneResult]:
        def tune() -> tuple[TuneResult, Sparse | None]:
            result = model.tune(
                *dev.sides,
                config.tune,
                seed=self.seed,
                threads=self.threads,
                workspace=self.workspace,
                progress=self.progress,
            )
            return result, model.features.sparse

        texts = list(map(contents, dev.sides))
        result, sparse = self.steps.once("tuning", (self.inputs(_as_tuning_sees(config)), texts), tune)
        features = model.features.with_feature(sparse) if sparse else model.features
        return Model(model.pipeline, features, result.weights, config.search, {}), result

    def _surface_of(self, text: Lines, prepared: Prepared, config: SystemConfig) -> Text:
        self.progress(f"Tokenising {text.name}", 0, 0)
        reader = replace(prepared.readers[TARGET], given=(), known=prepared.tokens[TARGET].surface.vocabulary)
        tokens = reader.refine(reader.words(text), self.threads)
        if not len(tokens.surface.ids):
            raise SmtError(f"{text.name}: holds no word. Give text in the target language, a sentence a line.")
        surface = masked(tokens.surface, tokens.typed) if config.numbers.slots else tokens.surface
        return surface.select(surface.lengths > 0)

    def _hold_out(self, prepared: Prepared) -> Offsets | None:
        """Random lines whose source occurs once, since a copy left in training would make them too easy."""
        keys = prepared.tokens[SOURCE].typed.map_types(str.lower).digests()
        _, which, counts = np.unique(keys, return_inverse=True, return_counts=True)
        single = np.setdiff1d(prepared.origins, prepared.origins[counts[which] > 1])
        size = min(_MOST_HELD_OUT, int(prepared.cleaning.kept.sum()) // _HELD_OUT_SHARE, len(single))
        if size < _FEWEST_HELD_OUT:
            self.report("The corpus is too small to hold out pairs, so the weights are not tuned. Give --dev to tune.")
            return None
        self.report(f"Holding out {size:,} pairs for tuning.")
        return np.sort(np.random.default_rng(self.seed).choice(single, size, replace=False))

    def _guesser(self, config: SystemConfig, prepared: Prepared) -> Guesser | None:
        if not (config.unknown.names or config.unknown.stems or self.lexicon or self.source_monolingual):
            return None
        words = [(tokens.typed, tokens.surface) for tokens in prepared.tokens]
        inputs = config.unknown, self._corpus_key, words, prepared.links, self._further_inputs, self.seed
        return self.steps.once("unknown words", inputs, lambda: self._learn_guesser(config, prepared))

    def _learn_guesser(self, config: SystemConfig, prepared: Prepared) -> Guesser:
        self.progress("Learning to guess unknown words", 0, 0)
        lexicon, pairs = self.lexicon, linked_words(prepared.tokens, prepared.links)
        if self.source_monolingual:
            extras = self.source_monolingual, self.monolingual
            texts = [
                Reader(lang).words(Lines.of(chain(own.lines, *(text.lines for text in more)), "")).surface
                for lang, own, more in zip(self.corpus.languages, self.corpus.sides, extras, strict=True)
            ]
            lexicon = learn_lexicon(texts, pairs, seed=self.seed, threads=self.threads, progress=self.progress)
        return train_guesser(config.unknown, self.corpus.source_lang, prepared.tokens, pairs, lexicon, self.threads)

    def _assemble(
        self,
        config: SystemConfig,
        prepared: Prepared,
        monolingual: Sequence[Text],
        guesser: Guesser | None,
        ready: Mapping[str, Feature],
    ) -> Model:
        """An untuned model."""
        source, target = (tokens.factors for tokens in prepared.tokens)
        pipeline = replace(self._pipeline(config, prepared), guesser=guesser)
        segmented = pipeline.typist.joins_clitics
        features = Estimation(
            config,
            source,
            target,
            prepared.links,
            segmented,
            monolingual,
            ready,
            self.seed,
            self.steps,
            self.threads,
            self.workspace,
            self.progress,
        ).estimate()
        features += [Guesses(GUESSES)] if guesser else []
        for extension in self.extensions:
            if isinstance(extension, CustomFeature):
                kind = PhraseFunction if extension.scope == "phrase" else SentenceFunction
                features.append(kind(extension.name, on_phrases(extension.function, pipeline), extension.weights))
        model = LogLinearModel(features, config.paths, len(config.source_factors), len(config.target_factors))
        chosen = dict.fromkeys(monolingual_names(len(monolingual)), _MONOLINGUAL_WEIGHTS) | config.weights
        # Settings that `check` accepted may name a model that this language pair has no use for.
        weights = model.weights({name: values for name, values in chosen.items() if name in model.columns})
        return Model(pipeline, model, weights, config.search, {})

    def _pipeline(self, config: SystemConfig, prepared: Prepared) -> Pipeline:
        (source, target), (source_reader, target_reader) = prepared.tokens, prepared.readers
        annotator = prepared.annotators[SOURCE]
        custom = {name: function for name, function in annotator.custom.items() if name in config.source_factors}
        tagged = bool(tagged_factors(config.source_factors, [*source_reader.given, *custom]))
        # A model of CoNLL-U text takes raw input, unless it reads one of the file's factors.
        brought = config.source.given or set(source_reader.given[1:]) & set(config.source_factors)
        return Pipeline(
            replace(source_reader, given=source_reader.given if brought else (), known=source.surface.vocabulary),
            replace(target_reader, given=config.target.given, known=target.surface.vocabulary),
            Words.of({name: source.factors[name] for name in config.source_factors}),
            Words.of({name: target.factors[name] for name in config.target_factors}),
            prepared.typist,
            config.numbers.slots,
            self._memory(config, prepared),
            config.source.tagger if tagged else None,
            annotator.tagger if tagged else None,
            custom,
        )

    def _memory(self, config: SystemConfig, prepared: Prepared) -> Memory | None:
        if not config.memory.exact and not config.memory.matches:
            return None
        self.progress("Indexing the memory", 0, 0)
        lines, origins = np.unique(prepared.origins, return_inverse=True)
        kept = self.corpus.select(lines)
        archive = self.steps.of("memory", Archive.of)(kept.source.lines, prepared.readers[TARGET].plain(kept.target))
        if not config.memory.matches:
            return Memory(config.memory, archive, None)
        source, target = prepared.tokens
        factors = [target.factors[name] for name in config.target_factors]
        examples = self.steps.of("memory", Examples.of)(source.surface, factors, prepared.links, origins)
        return Memory(config.memory, archive, examples)


def _as_tuning_sees(config: SystemConfig) -> SystemConfig:
    """Without the settings that act only after the search, so that changing one needs no tuning."""
    return replace(
        config,
        search=replace(config.search, mbr=0, mbr_scale=1.0),
        target=replace(config.target, vowels=False),
        numbers=replace(config.numbers, digits="training", decimal="", thousands=""),
    )


def _lasting(model: Model, prepared: Prepared) -> dict[str, Feature]:
    """What the model that was tuned hands on to the one with all the pairs: sparse weights, and the costly network."""
    sides = zip((model.pipeline.source, model.pipeline.target), prepared.tokens, strict=True)
    old_ids = [words.vocabularies[SURFACE].lookup(tokens.surface.vocabulary) for words, tokens in sides]
    return {feature.name: kept for feature in model.features.features if (kept := feature.renumbered(*old_ids))}
