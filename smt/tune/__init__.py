"""Tuning a decoder's weights for BLEU on a development set."""

from smt.tune.loop import TuneResult, tune
from smt.tune.pool import Candidates, Indicators
from smt.tune.settings import TuneSettings

__all__ = ["Candidates", "Indicators", "TuneResult", "TuneSettings", "tune"]
