"""Measuring rules on people who did not choose them.

Each half of the people chooses a rule that is measured on the other, and the gaps are averaged.
Pooling the halves' decisions instead would flatter the rule, because their errors cancel.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from fairpath.auditing.mitigation.result import CurvePoint, Measured
from fairpath.core.arrays import Floats, Ints
from fairpath.core.fair_thresholds import fair_thresholds, from_today
from fairpath.core.score_counts import ScoreCounts
from fairpath.core.threshold_goal import Goal
from fairpath.core.threshold_rule import Outcomes, ThresholdRule
from fairpath.errors import InputError

_HALVINGS = 3
_ONE_HALVING_FROM = 100_000  # rows; more would cost seconds and change little
_CURVE_POINTS = 11
_LEAST_CURVE = 0.05
_SAMPLES = 1000
_USUAL = 0.95  # of samples
Fit = Callable[[ScoreCounts, Goal], ThresholdRule]


@dataclass(frozen=True, eq=False)
class Split:
    choosing: ScoreCounts
    measuring: ScoreCounts


def split_in_halves(counts: ScoreCounts, seed: int) -> list[Split]:
    random, splits = np.random.default_rng(seed), []
    for _ in range(1 if len(counts.score) >= _ONE_HALVING_FROM else _HALVINGS):
        positives = _half_of_each_group(counts.positives, counts.group, random)
        negatives = _half_of_each_group(counts.negatives, counts.group, random)
        if not (positives + negatives).any():
            raise InputError(
                "There are too few people to choose a rule on some and measure it on others. "
                "Add rows: each group needs several people with each outcome."
            )
        one = _part(counts, positives, negatives)
        other = _part(counts, counts.positives - positives, counts.negatives - negatives)
        splits += [Split(one, other), Split(other, one)]
    return splits


def _half_of_each_group(people: Floats, group: Ints, random: np.random.Generator) -> Floats:
    half = np.zeros(len(people))
    for code in np.unique(group):
        rows = np.flatnonzero((group == code) & (people > 0))
        sizes = people[rows].astype(np.int64)
        half[rows] = random.multivariate_hypergeometric(sizes, int(sizes.sum()) // 2)
    return half


def _part(counts: ScoreCounts, positives: Floats, negatives: Floats) -> ScoreCounts:
    kept = positives + negatives > 0
    return ScoreCounts(
        counts.group[kept], counts.score[kept], positives[kept], negatives[kept], counts.groups
    )


def fair_rule(counts: ScoreCounts, goal: Goal) -> ThresholdRule:
    """Fair thresholds that stay near the single one with which they are compared."""
    return fair_thresholds(counts, from_today(counts, goal))


def measure(rule: ThresholdRule, counts: ScoreCounts, goal: Goal) -> Measured:
    outcomes = Outcomes.of(counts, rule.chances(counts.group, counts.score))
    return Measured(outcomes.accuracy, goal.gap(outcomes))


def held_out(fit: Fit, splits: list[Split], goal: Goal) -> Measured:
    each = [measure(fit(split.choosing, goal), split.measuring, goal) for split in splits]
    return Measured(
        accuracy=float(np.mean([one.accuracy for one in each])),
        gap=float(np.mean([one.gap for one in each])),
    )


def chance_gap(outcomes: Outcomes, goal: Goal, seed: int) -> float:
    """The gap that 19 samples in 20 stay within, if these rates are true and half are measured."""
    random = np.random.default_rng(seed)
    positives, negatives = np.ceil(outcomes.positives / 2), np.ceil(outcomes.negatives / 2)

    def selected(people: Floats, rate: Floats) -> Floats:
        return np.asarray(random.binomial(people.astype(np.int64), rate.clip(0, 1)), dtype=float)

    def sample() -> Outcomes:
        return Outcomes(
            positives,
            negatives,
            selected(positives, outcomes.rate("true_positive_rate")),
            selected(negatives, outcomes.rate("false_positive_rate")),
        )

    return float(np.quantile([goal.gap(sample()) for _ in range(_SAMPLES)], _USUAL))


def curve(splits: list[Split], goal: Goal) -> tuple[CurvePoint, ...]:
    """From no gap to that of the most accurate rule, beyond which a wider margin buys nothing."""
    free = held_out(fair_rule, splits, replace(goal, margin=1.0, ratio=0.0))
    gaps = np.linspace(0, max(free.gap, _LEAST_CURVE), _CURVE_POINTS)
    return tuple(
        CurvePoint(gap, held_out(fair_rule, splits, replace(goal, margin=gap, ratio=1 - gap)))
        for gap in np.unique(np.append(gaps, goal.allowed_gap).round(4)).tolist()
    )
