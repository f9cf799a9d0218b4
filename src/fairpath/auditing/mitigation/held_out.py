"""Measuring rules on people who did not choose them.

Each half of the people chooses a rule that is measured on the other, and the gaps are averaged.
Pooling the halves' decisions instead would flatter the rule, because their errors cancel.
"""

from collections.abc import Callable
from dataclasses import astuple, dataclass, replace

import numpy as np

from fairpath.auditing.mitigation.result import CurvePoint, Measured
from fairpath.core.arrays import Floats, Mask
from fairpath.core.criteria import SELECTION
from fairpath.core.groups import LARGE_GROUP
from fairpath.core.thresholds.counts import Outcomes, ScoreCounts
from fairpath.core.thresholds.goal import ROUNDING, Goal
from fairpath.core.thresholds.rule import ThresholdRule
from fairpath.core.thresholds.search import fair_thresholds
from fairpath.errors import InputError

_HALVINGS = 3
_ONE_HALVING_FROM = 100_000  # rows; more would cost seconds and change little
_CURVE_POINTS = 11
_LEAST_CURVE = 0.05
_FEWEST_IN_BASE = 30  # people whom a rate is a share of, for it to be judged
type Fit = Callable[[ScoreCounts, Goal], ThresholdRule]


@dataclass(frozen=True, eq=False)
class Halves:
    splits: list[tuple[ScoreCounts, ScoreCounts]]  # those who choose, and those who measure
    judged: Mask  # (groups,) the large ones, if there are two

    @staticmethod
    def of(counts: ScoreCounts, heads: Floats, goal: Goal, seed: int) -> Halves:
        """`heads` are the people behind each row. Each group's outcomes are halved separately."""
        random, splits = np.random.default_rng(seed), []
        cells = 2 * counts.group + counts.positive
        order = np.argsort(cells, kind="stable")
        by_cell = np.split(order, np.flatnonzero(np.diff(cells[order])) + 1)
        for _ in range(1 if len(heads) >= _ONE_HALVING_FROM else _HALVINGS):
            shares = np.zeros(len(heads))
            for rows in by_cell:
                sizes = heads[rows].astype(np.int64)
                shares[rows] = (
                    random.multivariate_hypergeometric(sizes, int(sizes.sum()) // 2) / sizes
                )
            if not shares.any():
                raise InputError(
                    "There are too few people to choose a rule on some and measure it on others. "
                    "Add rows: each group needs several people with each outcome."
                )
            one, other = _part(counts, shares), _part(counts, 1 - shares)
            splits += [(one, other), (other, one)]
        everyone = replace(counts, weight=heads).outcomes(np.zeros(len(heads)))
        bases = np.min([everyone.base(rate) for rate in goal.definition.rates], axis=0)
        large = (everyone.people >= LARGE_GROUP) & (bases >= _FEWEST_IN_BASE)
        return Halves(splits, large if large.sum() > 1 else np.ones_like(large))

    def measure(self, fit: Fit, goal: Goal) -> Measured:
        each = [
            astuple(measure(fit(choosing, goal).outcomes(measuring), goal, self.judged))
            for choosing, measuring in self.splits
        ]
        return Measured(*np.nanmean(each, axis=0).tolist())

    def curve(self, goal: Goal) -> tuple[CurvePoint, ...]:
        """From no gap to that of the best rule of all, beyond which a wider margin buys nothing."""

        def allowing(gap: float) -> Measured:
            return self.measure(fair_thresholds, replace(goal, margin=gap, ratio=1 - gap))

        gaps = np.linspace(0, max(allowing(1.0).gap, _LEAST_CURVE), _CURVE_POINTS)
        targets = np.unique(np.append(gaps, goal.allowed_gap).round(4)).tolist()
        return tuple(CurvePoint(gap, allowing(gap)) for gap in targets)


def _part(counts: ScoreCounts, shares: Floats) -> ScoreCounts:
    weight = None if counts.weight is None else counts.weight * shares
    return replace(counts, weight=weight).take(shares > 0)


def measure(outcomes: Outcomes, goal: Goal, judged: Mask) -> Measured:
    everyone = outcomes.pooled()
    selected, found, wrongly, right = (
        everyone.rate(name).item()
        for name in (SELECTION, "true_positive_rate", "false_positive_rate", "accuracy")
    )
    errors = everyone.false_positives, everyone.positives - everyone.true_positives
    return Measured(
        gap=goal.gap(outcomes.take(judged)),
        selection_rate=selected,
        true_positive_rate=found,
        false_positive_rate=wrongly,
        precision=everyone.true_positives.item() / max(everyone.selected.item(), ROUNDING),
        accuracy=right,
        balanced_accuracy=(found + 1 - wrongly) / 2,
        cost=(np.dot(goal.costs, errors) / everyone.people).item(),
    )
