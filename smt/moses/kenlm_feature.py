"""KenLM's binary language models, queried through the kenlm package."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from smt._ext.feature_python import END, LanguageModelCallback
from smt.decode.features import Feature, Workplace
from smt.errors import SmtError

_MAGIC = b"mmap lm "


def is_binary(path: Path) -> bool:
    with path.open("rb") as file:
        return file.read(len(_MAGIC)) == _MAGIC


@dataclass(frozen=True, eq=False)
class KenLM(Feature):
    """A kenlm.Model's log probability of one target factor."""

    model: Any
    factor: int
    spells = True

    @classmethod
    def load(cls, name: str, path: Path, factor: int) -> "KenLM":
        try:
            import kenlm
        except ImportError:
            raise SmtError(
                f"{path}: is a KenLM binary. Run `pip install 'factored-smt[kenlm]'`, or give its ARPA file."
            ) from None
        config = kenlm.Config()
        config.show_progress = False
        try:
            return cls(name, kenlm.Model(str(path), config), factor)
        except OSError as error:
            raise SmtError(f"{path}: kenlm cannot load it. Give its ARPA file instead. ({error})") from None

    def default_weights(self) -> list[float]:
        return [0.5]

    def kernel(self, column: int, workplace: Workplace) -> LanguageModelCallback:
        states = _States(self.model, lambda word: workplace.sentence().target[self.factor].spell([word])[0])
        return LanguageModelCallback(column, states, self.factor)


class _States:
    """Numbers one thread's KenLM states as LanguageModelCallback expects: the empty history, then the start."""

    def __init__(self, model: Any, spell: Callable[[int], str]) -> None:
        from kenlm import State

        self._model, self._spell, self._new_state = model, spell, State
        self._states = [State(), State()]
        model.NullContextWrite(self._states[0])
        model.BeginSentenceWrite(self._states[1])
        self._numbers: dict[Any, int] = {}

    def reset(self) -> None:
        del self._states[2:]
        self._numbers = {state: number for number, state in enumerate(self._states)}

    def advance(self, state: int, word: int) -> tuple[float, int]:
        following = self._new_state()
        score = self._model.BaseScore(self._states[state], "</s>" if word == END else self._spell(word), following)
        number = self._numbers.setdefault(following, len(self._states))
        if number == len(self._states):
            self._states.append(following)
        return score * math.log(10), number
