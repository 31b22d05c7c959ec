"""From a raw parallel corpus to an aligned one with a system's factors."""

import zlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from pathlib import Path
from typing import Any, TypeVar

import numpy as np

from smt.align import align
from smt.arrays import Bools, Offsets
from smt.corpus.cleaning import Cleaning, clean
from smt.corpus.links import Links
from smt.corpus.packed import PackedLines
from smt.corpus.splitting import split_long_pairs
from smt.corpus.store import MANIFEST
from smt.corpus.text import Text
from smt.errors import SmtError
from smt.experiment.annotator import Annotator, tagged_factors
from smt.experiment.config import SideConfig, SystemConfig
from smt.experiment.extensions import CustomFactor, Extension
from smt.experiment.lines import Corpus, Lines
from smt.experiment.reader import Reader, Tokens, looks_factored
from smt.experiment.slots import Matches
from smt.experiment.step_values import fingerprint
from smt.experiment.steps import Steps
from smt.experiment.typist import Typist
from smt.factors import BuiltinTagger, Tagger, induce_classes, load_tagger, stemmer
from smt.text.slots import NumberStyle, learn_grouping
from smt.work import IN_MEMORY, Progress, Workspace, silent

T = TypeVar("T")
SOURCE, TARGET = 0, 1
_SEGMENTED_LANGUAGE = "ar"


@dataclass(frozen=True)
class Prepared:
    """The aligned corpus, and what reads and types text like it. The lists of two are the source's and the target's.

    Attributes:
        origins: The line of the raw corpus that each pair is, or is a piece of.
    """

    readers: Sequence[Reader]
    annotators: Sequence[Annotator]
    tokens: Sequence[Tokens]
    links: Links
    origins: Offsets
    typist: Typist
    cleaning: Cleaning

    def select(self, rows: Bools) -> "Prepared":
        tokens = [side.select(rows) for side in self.tokens]
        return replace(self, tokens=tokens, links=self.links.select(rows), origins=self.origins[rows])


