"""A step's inputs and results as JSON and arrays: hashed to name the step, and stored to resume from it."""

import hashlib
import json
import secrets
from collections.abc import Mapping
from dataclasses import fields, is_dataclass
from pathlib import Path
from types import FunctionType
from typing import Any

import numpy as np

from smt.arrays import Array
from smt.corpus.cleaning import Cleaning
from smt.corpus.links import Links
from smt.corpus.store import Component
from smt.corpus.text import Text
from smt.corpus.vocabulary import Vocabulary
from smt.decode.operations import Operations
from smt.decode.sparse import IndicatorModel, Sparse
from smt.experiment.guesser import Guesser
from smt.experiment.outputs import Output
from smt.experiment.reader import Tokens
from smt.experiment.slots import Matches
from smt.experiment.typist import Typist
from smt.lm import LanguageModel
from smt.lm.network import Network
from smt.phrases import PhraseTable
from smt.phrases.memory import Archive, Examples
from smt.phrases.operations import OperationModel
from smt.tune import TuneResult

_KIND, _VERSION = "value", 1
# Reading a step builds these and nothing else, so it runs no code that a file names.
_RESULTS: dict[str, Any] = {
    kind.__name__: kind
    for kind in (
        *(Archive, Cleaning, Component, Examples, Guesser, IndicatorModel, LanguageModel, Links, Matches),
        *(Network, OperationModel, Operations, Output, PhraseTable, Sparse, Text, Tokens, TuneResult, Typist),
    )
}


def pack_value(value: object) -> Component:
    """Lists, tuples and mappings of numbers, strings, arrays, dataclasses and whatever has a `pack` of its own."""
    arrays: dict[int, tuple[str, Array]] = {}

    def plain(value: Any) -> Any:
        if value is None or isinstance(value, str | int | float):
            return value
        if isinstance(value, np.ndarray):
            return {"array": arrays.setdefault(id(value), (str(len(arrays)), value))[0]}
        if isinstance(value, list):
            return list(map(plain, value))
        if isinstance(value, tuple):
            return {"tuple": list(map(plain, value))}
        if isinstance(value, Mapping):
            return {"mapping": [[plain(key), plain(item)] for key, item in value.items()]}
        if isinstance(value, Vocabulary):
            return {"vocabulary": plain(value.to_array())}
        if isinstance(value, FunctionType):
            return {"function": [value.__qualname__, _source_of(value)]}
        if hasattr(value, "pack"):
            return {"packed": [type(value).__name__, plain(value.pack())]}
        if is_dataclass(value):
            return {"fields": [type(value).__name__, {f.name: plain(getattr(value, f.name)) for f in fields(value)}]}
        raise TypeError(f"a step cannot take or give a {type(value).__name__}")

    text = np.frombuffer(json.dumps(plain(value), ensure_ascii=False).encode(errors="surrogatepass"), np.uint8)
    return Component(_KIND, _VERSION, {"json": text, **dict(arrays.values())})


def unpack_value(component: Component) -> Any:
    arrays = component.expect(_KIND, _VERSION).arrays

    def built(value: Any) -> Any:
        match value:
            case list():
                return list(map(built, value))
            case {"array": name}:
                return arrays[name]
            case {"tuple": items}:
                return tuple(map(built, items))
            case {"mapping": pairs}:
                return dict(map(built, pairs))
            case {"vocabulary": array}:
                return Vocabulary.from_array(built(array))
            case {"packed": [kind, packed]}:
                return _RESULTS[kind].unpack(built(packed))
            case {"fields": [kind, values]}:
                return _RESULTS[kind](**{name: built(item) for name, item in values.items()})
        return value

    return built(json.loads(arrays["json"].tobytes()))


def fingerprint(value: object) -> str:
    digest = hashlib.sha256()
    for array in pack_value(value).arrays.values():
        digest.update(f"{array.dtype}{array.shape}".encode())
        digest.update(np.ascontiguousarray(array).reshape(-1).view(np.uint8).data)
    return digest.hexdigest()[:32]


def _source_of(function: FunctionType) -> str:
    """A hash of its file. What a closure or a function without a file does is unknown, so it equals nothing."""
    path = Path(function.__code__.co_filename)
    if function.__closure__ or not path.is_file():
        return secrets.token_hex()
    return hashlib.sha256(path.read_bytes()).hexdigest()
