"""The kinds of lexicalised reordering model."""

from dataclasses import dataclass
from typing import Any, Literal, TypeAlias, get_args

from smt.errors import SmtError, nearest

Kind: TypeAlias = Literal["wbe", "phrase", "hier"]
Orientations: TypeAlias = Literal["msd", "mslr", "monotonicity", "leftright"]
Direction: TypeAlias = Literal["backward", "forward", "bidirectional"]
Conditioned: TypeAlias = Literal["fe", "f"]

_CHOICES = {
    "kind": get_args(Kind),
    "orientations": get_args(Orientations),
    "direction": get_args(Direction),
    "conditioned": get_args(Conditioned),
}
_FIELD_OF = {choice: field for field, choices in _CHOICES.items() for choice in choices}
_CLASSES = {"msd": 3, "mslr": 4, "monotonicity": 2, "leftright": 2}
_PARTS = ", then ".join("|".join(choices) for choices in _CHOICES.values())
_REMEDY = f"Join with hyphens {_PARTS}, as in msd-bidirectional-fe."


@dataclass(frozen=True)
class ReorderingModel:
    """What a table's orientation columns mean. The backward columns come before the forward ones.

    Attributes:
        kind: What a phrase is compared with in training: the neighbouring word, phrase, or block of any size.
        orientations: The columns of one direction. msd: monotone, swap, discontinuous. mslr: monotone, swap,
            discontinuous left, discontinuous right. monotonicity: monotone, other. leftright: right, left.
        direction: Whether a phrase is placed against the one before it, the one after it, or both.
        conditioned: Whether the probabilities depend on both phrases or on the source phrase alone.
    """

    kind: Kind = "wbe"
    orientations: Orientations = "msd"
    direction: Direction = "bidirectional"
    conditioned: Conditioned = "fe"

    def __post_init__(self) -> None:
        for field, choices in _CHOICES.items():
            if (value := getattr(self, field)) not in choices:
                raise SmtError(f"A reordering model's {field} cannot be {value!r}. Choose from {', '.join(choices)}.")

    @property
    def columns(self) -> int:
        return _CLASSES[self.orientations] * (2 if self.direction == "bidirectional" else 1)

    @classmethod
    def parse(cls, name: str) -> "ReorderingModel":
        """The model that Moses calls `name`. As there, the kind defaults to wbe and the direction to backward."""
        given: dict[str, Any] = {}
        for part in name.strip().lower().replace("unidirectional", "backward").split("-"):
            if part == "collapseff":
                raise SmtError(f"Reordering model {name!r}: collapseff is not supported. Use allff, and tune again.")
            if part != "allff" and part not in _FIELD_OF:
                raise SmtError(f"Reordering model {name!r}: {part!r} is unknown. {nearest(part, _FIELD_OF)}")
            if part != "allff" and given.setdefault(_FIELD_OF[part], part) != part:
                raise SmtError(f"Reordering model {name!r}: {part!r} does not belong in it. {_REMEDY}")
        if not {"orientations", "conditioned"} <= given.keys():
            raise SmtError(f"Reordering model {name!r} is incomplete. {_REMEDY}")
        given.setdefault("direction", "backward")
        return cls(**given)

    def __str__(self) -> str:
        return f"{self.kind}-{self.orientations}-{self.direction}-{self.conditioned}"
