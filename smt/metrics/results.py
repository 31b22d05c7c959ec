"""Scores, and their forms as JSON and as text."""

from collections.abc import Iterator, Mapping
from dataclasses import asdict, dataclass, field
from typing import Any

from smt.errors import SmtError

_LABELS = {"bleu": "BLEU", "nist": "NIST", "chrf": "chrF", "ter": "TER"}
METRICS = tuple(_LABELS)


@dataclass(frozen=True)
class NgramTable:
    """mteval's table for 1- to 9-grams: the score of each order alone, and of all orders up to it."""

    individual: tuple[float, ...]
    cumulative: tuple[float, ...]


@dataclass(frozen=True)
class Scores:
    """One system's scores. The mappings are keyed by "bleu", "nist", "chrf" and "ter", as far as those were asked for.

    BLEU, chrF and TER are percentages. `p_values` holds the share of paired bootstrap samples in which this system
    does not beat the one whose scores are `against`.
    """

    values: Mapping[str, float]
    intervals: Mapping[str, tuple[float, float]]  # 95%
    tables: Mapping[str, NgramTable]  # of BLEU and NIST
    segments: int
    length_ratio: float  # the output's tokens over the mean of the references'
    signature: str
    against: "Scores | None" = None
    p_values: Mapping[str, float] = field(default_factory=dict)

    @property
    def bleu(self) -> float:
        return self._value("bleu")

    @property
    def nist(self) -> float:
        return self._value("nist")

    @property
    def chrf(self) -> float:
        return self._value("chrf")

    @property
    def ter(self) -> float:
        return self._value("ter")

    def _value(self, metric: str) -> float:
        if metric not in self.values:
            raise SmtError(f"{_LABELS[metric]} was not computed. Add {metric!r} to `metrics`.")
        return self.values[metric]

    def to_dict(self) -> dict[str, Any]:
        """Plain values for JSON, unrounded."""
        result = {
            **self.values,
            "intervals": {metric: list(bounds) for metric, bounds in self.intervals.items()},
            "tables": {
                metric: {kind: list(row) for kind, row in asdict(table).items()}
                for metric, table in self.tables.items()
            },
            "segments": self.segments,
            "length_ratio": self.length_ratio,
            "signature": self.signature,
        }
        if self.against:
            result |= {"against": self.against.to_dict(), "p_values": dict(self.p_values)}
        return result

    def __str__(self) -> str:
        footer = [f"segments {self.segments}, length ratio {self.length_ratio:.3f}", self.signature]
        blocks = columns(list(self._score_rows())), columns(list(self._table_rows())), footer
        return "\n\n".join("\n".join(block) for block in blocks if block)

    def _score_rows(self) -> Iterator[list[str]]:
        yield ["", "score", "95% interval", *(["against", "difference", "p"] if self.against else [])]
        for metric, value in self.values.items():
            bounds = " to ".join(figure(metric, bound) for bound in self.intervals[metric])
            row = [_LABELS[metric], figure(metric, value), bounds]
            if self.against:
                other, p = self.against.values[metric], self.p_values[metric]
                row += [figure(metric, other), figure(metric, value - other, "+"), p_value(p)]
            yield row

    def _table_rows(self) -> Iterator[list[str]]:
        for number, (metric, table) in enumerate(self.tables.items()):
            if not number:
                yield ["", *(f"{order}-gram" for order, _ in enumerate(table.individual, 1))]
            for kind, row in asdict(table).items():
                yield [f"{_LABELS[metric]} {kind}", *(figure(metric, value) for value in row)]


def figure(metric: str, value: float, sign: str = "") -> str:
    """With the digits that mteval prints."""
    return f"{value:{sign}.{4 if metric == 'nist' else 2}f}"


def p_value(p: float) -> str:
    return f"{p:.3f}" if p else "<0.001"


def columns(rows: list[list[str]]) -> list[str]:
    """Labels flush left and figures flush right."""
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return ["  ".join([row[0].ljust(widths[0]), *map(str.rjust, row[1:], widths[1:])]) for row in rows]
