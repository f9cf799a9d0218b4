"""The gaps that sampling alone can give."""

import numpy as np

from fairpath.core.thresholds.counts import Outcomes
from fairpath.core.thresholds.goal import Goal

_SAMPLES = 1000
_USUAL = 0.95  # of samples


def chance_gap(outcomes: Outcomes, goal: Goal, seed: int, share: float = 1) -> float:
    """The gap that 19 samples in 20 stay within, if these rates are true and `share` are measured."""
    random = np.random.default_rng(seed)
    cells = np.column_stack(
        [
            outcomes.true_positives,
            outcomes.positives - outcomes.true_positives,
            outcomes.false_positives,
            outcomes.negatives - outcomes.false_positives,
        ]
    ).clip(min=0)
    sizes = np.ceil(outcomes.people * share).astype(np.int64)
    drawn = random.multinomial(
        sizes, cells / cells.sum(axis=1, keepdims=True), (_SAMPLES, len(sizes))
    )
    found, missed, wrongly, rejected = drawn.T.astype(float)  # each (groups, samples)
    samples = Outcomes(found + missed, wrongly + rejected, found, wrongly)
    return float(np.quantile(goal.gap_between(goal.rates(samples)), _USUAL))


def drawn_together(outcomes: Outcomes, kept: float) -> Outcomes:
    """Groups of the same sizes, that keep only this share of how they differ from everyone."""
    shares = outcomes.people / outcomes.people.sum()
    cells = zip(vars(outcomes).values(), vars(outcomes.pooled()).values(), strict=True)
    return Outcomes(*(kept * own + (1 - kept) * shares * total for own, total in cells))
