from collections.abc import Iterable, Sequence

from smt._ext.decode_chart import OptionSource
from smt._ext.decode_feature import Scorer
from smt._ext.options_steps import MappingStep

class MappedOptions(OptionSource):
    def __init__(
        self,
        scorer: Scorer,
        paths: Iterable[tuple[Sequence[MappingStep], int]],
        source_factors: int,
        longest: int,
        step_limit: int,
    ) -> None: ...
