"""What every tagger offers."""

from abc import ABC, abstractmethod
from collections.abc import Sequence

from smt.corpus.text import Text
from smt.errors import SmtError
from smt.work import Progress, silent


class Tagger(ABC):
    @property
    @abstractmethod
    def factors(self) -> tuple[str, ...]:
        """Which of "pos", "lemma" and "morph" it can give."""

    def require(self, factors: Sequence[str]) -> None:
        """Refuse a factor that it cannot give."""
        for factor in factors:
            if factor not in self.factors:
                raise SmtError(
                    f"This tagger gives {', '.join(self.factors)}, but not {factor!r}. "
                    "Leave that factor out, or use a tagger whose treebank has it."
                )

    def annotate(
        self, text: Text, factors: Sequence[str], *, threads: int | None = None, progress: Progress = silent
    ) -> dict[str, Text]:
        """One value of each factor per token of `text`, with the same offsets. No value holds white space or "|"."""
        self.require(factors)
        return self._annotate(text, factors, threads, progress) if factors else {}

    @abstractmethod
    def _annotate(self, text: Text, factors: Sequence[str], threads: int | None, progress: Progress) -> dict[str, Text]:
        """`annotate`, for factors that the tagger has."""
