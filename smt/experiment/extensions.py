"""Users' own factors and features, written in Python.

A model stores an extension's name and weights but never its code, so the user hands it in again at loading.
"""

import runpy
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, TypeAlias, overload

from smt.corpus.files import StrPath
from smt.errors import SmtError


@dataclass(frozen=True)
class Phrase:
    """A run of words as a feature sees it: `words` are the lower-cased tokens, and `phrase["pos"]` another factor."""

    factors: dict[str, Sequence[str]]

    @property
    def words(self) -> Sequence[str]:
        return self.factors["surface"]

    def __len__(self) -> int:
        return len(self.words)

    def __getitem__(self, factor: str) -> Sequence[str]:
        if factor not in self.factors:
            raise SmtError(f"A feature asked for the factor {factor!r}. This side has {', '.join(self.factors)}.")
        return self.factors[factor]


FactorFunction: TypeAlias = Callable[[list[str]], Sequence[str]]
FeatureFunction: TypeAlias = Callable[[Phrase, Phrase], float | Sequence[float]]


@dataclass(frozen=True)
class CustomFactor:
    name: str
    function: FactorFunction


@dataclass(frozen=True)
class CustomFeature:
    name: str
    function: FeatureFunction
    scope: Literal["phrase", "sentence"]
    weights: tuple[float, ...]


Extension: TypeAlias = CustomFactor | CustomFeature


def factor(function: FactorFunction) -> CustomFactor:
    """Make a factor, named as the function, which gives one string for each token of a sentence."""
    return CustomFactor(function.__name__, function)


@dataclass(frozen=True)
class _FeatureDecorator:
    scope: Literal["phrase", "sentence"]

    @overload
    def __call__(self, function: FeatureFunction, /) -> CustomFeature: ...
    @overload
    def __call__(self, /, *, weights: Sequence[float]) -> Callable[[FeatureFunction], CustomFeature]: ...
    def __call__(
        self, function: FeatureFunction | None = None, /, *, weights: Sequence[float] = (0.0,)
    ) -> CustomFeature | Callable[[FeatureFunction], CustomFeature]:
        def feature(function: FeatureFunction) -> CustomFeature:
            return CustomFeature(function.__name__, function, self.scope, tuple(weights))

        return feature(function) if function else feature


phrase_feature = _FeatureDecorator("phrase")
"""Make a tuned feature of `function(source, target)` on phrase pairs. `weights` has a starting weight per value."""
sentence_feature = _FeatureDecorator("sentence")
"""The same on whole translations, which it reranks after the search."""


def load_extensions(paths: Iterable[StrPath]) -> list[Extension]:
    """Run Python files that the user named, and gather the extensions that they define."""
    extensions: list[Extension] = []
    for path in paths:
        if not Path(path).is_file():
            raise SmtError(f"{path}: no such file. Give a Python file that defines factors or features.")
        found = [value for value in runpy.run_path(str(path)).values() if isinstance(value, Extension)]
        if not found:
            raise SmtError(
                f"{path}: defines no extension. Mark a function with @smt.factor, @smt.phrase_feature or "
                "@smt.sentence_feature."
            )
        extensions += found
    return extensions


def function_named(extensions: Iterable[Extension], name: str) -> Callable[..., object]:
    for extension in extensions:
        if extension.name == name:
            return extension.function
    raise SmtError(
        f"This model uses the Python extension {name}, and a model holds no code. Give the file that defines it with "
        "--extensions, or pass it as smt.load(..., extensions=[...])."
    )
