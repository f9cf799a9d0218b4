"""How well scores tell groups apart: 0.5 is a coin toss and 1 is certainty."""

import numpy as np

from fairpath.data.arrays import Floats, Ints
from fairpath.fairness.intervals import Estimate, bounded_mean

CHANCE = 0.5


def auc(scores: Floats, codes: Ints) -> Estimate:
    """The mean one-against-rest AUC of (people, groups) `scores`. Every group must occur in `codes`.

    The variance is DeLong's, with each person's influence summed over the groups so that their covariance counts.
    """
    groups = range(scores.shape[1]) if scores.shape[1] > 2 else [1]  # two groups have the same AUC
    areas, influence = [], np.zeros(len(codes))
    for group in groups:
        member = codes == group
        inside, outside = scores[member, group], scores[~member, group]
        wins, losses = _share_below(inside, outside), 1 - _share_below(outside, inside)
        areas.append(wins.mean())
        influence[member] += (wins - areas[-1]) / len(wins)
        influence[~member] += (losses - areas[-1]) / len(losses)
    variance = float(influence @ influence) / len(groups) ** 2
    return bounded_mean(float(np.mean(areas)), variance, int(np.bincount(codes).min()))


def _share_below(values: Floats, others: Floats) -> Floats:
    """For each value, the share of `others` below it. A tie counts half."""
    ordered = np.sort(others)
    return (np.searchsorted(ordered, values, "left") + np.searchsorted(ordered, values, "right")) / (2 * len(others))
