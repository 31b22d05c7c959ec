"""A log-linear model: features, the paths along which tables build options, and the layout of the weights."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from smt.arrays import Array, Bools, Doubles, offsets_of
from smt.decode.features import Feature, Generation, Ngrams, TableFeature
from smt.decode.operations import Operations
from smt.decode.sparse import Sparse
from smt.errors import SmtError, nearest

MAX_FACTORS = 16


@dataclass(frozen=True)
class Path:
    """One way to build options: mapping steps by name, a translation step first.

    With `backoff`, it serves only spans of up to that many words for which no earlier path has an option.
    """

    steps: tuple[str, ...]
    backoff: int = 0

    def __post_init__(self) -> None:
        if not self.steps or self.backoff < 0:
            raise SmtError("A path needs at least one step, and a backoff of 0 or more.")


@dataclass(frozen=True)
class LogLinearModel:
    """The features' columns lie in their order. One feature is the UnknownPenalty."""

    features: Sequence[Feature]
    paths: Sequence[Path]
    source_factors: int = 1
    target_factors: int = 1

    def __post_init__(self) -> None:
        """The kernels index by factor unchecked, so no feature may name one that the words lack."""
        source, target = range(self.source_factors), range(self.target_factors)
        fits = 0 < self.source_factors < 2**16 and 0 < self.target_factors <= MAX_FACTORS
        for feature in self.features if fits else ():
            if isinstance(feature, TableFeature):
                keys = target if isinstance(feature, Generation) else source
                fits &= (
                    bool(feature.inputs) and set(feature.inputs) <= set(keys) and set(feature.outputs) <= set(target)
                )
            elif isinstance(feature, Ngrams):
                fits &= feature.factor in target
            elif isinstance(feature, Operations):
                fits &= feature.source_factor in source and feature.target_factor in target
        if not fits:
            raise ValueError("a feature reads a factor that the words do not have")
        if sum(isinstance(feature, Sparse) for feature in self.features) > 1:
            raise ValueError("one Sparse feature holds all of a model's indicators")

    @property
    def sparse(self) -> Sparse | None:
        return next((feature for feature in self.features if isinstance(feature, Sparse)), None)

    def with_feature(self, feature: Feature) -> "LogLinearModel":
        """This model with `feature` in the place of the one that has its name."""
        return replace(self, features=[feature if old.name == feature.name else old for old in self.features])

    @cached_property
    def columns(self) -> dict[str, slice]:
        starts = offsets_of([feature.size for feature in self.features]).tolist()
        return {feature.name: slice(starts[i], starts[i + 1]) for i, feature in enumerate(self.features)}

    @property
    def tunable(self) -> Bools:
        return np.array([feature.tunable for feature in self.features for _ in range(feature.size)])

    def weights(self, chosen: Mapping[str, Sequence[float]]) -> Doubles:
        """The weights that are `chosen` by feature name, and the default ones for the other features."""
        weights = np.concatenate([feature.default_weights() for feature in self.features])
        for name, values in chosen.items():
            if name not in self.columns:
                raise SmtError(f"There are weights for {name}, which is not a feature. {nearest(name, self.columns)}")
            size = len(weights[self.columns[name]])
            if len(values) != size or not np.isfinite(values).all():
                raise SmtError(f"Feature {name} has the weights {list(values)}. Give it {size} finite number(s).")
            weights[self.columns[name]] = values
        return weights

    def by_name(self, vector: Array) -> dict[str, list[float]]:
        """Weights or feature values, split by feature."""
        values = vector.tolist()
        return {name: values[columns] for name, columns in self.columns.items()}
