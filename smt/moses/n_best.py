"""Moses's n-best lists."""

from collections.abc import Mapping, Sequence


def n_best_line(
    number: int, text: str, features: Mapping[str, Sequence[float]], score: float, *, labelled: bool = True
) -> str:
    """One translation of input line `number`, which counts from 0."""
    values = " ".join(
        (f"{name}= " if labelled else "") + " ".join(f"{value:g}" for value in group)
        for name, group in features.items()
    )
    return f"{number} ||| {text} ||| {values} ||| {score:g}"
