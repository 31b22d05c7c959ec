"""Factored phrase-based statistical machine translation.

    model = smt.train("train.en", "train.ar", "my-model")
    output = smt.load("my-model").translate(lines)
    smt.score(output, references).bleu

Each name is imported when it is first used, so that the command line starts quickly.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from smt.errors import SmtError

if TYPE_CHECKING:
    from smt.experiment.extensions import factor, phrase_feature, sentence_feature
    from smt.experiment.model import Model, load
    from smt.experiment.training import train
    from smt.experiment.translations import Translation
    from smt.metrics import score
    from smt.workspace import open_workspace

__all__ = [
    "Model",
    "SmtError",
    "Translation",
    "factor",
    "load",
    "open_workspace",
    "phrase_feature",
    "score",
    "sentence_feature",
    "train",
]

_HOMES = {
    "smt.experiment.extensions": ("factor", "phrase_feature", "sentence_feature"),
    "smt.experiment.model": ("Model", "load"),
    "smt.experiment.translations": ("Translation",),
    "smt.experiment.training": ("train",),
    "smt.metrics": ("score",),
    "smt.workspace": ("open_workspace",),
}


def __getattr__(name: str) -> Any:
    for module, names in _HOMES.items():
        if name in names:
            return getattr(import_module(module), name)
    raise AttributeError(f"module 'smt' has no attribute {name!r}")
