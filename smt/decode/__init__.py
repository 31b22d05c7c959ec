"""The decoder: a log-linear model's features, the search's settings, and its results. It deals in word ids."""

from smt.decode.decoder import Decoder, SearchSettings
from smt.decode.model import LogLinearModel, Path
from smt.decode.results import NBest, Origin
from smt.decode.sentence import Given, Hint, Sentence, encode

__all__ = [
    "Decoder",
    "Given",
    "Hint",
    "LogLinearModel",
    "NBest",
    "Origin",
    "Path",
    "SearchSettings",
    "Sentence",
    "encode",
]
