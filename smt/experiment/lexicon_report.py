"""Lexicon scores as tables."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from smt.lexicon.evaluation import DEPTHS, GROUPS

_KEYS = [f"acc@{depth}" for depth in DEPTHS]


def score_table(scores: Mapping[str, Any]) -> Iterator[str]:
    """One result of `evaluate`."""
    yield f"{scores['measure']}, λ = {scores['lambda']}"
    parts = {"all pairs": scores}
    if scores["copy"]["acc@1"] and scores["without_identical"]:
        parts["without identical pairs"] = scores["without_identical"]
    for title, part in parts.items():
        rows = [[title, "words", *_KEYS, "copy", "random@10"]]
        for name, group in ({"all words": part} | {name: part[name] for name in GROUPS if part[name]}).items():
            figures = [*(group[key] for key in _KEYS), group["copy"]["acc@1"], group["random"]["acc@10"]]
            rows.append([name, str(group["words"]), *(f"{figure:.2f}" for figure in figures)])
        yield ""
        yield from _aligned(rows, 1)
        if mix := part["mix"]:
            copying, p = mix["copy_unknown"]["acc@10"], mix["mcnemar"]["p"]
            yield f"Copying the mix's unknown words gives {copying:.2f} at 10; McNemar's p = {p:.2g}."


def grid_table(cells: Sequence[Mapping[str, Any]]) -> Iterator[str]:
    """A row for each cell: unknown words at the three λ and copied, then known words and the mix at λ = 1."""

    def show(scores: Mapping[str, Any] | None) -> str:
        return "/".join(f"{scores[key]:.1f}" for key in _KEYS) if scores else "-"

    rows = [["pair", "size", "embedding", "method", "converged", "λ=1", "λ=0", "tuned", "λ", "copy", "known", "mix p"]]
    for cell in cells:
        vectors, spelling, tuned = (cell["scores"][name] for name in ("vectors", "spelling", "tuned"))
        rows.append(
            [
                *(cell[key] for key in ("pair", "size", "embedding", "method")),
                "yes" if cell["fit"]["converged"] else "no",
                *(show(scores["unknown"]) for scores in (vectors, spelling, tuned)),
                str(tuned["lambda"]),
                f"{vectors['unknown']['copy']['acc@1']:.1f}" if vectors["unknown"] else "-",
                show(vectors["known"]),
                f"{vectors['mix']['mcnemar']['p']:.1g}" if vectors["mix"] else "-",
            ]
        )
    return _aligned(rows, 5)


def _aligned(rows: list[list[str]], labels: int) -> Iterator[str]:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        cells = enumerate(zip(row, widths, strict=True))
        yield "  ".join(cell.ljust(width) if i < labels else cell.rjust(width) for i, (cell, width) in cells)
