"""Trains systems on one parallel corpus."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import asdict, dataclass, field, replace
from itertools import pairwise
from typing import Any, TypeVar

import numpy as np

from smt.align import align
from smt.arrays import Bools
from smt.corpus.cleaning import Cleaning, clean
from smt.corpus.files import StrPath
from smt.corpus.links import Links
from smt.corpus.store import require_replaceable
from smt.corpus.text import Text
from smt.decode import LogLinearModel
from smt.decode.python_features import PhraseFunction, SentenceFunction
from smt.errors import SmtError
from smt.experiment.analysis import TAGGED, Annotator, Corpus, Lines, Reader, Tokens, chunks_of, looks_factored
from smt.experiment.config import SideConfig, SystemConfig
from smt.experiment.config_files import Settings, blamed_on, load_system, origin_of
from smt.experiment.extensions import CustomFactor, CustomFeature, Extension
from smt.experiment.model import KIND, Model, on_phrases
from smt.experiment.pipeline import Pipeline
from smt.experiment.tables import Estimation
from smt.experiment.typist import Typist
from smt.experiment.words import Words
from smt.factors import Tagger, induce_classes, load_tagger, stemmer
from smt.text import Detokenizer, language_of
from smt.work import Progress, silent

T = TypeVar("T")

_MOST_HELD_OUT, _FEWEST_HELD_OUT, _HELD_OUT_SHARE = 1000, 100, 10


@dataclass(frozen=True)
class _Side:
    """One side of the cleaned corpus, with every factor that a system needs."""

    reader: Reader
    tokens: Tokens
    annotator: Annotator


@dataclass
class Trainer:
    """Systems that agree on a step's settings share its result. `report` is given each message for the user."""

    corpus: Corpus
    extensions: Sequence[Extension] = ()
    seed: int = 0
    threads: int | None = None
    progress: Progress = silent
    report: Callable[[str], None] = lambda message: None
    _done: dict[object, Any] = field(default_factory=dict)

    def check(self, config: SystemConfig) -> None:
        """Refuse now whatever would stop `train` later."""
        features = {e.name: len(e.weights) for e in self.extensions if isinstance(e, CustomFeature)}
        config.check([e.name for e in self.extensions if isinstance(e, CustomFactor)], features)
        self._annotator(0, config)
        self._annotator(1, config)

    def train(self, config: SystemConfig, dev: Corpus | None = None, tune: bool = True) -> Model:
        """Tune on `dev`. Without it, tune on pairs that are held out, which then rejoin the final tables."""
        cleaning = self._cleaning(config)
        source, target = self._side(0, config), self._side(1, config)
        links = self._links(config, source, target)
        facts: dict[str, Any] = {"settings": asdict(config), "seed": self.seed, "pairs": len(links)}
        facts["dropped"] = cleaning.dropped
        held = self._hold_out(source.tokens.surface) if tune and dev is None else None
        if dev and tune:
            facts["dev_seen"] = int(self.seen(dev.source, config).sum())
        elif held is not None:
            dev = self.corpus.select(np.flatnonzero(cleaning.kept)[held])

        model = self._assemble(config, source, target, links, None if held is None else ~held)
        if dev and tune:
            result = model.tune(
                dev.source, dev.target, config.tune, seed=self.seed, threads=self.threads, progress=self.progress
            )
            self.report(f"Tuned on {len(dev.source):,} pairs: BLEU {result.history[0]:.2f} to {result.bleu:.2f}.")
            facts["tuning"] = {"pairs": len(dev.source), "bleu": result.bleu, "history": list(result.history)}
        if held is not None:
            model = self._assemble(replace(config, weights=model.weights), source, target, links, None)  # type: ignore[arg-type]
        model.training = facts
        return model

    def seen(self, text: Lines, config: SystemConfig) -> Bools:
        """Which source lines the training text has too, letter case and spacing aside. Reports their number."""
        reader, tokens, _ = self._read(0, config.source)
        surface = reader.read(text).surface
        ids = tokens.surface.vocabulary.lookup(surface.vocabulary)[surface.ids]
        known = self._once(("sentences", config.source.given), lambda: set(_keys(tokens.surface)))
        seen = np.array([bool(key) and key in known for key in _keys(replace(surface, ids=ids))], bool)
        self.report(f"{seen.sum():,} of the {len(text):,} lines of {text.name} also occur in the training text.")
        return seen

    def _once(self, key: object, make: Callable[[], T]) -> T:
        if key not in self._done:
            self._done[key] = make()
        result: T = self._done[key]
        return result

    def _text(self, side: int) -> tuple[Lines, str]:
        corpus = self.corpus
        return ((corpus.source, corpus.source_lang), (corpus.target, corpus.target_lang))[side]

    def _read(self, side: int, config: SideConfig) -> tuple[Reader, Tokens, Detokenizer]:
        def read() -> tuple[Reader, Tokens, Detokenizer]:
            text, lang = self._text(side)
            self.progress("Tokenising", side, 2)
            reader = Reader(lang, text.factors or config.given)
            if reader.given:
                return reader, reader.read(text), Detokenizer(lang)
            if looks_factored(text):
                raise SmtError(
                    f"{text.name}, line 1: the tokens look factored, as in word|TAG. Name their factors in the "
                    f'system\'s file: [{("source", "target")[side]}] given = ["surface", "pos"].'
                )
            chunks = chunks_of(text)
            tokens = reader.read(text, chunks)
            counted = zip(chunks.vocabulary, chunks.counts().tolist(), strict=True) if side else ()
            return reader, tokens, Detokenizer.learn(lang, ((c, reader.split_chunk(c), n) for c, n in counted))

        return self._once(("read", side, config.given), read)

    def _cleaning(self, config: SystemConfig) -> Cleaning:
        def judge() -> Cleaning:
            source, target = self._read(0, config.source)[1], self._read(1, config.target)[1]
            cleaning = clean(source.typed.lengths, target.typed.lengths, config.clean)
            if not cleaning.kept.any():
                raise SmtError(
                    f"No pair of {self.corpus.source.name} and {self.corpus.target.name} is left to train on. "
                    f"{cleaning} Give one sentence a line, or raise the limits under [clean]."
                )
            self.report(str(cleaning))
            return cleaning

        return self._once(("clean", *_corpus_key(config)), judge)

    def _annotator(self, side: int, config: SystemConfig) -> Annotator:
        (text, lang), settings = self._text(side), (config.source, config.target)[side]
        needed = [name for name in _needed(side, config) if name not in (text.factors or settings.given)]
        custom = {e.name: e.function for e in self.extensions if isinstance(e, CustomFactor) and e.name in needed}
        tagger: Tagger | None = None
        if tagged := [name for name in needed if name in TAGGED and name not in custom]:
            tagger = self._once(("tagger", settings.tagger, lang), lambda: load_tagger(settings.tagger, lang))
            if lacking := [name for name in tagged if name not in tagger.factors]:
                raise SmtError(
                    f"The tagger {settings.tagger} gives no {lacking[0]}. Choose another, or bring the factor."
                )
        if "stem" in needed and "stem" not in custom:
            stemmer(lang)

        def classes(surface: Text) -> Text:
            found = induce_classes(
                surface, settings.classes, seed=self.seed, threads=self.threads, progress=self.progress
            )
            return surface.map_types(lambda word: f"c{found[surface.vocabulary.id_of(word)]}")

        return Annotator(lang, tagger, classes, custom)

    def _side(self, side: int, config: SystemConfig) -> _Side:
        settings, annotator = (config.source, config.target)[side], self._annotator(side, config)
        reader, tokens, _ = self._read(side, settings)
        key = "factors", side, settings.tagger, settings.classes, *_corpus_key(config)
        kept = self._once(key, lambda: tokens.select(self._cleaning(config).kept))
        self._done[key] = annotator.annotate(kept, _needed(side, config), threads=self.threads, progress=self.progress)
        return _Side(reader, self._done[key], annotator)

    def _links(self, config: SystemConfig, source: _Side, target: _Side) -> Links:
        texts = source.tokens.factors[config.source.align], target.tokens.factors[config.target.align]
        key = "links", config.align, config.source, config.target, *_corpus_key(config)
        return self._once(key, lambda: align(*texts, config.align, threads=self.threads, progress=self.progress))

    def _hold_out(self, source: Text) -> Bools | None:
        """Random pairs whose source occurs once, since a copy left in training would make them too easy."""
        keys = _keys(source)
        counts = Counter(keys)
        single = np.flatnonzero([counts[key] == 1 for key in keys])
        size = min(_MOST_HELD_OUT, len(source) // _HELD_OUT_SHARE, len(single))
        if size < _FEWEST_HELD_OUT:
            self.report("The corpus is too small to hold out pairs, so the weights are not tuned. Give --dev to tune.")
            return None
        self.report(f"Holding out {size:,} pairs for tuning.")
        return np.isin(np.arange(len(source)), np.random.default_rng(self.seed).choice(single, size, replace=False))

    def _assemble(self, config: SystemConfig, source: _Side, target: _Side, links: Links, rows: Bools | None) -> Model:
        """An untuned model of the pairs `rows`, or of all."""
        source_tokens, target_tokens = (s.tokens if rows is None else s.tokens.select(rows) for s in (source, target))
        tagged = any(name in TAGGED and name not in source.reader.given for name in config.source_factors)
        # A model of CoNLL-U text takes raw input, unless it reads one of the file's factors.
        brought = config.source.given or set(source.reader.given[1:]) & set(config.source_factors)
        pipeline = Pipeline(
            Reader(source.reader.lang, source.reader.given if brought else (), source_tokens.surface.vocabulary),
            Reader(target.reader.lang, config.target.given),
            Words.of({name: source_tokens.factors[name] for name in config.source_factors}),
            Words.of({name: target_tokens.factors[name] for name in config.target_factors}),
            Typist.learn(self._read(1, config.target)[2], target_tokens.typed),
            config.source.tagger if tagged and source.annotator.tagger else None,
            source.annotator.tagger if tagged else None,
            {name: function for name, function in source.annotator.custom.items() if name in config.source_factors},
        )
        links = links if rows is None else links.select(rows)
        estimation = Estimation(
            config, source_tokens.factors, target_tokens.factors, links, self.threads, self.progress
        )
        features = estimation.estimate() + [
            (PhraseFunction if e.scope == "phrase" else SentenceFunction)(
                e.name, on_phrases(e.function, pipeline), e.weights
            )
            for e in self.extensions
            if isinstance(e, CustomFeature)
        ]
        model = LogLinearModel(features, config.paths, len(config.source_factors), len(config.target_factors))
        return Model(pipeline, model, model.weights(config.weights), config.search, {})


def _needed(side: int, config: SystemConfig) -> list[str]:
    return [[*config.source_factors, config.source.align], [*config.target_factors, config.target.align]][side]


def _corpus_key(config: SystemConfig) -> tuple[object, ...]:
    """The settings that decide which tokens the cleaned corpus has."""
    return config.clean, config.source.given, config.target.given


def _keys(text: Text) -> list[bytes]:
    data, bounds = text.ids.tobytes(), (text.offsets * text.ids.itemsize).tolist()
    return [data[start:end] for start, end in pairwise(bounds)]


def train(
    source: StrPath | Iterable[str],
    target: StrPath | Iterable[str],
    output: StrPath | None = None,
    *,
    dev: tuple[StrPath | Iterable[str], StrPath | Iterable[str]] | None = None,
    tune: bool = True,
    system: StrPath | Settings = "surface",
    src_lang: str = "en",
    tgt_lang: str = "ar",
    extensions: Sequence[Extension] = (),
    encoding: str = "utf-8",
    seed: int = 0,
    threads: int | None = None,
    progress: Progress = silent,
    report: Callable[[str], None] = lambda message: None,
) -> Model:
    """Train a system on raw parallel text, given as two paths or two lists of lines, and store it in `output`.

    Args:
        dev: The source and target to tune on. Without them, pairs are held out if the corpus is large enough.
        tune: False keeps the system's starting weights.
        system: A preset's name, a TOML file, or a mapping like one.
        extensions: Users' own factors and features.
        progress: Told of each step as it advances.
        report: Given each message, such as the counts of dropped pairs.
    """
    if dev and not tune:
        raise SmtError("A dev set is for tuning, and tuning is off. Give one or the other.")
    config, languages = load_system(system), (language_of(src_lang), language_of(tgt_lang))
    if output is not None:
        require_replaceable(output, KIND)

    def corpus(texts: Iterable[StrPath | Iterable[str]], role: str) -> Corpus:
        names = f"the {role} source", f"the {role} target"
        first, second = (Lines.of(text, name, encoding) for text, name in zip(texts, names, strict=True))
        return Corpus(first, second, *languages)

    trainer = Trainer(corpus([source, target], "training"), extensions, seed, threads, progress, report)
    with blamed_on(origin_of(system)):
        trainer.check(config)
    model = trainer.train(config, corpus(dev, "dev") if dev else None, tune)
    if output is not None:
        model.save(output)
    return model
