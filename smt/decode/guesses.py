"""The feature that weighs guesses at unknown words. They enter the search as Given options, with their values."""

from smt.decode.features import Feature

GUESSES = "guesses"


class Guesses(Feature):
    """The log of the confidence in each guess that is used."""

    def default_weights(self) -> list[float]:
        return [0.2]
