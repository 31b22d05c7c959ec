"""A log-linear model as stored components."""

from collections.abc import Callable, Mapping
from dataclasses import asdict, fields
from typing import Any

from smt.corpus.store import Component
from smt.decode import features
from smt.decode.guesses import Guesses
from smt.decode.joined import JoinedNgrams
from smt.decode.memory import MemoryNgrams, MemoryOptions
from smt.decode.model import LogLinearModel, Path
from smt.decode.neural import Neural
from smt.decode.operations import Operations
from smt.decode.python_features import PhraseFunction, SentenceFunction
from smt.decode.sparse import IndicatorModel, Sparse
from smt.lm.model import LanguageModel
from smt.lm.network import Network
from smt.phrases.operations import OperationModel
from smt.phrases.orientation import ReorderingModel
from smt.phrases.table import PhraseTable

_NAME, _VERSION = "features", 1
_KINDS: dict[str, type[features.Feature]] = {
    "word-penalty": features.WordPenalty,
    "phrase-penalty": features.PhrasePenalty,
    "distortion": features.Distortion,
    "unknown-penalty": features.UnknownPenalty,
    "ngrams": features.Ngrams,
    "joined-ngrams": JoinedNgrams,
    "memory-options": MemoryOptions,
    "memory-ngrams": MemoryNgrams,
    "operations": Operations,
    "neural": Neural,
    "guesses": Guesses,
    "reordering": features.Reordering,
    "translation": features.Translation,
    "generation": features.Generation,
    "sparse": Sparse,
    "phrase-function": PhraseFunction,
    "sentence-function": SentenceFunction,
}
_KIND_OF = {kind: name for name, kind in _KINDS.items()}


def pack_model(model: LogLinearModel) -> dict[str, Component]:
    """One component for each table and language model, and one that describes the features. No function is stored."""
    components: dict[str, Component] = {}
    names: dict[int, str] = {}

    def stored(value: object) -> object:
        if isinstance(value, PhraseTable | LanguageModel | OperationModel | Network):
            if id(value) not in names:
                names[id(value)] = f"{'table' if isinstance(value, PhraseTable) else 'lm'}{len(names)}"
                components[names[id(value)]] = value.pack()
            return names[id(value)]
        if isinstance(value, IndicatorModel):
            components["indicators"] = value.pack()
            return "indicators"
        return str(value) if isinstance(value, ReorderingModel) else value

    described = [
        {"kind": _KIND_OF[type(feature)]}
        | {field.name: stored(getattr(feature, field.name)) for field in fields(feature) if field.name != "function"}
        for feature in model.features
    ]
    settings = {
        "features": described,
        "paths": [asdict(path) for path in model.paths],
        "source_factors": model.source_factors,
        "target_factors": model.target_factors,
    }
    return {_NAME: Component(_NAME, _VERSION, settings=settings)} | components


def unpack_model(components: Mapping[str, Component], function_of: Callable[[str], object]) -> LogLinearModel:
    """`function_of` gives the function of the Python feature of that name. Raises what `described_by` expects."""
    settings = components[_NAME].expect(_NAME, _VERSION).settings
    tables = {name: PhraseTable.unpack(part) for name, part in components.items() if name.startswith("table")}

    def feature(kind: str, **values: Any) -> features.Feature:
        if "table" in values:
            values["table"] = tables[values["table"]]
        if kind in ("ngrams", "joined-ngrams"):
            values["model"] = LanguageModel.unpack(components[values["model"]])
        elif kind == "operations":
            values["model"] = OperationModel.unpack(components[values["model"]])
        elif kind == "neural":
            values["model"] = Network.unpack(components[values["model"]])
        elif kind == "sparse":
            values["model"] = IndicatorModel.unpack(components[values["model"]])
        elif kind == "reordering":
            values["model"] = ReorderingModel.parse(values["model"])
        elif kind.endswith("-function"):
            values["function"] = function_of(values["name"])
        return _KINDS[kind](**values)

    return LogLinearModel(
        [feature(**described) for described in settings["features"]],
        [Path(tuple(path["steps"]), path["backoff"]) for path in settings["paths"]],
        settings["source_factors"],
        settings["target_factors"],
    )
