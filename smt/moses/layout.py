"""How an exported model's factors are numbered, so that Moses treats words as our decoder does.

Two habits of Moses shape the layout. It gives an unknown word's target factor k the value of its source factor k, so
the input carries, under that number, each value that a language model should see. And it reads only one factor a side
for a reordering table, so the factors of a wider key are fused into a factor of their own.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import TypeAlias

from smt.decode import LogLinearModel
from smt.decode.features import Ngrams, Reordering, Step, Translation
from smt.moses.escape import escape

MOSES_FACTORS = 4
"""How many a default build of Moses has."""

Key: TypeAlias = tuple[int, ...]
"""The native factors that one of Moses's factors holds."""


def fuse(values: Iterable[str]) -> str:
    """Escaped values as one. No escaped word holds an apostrophe, so different values stay different."""
    return "'".join(values)


@dataclass(frozen=True)
class Layout:
    """Attributes:
    source: The key of each of Moses's source factors that a table reads.
    copied: The numbers under which the input carries target factors for unknown words.
    uncopied: The target factors that a language model reads, but for which the input has no room.
    target: The key of each target factor. The native ones keep their numbers.
    reordering: The target key of each reordering feature, if any; its first factor, if Moses cannot have them all.
    """

    source: dict[int, Key]
    copied: list[int]
    uncopied: list[int]
    target: list[Key]
    reordering: dict[str, Key]

    @classmethod
    def of(cls, model: LogLinearModel) -> "Layout":
        reorderings = [feature for feature in model.features if isinstance(feature, Reordering)]
        target: list[Key] = [(factor,) for factor in range(model.target_factors)]
        reordering = {}
        for feature in reorderings:
            key = tuple(feature.outputs) if feature.model.conditioned == "fe" else ()
            if key[1:] and key not in target and len(target) != MOSES_FACTORS and _is_writable(key, model):
                target.append(key)
            reordering[feature.name] = key if key in target else key[:1]

        read = [(factor,) for step in model.features if isinstance(step, Translation) for factor in step.inputs]
        keys = dict.fromkeys([(0,), *read, *(tuple(feature.inputs) for feature in reorderings)])
        scored = sorted({feature.factor for feature in model.features if isinstance(feature, Ngrams)} - {0})
        numbers = sorted(range(max(MOSES_FACTORS, len(keys), len(target))), key=scored.__contains__)
        source = dict(zip(numbers, keys, strict=False))
        copied, uncopied = [f for f in scored if f not in source], [f for f in scored if f in source]
        return cls(source, copied, uncopied, target, reordering)

    @property
    def input_factors(self) -> list[int]:
        return sorted([*self.source, *self.copied])

    def source_number(self, key: Iterable[int]) -> int:
        return {held: number for number, held in self.source.items()}[tuple(key)]

    def fused_by(self, step: Step) -> list[int]:
        """The fused target factors that a step writes beside its own."""
        return [number for number, key in enumerate(self.target) if key[1:] and set(key) <= set(step.outputs)]

    def spell(self, source: Sequence[str], copy: Sequence[str]) -> str:
        """One word of Moses's input, from its native source factors and the target factors of its copy."""
        return "|".join(
            fuse(escape(source[factor]) for factor in self.source[number])
            if number in self.source
            else escape(copy[number])
            for number in self.input_factors
        )


def _is_writable(key: Key, model: LogLinearModel) -> bool:
    """Whether each path has one step that writes all of the key, and so can write its fused factor too."""
    writers = {step.name for step in model.features if isinstance(step, Step) and set(key) <= set(step.outputs)}
    return all(writers.intersection(path.steps) for path in model.paths)
