"""A system's settings, as its TOML file spells them, and the checks that come before any training."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Literal

from smt.align import AlignSettings
from smt.corpus.cleaning import CleanSettings
from smt.decode import Path, SearchSettings
from smt.decode.model import MAX_FACTORS
from smt.decode.sparse import SparseSettings
from smt.errors import SmtError, nearest
from smt.experiment.guesser import UnknownSettings
from smt.experiment.memory import MemorySettings
from smt.experiment.reader import SURFACE
from smt.lm.kneser_ney import least_counts
from smt.lm.network_training import NetworkSettings
from smt.phrases import PhraseSettings, ReorderingModel
from smt.text.slots import NumberStyle
from smt.tune import TuneSettings

FACTORS = (SURFACE, "pos", "lemma", "stem", "morph", "agreement", "class")
_DIGITS = {"training": "", "western": "0123456789", "arabic": "٠١٢٣٤٥٦٧٨٩"}
OPERATION_VALUES = 5
_MAX_ORDER = 9
_MAX_MODELS = 10  # MAX_STATES of decode_types.pxd


@dataclass(frozen=True)
class SideConfig:
    """Where one side's factors come from.

    Attributes:
        given: The factors that the user's text brings, in its order (`word|POS|lemma`); such text is tokenised.
        tagger: "builtin", "stanza", "nltk" or a trained tagger's folder, for the pos, lemma and morph not given.
        classes: How many word classes to induce, if the class factor is used.
        align: The factor that word alignment sees.
        segment: If the language is Arabic, split its clitics.
        acronyms: Keep WHO apart from who.
    """

    given: tuple[str, ...] = ()
    tagger: str = "builtin"
    classes: int = 200
    align: str = SURFACE
    segment: bool = False
    acronyms: bool = False

    def __post_init__(self) -> None:
        if self.given and (self.given[0] != SURFACE or len(set(self.given)) < len(self.given)):
            raise SmtError('List each given factor once, the word itself first: given = ["surface", "pos"].')
        if self.classes < 1:
            raise SmtError(f"classes is {self.classes}. Give 1 or more.")


@dataclass(frozen=True)
class TargetConfig(SideConfig):
    """The target side's settings.

    Attributes:
        vowels: Write each Arabic word with the marks that it usually has in training.
        word_order: Where the target is segmented, the order of a language model over its whole words; 0 for none.
    """

    vowels: bool = False
    word_order: int = 0

    def __post_init__(self) -> None:
        super().__post_init__()
        _require_order(self.word_order or 1)


@dataclass(frozen=True)
class NumbersConfig:
    """How numbers and document symbols are kept.

    Attributes:
        protect: Learn no phrase pair that changes one.
        slots: Translate them as typed slots.
        digits, decimal, thousands: How a slot's value is written, where that is not to follow the training text.
    """

    protect: bool = True
    slots: bool = False
    digits: Literal["training", "western", "arabic"] = "training"
    decimal: str = ""
    thousands: str = ""

    def __post_init__(self) -> None:
        if not self.slots and (self.decimal or self.thousands or self.digits != "training"):
            raise SmtError("numbers: digits, decimal and thousands apply to slots. Set slots = true, or remove them.")
        if any(len(mark) > 1 or mark.isalnum() or mark in ("\n", "\\") for mark in (self.decimal, self.thousands)):
            raise SmtError('numbers: give decimal and thousands as one mark each, such as "," or " ".')

    def applied_to(self, learnt: NumberStyle) -> NumberStyle:
        chosen = {"digits": _DIGITS[self.digits], "decimal": self.decimal, "thousands": self.thousands}
        return replace(learnt, **{name: value for name, value in chosen.items() if value})  # type: ignore[arg-type]


@dataclass(frozen=True)
class TranslationConfig:
    """`max_length` takes the place of that of [phrases] for this table, unless it is 0."""

    source: tuple[str, ...] = (SURFACE,)
    target: tuple[str, ...] = (SURFACE,)
    limit: int = 20
    max_length: int = 0

    def __post_init__(self) -> None:
        self.extraction(PhraseSettings())

    def extraction(self, usual: PhraseSettings) -> PhraseSettings:
        return replace(usual, max_length=self.max_length or usual.max_length)


@dataclass(frozen=True)
class GenerationConfig:
    """Both lists name target factors."""

    input: tuple[str, ...]
    output: tuple[str, ...]
    limit: int = 20


@dataclass(frozen=True)
class ReorderingConfig:
    model: str = "msd-bidirectional-fe"
    source: tuple[str, ...] = (SURFACE,)
    target: tuple[str, ...] = (SURFACE,)

    def __post_init__(self) -> None:
        ReorderingModel.parse(self.model)


@dataclass(frozen=True)
class LanguageModelConfig:
    factor: str = SURFACE
    order: int = 5
    prune: tuple[int, ...] = ()

    def __post_init__(self) -> None:
        _require_order(self.order)
        least_counts(self.order, self.prune)


@dataclass(frozen=True)
class OperationsConfig:
    source: str = SURFACE
    target: str = SURFACE
    order: int = 5
    prune: tuple[int, ...] = ()

    def __post_init__(self) -> None:
        _require_order(self.order)
        least_counts(self.order, self.prune)


@dataclass(frozen=True)
class SystemConfig:
    """docs/configuration.md describes each setting. A table's feature is named for its place, as in `lm.surface`."""

    rescue_words: bool = True
    clean: CleanSettings = field(default_factory=CleanSettings)
    source: SideConfig = field(default_factory=SideConfig)
    target: TargetConfig = field(default_factory=TargetConfig)
    numbers: NumbersConfig = field(default_factory=NumbersConfig)
    memory: MemorySettings = field(default_factory=MemorySettings)
    unknown: UnknownSettings = field(default_factory=UnknownSettings)
    align: AlignSettings = field(default_factory=AlignSettings)
    phrases: PhraseSettings = field(default_factory=PhraseSettings)
    translation: dict[str, TranslationConfig] = field(default_factory=dict)
    generation: dict[str, GenerationConfig] = field(default_factory=dict)
    reordering: dict[str, ReorderingConfig] = field(default_factory=dict)
    lm: dict[str, LanguageModelConfig] = field(default_factory=dict)
    operations: dict[str, OperationsConfig] = field(default_factory=dict)
    neural: NetworkSettings = field(default_factory=NetworkSettings)
    sparse: dict[str, SparseSettings] = field(default_factory=dict)
    path: tuple[Path, ...] = ()
    search: SearchSettings = field(default_factory=SearchSettings)
    tune: TuneSettings = field(default_factory=TuneSettings)
    weights: dict[str, tuple[float, ...]] = field(default_factory=dict)

    @property
    def sides(self) -> tuple[SideConfig, SideConfig]:
        return self.source, self.target

    def needed(self, side: int) -> list[str]:
        """The factors that training needs of the source (0) or the target (1)."""
        return [*(self.source_factors, self.target_factors)[side], self.sides[side].align]

    @property
    def steps(self) -> dict[str, TranslationConfig | GenerationConfig]:
        """The mapping steps by feature name."""
        return {f"translation.{name}": step for name, step in self.translation.items()} | {
            f"generation.{name}": step for name, step in self.generation.items()
        }

    @property
    def paths(self) -> tuple[Path, ...]:
        """Without any `[[path]]`, one runs through every translation step and then every generation step."""
        return self.path or (Path(tuple(self.steps)),)

    @property
    def source_factors(self) -> tuple[str, ...]:
        """The factors of the words that the decoder reads."""
        keys = [table.source for tables in (self.translation, self.reordering) for table in tables.values()]
        return _union([(SURFACE,), *keys, [model.source for model in self.operations.values()]])

    @property
    def target_factors(self) -> tuple[str, ...]:
        """The factors of the words that it writes."""
        return _union([(SURFACE,), *map(_written, self.steps.values())])

    def check(self, custom_factors: Collection[str], custom_features: dict[str, int], monolingual: int = 0) -> None:
        """Refuse settings that do not fit together. The extensions bring factors, and features of some sizes."""
        if not self.translation:
            raise SmtError('There is no [translation.NAME] table. Add one, or start from a preset: base = "surface".')
        models = len(self.lm) + len(self.reordering) + len(self.operations) + monolingual
        if models + bool(self.target.word_order) + bool(self.memory.matches) + bool(self.neural.epochs) > _MAX_MODELS:
            raise SmtError(f"Use at most {_MAX_MODELS} language, reordering, operation, neural and memory models.")
        if len(self.sparse) > 1:
            raise SmtError("There are several [sparse.NAME] tables. List all the templates in one.")
        if len(self.target_factors) > MAX_FACTORS:
            raise SmtError(f"Use at most {MAX_FACTORS} target factors.")
        for setting, side, factors in self._factor_settings():
            valid = _union([FACTORS, tuple(custom_factors), side.given])
            if not factors or len(set(factors)) < len(factors):
                raise SmtError(f"{setting}: list at least one factor, and each once.")
            for name in factors:
                if name not in valid:
                    raise SmtError(f"{setting}: {name!r} is not a factor. {nearest(name, valid)}")
        for number, path in enumerate(self.paths, 1):
            self._check_path(path, f"path {number}")
        for name, step in self.steps.items():
            if all(name not in path.steps for path in self.paths):
                raise SmtError(f"{name} is on no path. Add it to the steps of a [[path]], or remove it.")
            if step.limit < 0:
                raise SmtError(f"{name}.limit is {step.limit}. Give the alternatives to keep, or 0 for all.")
        self._check_weights(custom_features | dict.fromkeys(monolingual_names(monolingual), 1))

    def _factor_settings(self) -> Iterator[tuple[str, SideConfig, Sequence[str]]]:
        yield "source.align", self.source, [self.source.align]
        yield "target.align", self.target, [self.target.align]
        for group, tables in (("translation", self.translation), ("reordering", self.reordering)):
            for name, table in tables.items():
                yield f"{group}.{name}.source", self.source, table.source
                yield f"{group}.{name}.target", self.target, table.target
        for name, step in self.generation.items():
            yield f"generation.{name}.input", self.target, step.input
            yield f"generation.{name}.output", self.target, step.output
        for name, model in self.lm.items():
            yield f"lm.{name}.factor", self.target, [model.factor]
        for name, sequence in self.operations.items():
            yield f"operations.{name}.source", self.source, [sequence.source]
            yield f"operations.{name}.target", self.target, [sequence.target]

    def _check_path(self, path: Path, label: str) -> None:
        written: set[str] = set()

        def require(factors: Iterable[str], reader: str) -> None:
            if missing := [name for name in factors if name not in written]:
                raise SmtError(
                    f"{label}: no step writes the target factor {missing[0]!r} before {reader} needs it. "
                    "Add it to a translation step's target or a generation step's output."
                )

        for name in path.steps:
            if (step := self.steps.get(name)) is None:
                raise SmtError(f"{label}: {name!r} is not a step. {nearest(name, self.steps)}")
            if isinstance(step, GenerationConfig):
                require(step.input, name)
            written.update(_written(step))
        require([SURFACE], "the output")
        for name, model in self.lm.items():
            require([model.factor], f"lm.{name}")
        for name, table in self.reordering.items():
            require(table.target, f"reordering.{name}")
        for name, sequence in self.operations.items():
            require([sequence.target], f"operations.{name}")

    def _check_weights(self, custom_features: dict[str, int]) -> None:
        sizes = (
            dict.fromkeys(
                ["words", "phrases", "distortion", "unknown", "guesses", *(f"lm.{name}" for name in self.lm)], 1
            )
            | {name: 4 if isinstance(step, TranslationConfig) else 2 for name, step in self.steps.items()}
            | {f"reordering.{name}": ReorderingModel.parse(r.model).columns for name, r in self.reordering.items()}
            | {f"operations.{name}": OPERATION_VALUES for name in self.operations}
            | {f"sparse.{name}": 1 for name in self.sparse}
            | ({"neural": 1} if self.neural.epochs else {})
            | ({"joined": 2} if self.target.word_order else {})
            | ({"memory.options": 5, "memory.ngrams": 5} if self.memory.matches else {})
        )
        if clash := sizes.keys() & custom_features.keys():
            raise SmtError(f"The extension {min(clash)} has the name of a built-in feature. Rename its function.")
        sizes |= custom_features
        for name, values in self.weights.items():
            if name not in sizes:
                raise SmtError(f"weights: {name!r} is not a feature. {nearest(name, sizes)}")
            if len(values) != sizes[name]:
                raise SmtError(f"weights: {name} has {len(values)}. Give it a list of {sizes[name]}.")


def monolingual_names(count: int) -> list[str]:
    """The features of that many files of extra target text."""
    return [f"mono.{number + 1}" for number in range(count)]


def _require_order(order: int) -> None:
    if not 1 <= order <= _MAX_ORDER:
        raise SmtError(f"An order is {order}. Give one from 1 to {_MAX_ORDER}.")


def _written(step: TranslationConfig | GenerationConfig) -> tuple[str, ...]:
    return step.target if isinstance(step, TranslationConfig) else step.output


def _union(groups: Iterable[Iterable[str]]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(name for group in groups for name in group))
