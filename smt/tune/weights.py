"""The size of a weight vector, and how far one round may move it."""

import numpy as np

from smt.arrays import Bools, Doubles


def rescaled(weights: Doubles, chosen: Bools, size: float) -> Doubles:
    """`weights`, with the chosen ones scaled so that their magnitudes sum to `size`, unless all are 0.

    The indicators' weights, which follow those that `chosen` covers, are scaled alike but not counted.
    """
    factor = size / (np.abs(weights[: len(chosen)][chosen]).sum() or size)
    return np.where(np.pad(chosen, (0, len(weights) - len(chosen)), constant_values=True), weights * factor, weights)


def reach_of(spreads: Doubles, free: Bools, max_step: float) -> Doubles:
    """How far each weight may move, since a pool says little about translations under distant weights.

    The more a feature varies, the shorter its reach.
    """
    reach = np.zeros(len(spreads))
    reach[free] = max_step * np.median(spreads[free]) / spreads[free]
    return reach