@dataclass
class Preparer:
    """Systems that agree on a step's settings share its result. `report` is given each message for the user."""

    corpus: Corpus
    extensions: Sequence[Extension] = ()
    seed: int = 0
    threads: int | None = None
    progress: Progress = silent
    report: Callable[[str], None] = lambda message: None
    workspace: Workspace = IN_MEMORY
    steps: Steps = field(default_factory=Steps)
    _done: dict[object, Any] = field(default_factory=dict)

    def check(self, config: SystemConfig) -> None:
        """Refuse now whatever would stop `prepare` later."""
        for side in (SOURCE, TARGET):
            self._annotator(side, config)
            self._segmenter(side, config.sides[side])

    def prepare(self, config: SystemConfig) -> Prepared:
        readers = [self._reader(side, config) for side in (SOURCE, TARGET)]
        annotators = [self._annotator(side, config) for side in (SOURCE, TARGET)]
        sides = [(s.given, s.acronyms, s.segment and _tagger_key(s)) for s in config.sides]
        shape = config.clean, config.numbers.slots, sides
        cleaning, plain, matches, typist = self._step("tokenising", shape, lambda: self._tokens(readers, config))
        self._once(("reported", repr(shape)), lambda: self.report(str(cleaning)))
        tokens = [self._annotated(plain[side], side, annotators[side], config, shape) for side in (SOURCE, TARGET)]

        def link() -> Links:
            source, target = (tokens[side].factors[config.sides[side].align] for side in (SOURCE, TARGET))
            links = align(
                source, target, config.align, threads=self.threads, workspace=self.workspace, progress=self.progress
            )
            return matches.tie(links) if matches else links

        aligned = [self._factor_key([s.align], a, s) for s, a in zip(config.sides, annotators, strict=True)]
        links = self._step("aligning", (shape, aligned, config.align), link)
        origins = np.flatnonzero(cleaning.kept)
        if config.clean.split_long:
            pieces = split_long_pairs(tokens[SOURCE].surface, tokens[TARGET].surface, links, config.clean.max_length)
            tokens = [side.with_offsets(offsets) for side, offsets in zip(tokens, pieces[:2], strict=True)]
            links, origins = pieces.links, origins[pieces.origins]
        numbers = matches and config.numbers.applied_to(matches.style(spaced=bool(readers[TARGET].grouping)))
        typist = replace(typist, numbers=numbers or NumberStyle(), vowels=typist.vowels if config.target.vowels else {})
        return Prepared(readers, annotators, tokens, links, origins, typist, cleaning)

    def seen(self, text: Lines, config: SystemConfig) -> Bools:
        """Which source lines the training text has too, letter case and spacing aside. Reports their number."""

        def find() -> Bools:
            reader = self._reader(SOURCE, config)
            training, surface = self._words(SOURCE, reader)[0].surface, reader.words(text).surface
            keys = replace(surface, ids=training.vocabulary.lookup(surface.vocabulary)[surface.ids]).digests()
            return np.isin(keys, training.digests()) & (surface.lengths > 0)

        seen = self._step("finding repeats", (contents(text), config.source.given, config.numbers.slots), find)
        self.report(f"{seen.sum():,} of the {len(text):,} lines of {text.name} also occur in the training text.")
        return seen

    def inputs(self, config: SystemConfig) -> list[object]:
        """All that a model of this corpus follows from, apart from the text that it is tuned on."""
        return [self._corpus_key, config, list(map(_tagger_key, config.sides)), list(self.extensions), self.seed]

    @cached_property
    def _corpus_key(self) -> str:
        """Where no step is stored, the time to hash the text is saved."""
        return fingerprint([*map(contents, self.corpus.sides), self.corpus.languages]) if self.steps.folder else ""

    def _step(self, stage: str, settings: object, make: Callable[[], T]) -> T:
        """What follows from the corpus and `settings`. It is shared through the stored steps, or else in memory."""
        if self.steps.folder:
            return self.steps.once(stage, (self._corpus_key, settings), make)
        return self._once((stage, repr(settings)), make)

    def _once(self, key: object, make: Callable[[], T]) -> T:
        if key not in self._done:
            self._done[key] = make()
        result: T = self._done[key]
        return result

    def _tagger(self, side: int, settings: SideConfig) -> Tagger:
        lang = self.corpus.languages[side]
        return self._once(("tagger", settings.tagger, lang), lambda: load_tagger(settings.tagger, lang))

    def _segmenter(self, side: int, settings: SideConfig) -> BuiltinTagger | None:
        """Text that brings factors is tokenised for good."""
        given = self.corpus.sides[side].factors or settings.given
        if not settings.segment or given or self.corpus.languages[side] != _SEGMENTED_LANGUAGE:
            return None
        tagger = self._tagger(side, settings)
        return tagger if isinstance(tagger, BuiltinTagger) and tagger.segmenter else self._tagger(side, SideConfig())  # type: ignore[return-value]

    def _reader(self, side: int, config: SystemConfig) -> Reader:
        text, other, settings = self.corpus.sides[side], self.corpus.sides[1 - side], config.sides[side]
        given = text.factors or settings.given
        spaced = config.numbers.slots and not given
        grouping = self._once(("grouping", side), lambda: learn_grouping(text.lines, other.lines)) if spaced else ""
        return Reader(self.corpus.languages[side], given, grouping, settings.acronyms, self._segmenter(side, settings))

    def _words(self, side: int, reader: Reader) -> tuple[Tokens, Text | None]:
        """The whole words of every line and, for raw text, its chunks."""

        def read() -> tuple[Tokens, Text | None]:
            text = self.corpus.sides[side]
            self.progress("Tokenising", side, 2)
            if not reader.given and looks_factored(text):
                raise SmtError(
                    f"{text.name}, line 1: the tokens look factored, as in word|TAG. Name their factors in the "
                    f'system\'s file: [{("source", "target")[side]}] given = ["surface", "pos"].'
                )
            chunks = None if reader.given else reader.chunks(text)
            return reader.words(text, chunks), chunks

        return self._once(("words", side, reader.given, reader.grouping), read)

    def _tokens(
        self, readers: Sequence[Reader], config: SystemConfig
    ) -> tuple[Cleaning, list[Tokens], Matches | None, Typist]:
        (source, _), (target, chunks) = (self._words(side, reader) for side, reader in enumerate(readers))
        cleaning = clean(source.typed.lengths, target.typed.lengths, config.clean)
        if not cleaning.kept.any():
            raise SmtError(
                f"No pair of {self.corpus.source.name} and {self.corpus.target.name} is left to train on. "
                f"{cleaning} Give one sentence a line, or raise the limits under [clean]."
            )
        source, target = (
            r.refine(s.select(cleaning.kept), self.threads) for r, s in zip(readers, (source, target), strict=True)
        )
        typist = Typist.learn(readers[TARGET], chunks, target)
        if not config.numbers.slots:
            return cleaning, [source, target], None, typist
        matches = Matches.find(source.typed, target.typed)
        surfaces = matches.mask(source.surface, target.surface)
        return cleaning, [source.with_surface(surfaces[0]), target.with_surface(surfaces[1])], matches, typist

    def _annotated(self, plain: Tokens, side: int, annotator: Annotator, config: SystemConfig, shape: object) -> Tokens:
        """The tagger's factors are one step, since one pass gives them all. Each other factor is a step of its own."""

        def make(names: list[str]) -> dict[str, Text]:
            tokens = annotator.annotate(
                plain, names, threads=self.threads, workspace=self.workspace, progress=self.progress
            )
            return {name: tokens.factors[name] for name in names}

        missing = sorted({*config.needed(side)} - plain.factors.keys())
        tagged = [name for name in missing if tagged_factors([name], ())]
        factors = dict(plain.factors)
        for names in filter(None, [tagged, *([name] for name in missing if name not in tagged)]):
            key = shape, side, self._factor_key(names, annotator, config.sides[side])
            factors |= self._step("adding factors", key, partial(make, names))
        return Tokens(plain.typed, factors)

    def _factor_key(self, names: list[str], annotator: Annotator, settings: SideConfig) -> list[object]:
        """What these factors follow from, besides the tokens."""
        tagged = tagged_factors(names, ())
        custom = [function for name, function in annotator.custom.items() if name in (*names, *tagged)]
        return [names, custom, tagged and _tagger_key(settings), "class" in names and (settings.classes, self.seed)]

    def _annotator(self, side: int, config: SystemConfig) -> Annotator:
        lang, settings = self.corpus.languages[side], config.sides[side]
        given = self.corpus.sides[side].factors or settings.given
        needed = [name for name in config.needed(side) if name not in given]
        custom = {e.name: e.function for e in self.extensions if isinstance(e, CustomFactor) and e.name in needed}
        tagger = None
        if tagged := tagged_factors(needed, [*given, *custom]):
            tagger = self._tagger(side, settings)
            tagger.require(tagged)
        if "stem" in needed and "stem" not in custom:
            stemmer(lang)

        def classes(surface: Text) -> Text:
            found = induce_classes(
                surface, settings.classes, seed=self.seed, threads=self.threads, progress=self.progress
            )
            return surface.map_types(lambda word: f"c{found[surface.vocabulary.id_of(word)]}")

        return Annotator(lang, tagger, classes, custom)


def contents(text: Lines) -> object:
    """A text as a step's input, in which its file's name plays no part."""
    return PackedLines.of(text.lines), text.factors


def _tagger_key(settings: SideConfig) -> str:
    """A trained tagger is known by its manifest, which has the checksums of its arrays."""
    manifest = Path(settings.tagger, MANIFEST)
    return f"{settings.tagger}:{zlib.crc32(manifest.read_bytes())}" if manifest.is_file() else settings.tagger
