"""The operation sequence model as a feature."""

from collections.abc import Sequence
from dataclasses import dataclass

from smt._ext.feature_operations import OperationFeature
from smt.corpus.links import Links
from smt.corpus.text import Text
from smt.decode.features import Feature, Workplace
from smt.phrases.operations import OperationModel
from smt.work import IN_MEMORY, Progress, Workspace, silent


@dataclass(frozen=True, eq=False)
class Operations(Feature):
    """The log probability of a translation's operations, then its jump width, gaps, early words and deletions."""

    model: OperationModel
    source_factor: int
    target_factor: int

    def default_weights(self) -> list[float]:
        return [0.04, -0.005, 0.02, -0.005, -0.04]

    def kernel(self, column: int, workplace: Workplace) -> OperationFeature:
        model = self.model
        return OperationFeature(column, model.ngrams.kernel, model.table, self.source_factor, self.target_factor)


def estimate_operations(
    name: str,
    source: Text,
    target: Text,
    links: Links,
    order: int,
    source_factor: int,
    target_factor: int,
    *,
    prune: Sequence[int] = (),
    threads: int | None = None,
    workspace: Workspace = IN_MEMORY,
    progress: Progress = silent,
) -> Operations:
    """The texts are one factor of each side, and the two factor numbers their places in the decoder's words."""
    model = OperationModel.estimate(
        source, target, links, order, prune, threads=threads, workspace=workspace, progress=progress
    )
    return Operations(name, model, source_factor, target_factor)
