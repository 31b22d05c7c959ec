from collections.abc import Callable, Sequence
from typing import Protocol, type_check_only

from smt._ext.decode_feature import Feature

START: int
END: int

@type_check_only
class Automaton(Protocol):
    def reset(self) -> None: ...
    def advance(self, state: int, word: int) -> tuple[float, int]: ...

class PhraseCallback(Feature):
    def __init__(
        self,
        column: int,
        size: int,
        target_factors: int,
        function: Callable[[int, int, list[list[int]]], Sequence[float]],
    ) -> None: ...

class LanguageModelCallback(Feature):
    def __init__(self, column: int, model: Automaton, factor: int) -> None: ...
