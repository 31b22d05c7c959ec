"""Each model's own parameters, in one direction: where they start, and their M-step. The kernels do the E-step."""

import math
from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from smt._ext import align_fertility, align_hmm, align_positional
from smt._ext.align_model import POSITION_TABLE, Model
from smt.align.lexicon import CLASSES, Words
from smt.arrays import Doubles

_LEAST_SHARE = 1e-7
_PRIOR_COUNT = 20.0


def _normalised(counts: Doubles) -> Doubles:
    """Distributions over the last axis, in which nothing is impossible."""
    counts = np.maximum(counts, 0)
    counts = counts + _LEAST_SHARE * (counts.sum(axis=-1, keepdims=True) + _LEAST_SHARE)
    return np.asarray(counts / counts.sum(axis=-1, keepdims=True))


def _pooled(counts: Doubles) -> Doubles:
    """Distributions over the last axis, each drawn towards that of all together."""
    return _normalised(counts + _PRIOR_COUNT * _normalised(counts.reshape(-1, counts.shape[-1]).sum(axis=0)))


def _uniform_positions() -> Doubles:
    """A POSITION_TABLE in which every position that the sentence has is as likely as the others."""
    lengths, _, choices = np.indices(POSITION_TABLE)
    return _normalised((choices <= lengths + 1).astype(float))


@dataclass(frozen=True)
class Stage(ABC):
    """A model at its place in a schedule. Parameters are one flat array, which is all that has to be stored."""

    given: Words
    generated: Words
    smoothing: bool

    agreement: ClassVar[float] = 0.5
    """The share of a link's count that needs the other direction's consent. The rest lets several words share one."""

    @abstractmethod
    def initial(self) -> Doubles: ...

    @abstractmethod
    def kernel(self, parameters: Doubles, before: Model | None) -> Model:
        """The E-step under `parameters`. `before` is that of the stage before."""

    @abstractmethod
    def maximise(self, parameters: Doubles, counts: Doubles) -> Doubles:
        """The parameters that follow from the kernel's counts."""


class Ibm1(Stage):
    agreement = 1.0

    def initial(self) -> Doubles:
        return np.empty(0)

    def kernel(self, parameters: Doubles, before: Model | None) -> Model:
        return align_positional.Model1()

    def maximise(self, parameters: Doubles, counts: Doubles) -> Doubles:
        return parameters


class Ibm2(Stage):
    def initial(self) -> Doubles:
        return _uniform_positions().ravel()

    def kernel(self, parameters: Doubles, before: Model | None) -> Model:
        return align_positional.Model2(parameters.astype(np.float32))

    def maximise(self, parameters: Doubles, counts: Doubles) -> Doubles:
        prior = (_PRIOR_COUNT if self.smoothing else _LEAST_SHARE) * self.initial()
        return _normalised((counts + prior).reshape(POSITION_TABLE)).ravel()


class Diagonal(Stage):
    """The one parameter is the tension. It starts where fast_align's does, and the empty word has the same share."""

    def initial(self) -> Doubles:
        return np.array([4.0])

    def kernel(self, parameters: Doubles, before: Model | None) -> Model:
        return align_positional.Diagonal(parameters[0], 0.08)

    def maximise(self, parameters: Doubles, counts: Doubles) -> Doubles:
        """One step of Newton's method, at most halving or doubling."""
        found, expected, variance = counts.tolist()
        tension = float(parameters[0])
        step = (expected - found) / max(variance, _LEAST_SHARE)
        return np.array([min(max(tension + step, tension / 2, 0.1), tension * 2, 30)])


class Hmm(Stage):
    def initial(self) -> Doubles:
        near = _normalised(0.6 ** np.abs(np.array(align_hmm.NEAR_JUMPS) - 1.0))
        return np.tile([*0.75 * near, 0.1, 0.15], CLASSES)

    def kernel(self, parameters: Doubles, before: Model | None) -> Model:
        return align_hmm.Hmm(parameters.reshape(CLASSES, -1).astype(np.float32), self.generated.classes)

    def maximise(self, parameters: Doubles, counts: Doubles) -> Doubles:
        return (_pooled if self.smoothing else _normalised)(counts.reshape(CLASSES, -1)).ravel()


class Ibm3(Stage):
    """Parameters are logarithms. They start as zeros, and the first iteration takes them from the model before."""

    distortion_shape: ClassVar[tuple[int, ...]] = POSITION_TABLE
    least_odds: ClassVar[float] = 1e-4

    @property
    def words(self) -> int:
        """The given words that have fertilities: those of training, and one for all new words."""
        return len(self.given.frequencies) + 1

    def initial(self) -> Doubles:
        return np.zeros(2 + self.words * align_fertility.FERTILITY_COUNT + math.prod(self.distortion_shape))

    def kernel(self, parameters: Doubles, before: Model | None) -> Model:
        assert before is not None
        return align_fertility.Model3(before, parameters, self.words, self.least_odds, bool(parameters.any()))

    def maximise(self, parameters: Doubles, counts: Doubles) -> Doubles:
        insertions, fertilities, distortions = np.split(counts, [2, -math.prod(self.distortion_shape)])
        tables = (
            _normalised(insertions + 1),
            _pooled(fertilities.reshape(self.words, -1)),
            self._distortions(distortions.reshape(self.distortion_shape)),
        )
        return np.log(np.concatenate(tables, axis=None))

    def _distortions(self, counts: Doubles) -> Doubles:
        prior = _uniform_positions()
        prior[..., 0] = 0
        return _normalised(counts + _PRIOR_COUNT * prior)


class Ibm4(Ibm3):
    distortion_shape = (CLASSES + 1, CLASSES, align_fertility.OFFSET_COUNT)

    def kernel(self, parameters: Doubles, before: Model | None) -> Model:
        assert before is not None
        classes = self.given.classes, self.generated.classes, CLASSES
        return align_fertility.Model4(before, parameters, self.words, self.least_odds, bool(parameters.any()), *classes)

    def _distortions(self, counts: Doubles) -> Doubles:
        return np.concatenate([_pooled(counts[:-1]), _pooled(counts[-1:])])


STAGES: dict[str, type[Stage]] = {
    "ibm1": Ibm1,
    "ibm2": Ibm2,
    "diagonal": Diagonal,
    "hmm": Hmm,
    "ibm3": Ibm3,
    "ibm4": Ibm4,
}
