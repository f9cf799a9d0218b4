"""Lots that belong to a person, and a draw of them that keeps the rule's word.

A lot is a hash of a person's key, the seed and the number of the draw. Any one draw can miss the
criterion by chance, so each group takes the first that meets it on the people at hand. That is
rerandomisation (Morgan and Rubin 2012), and it changes no new person's chance.
"""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from fairpath.core.arrays import Floats, Ints, Mask
from fairpath.core.thresholds.counts import Outcomes, ScoreCounts
from fairpath.core.thresholds.goal import ROUNDING, Goal
from fairpath.core.thresholds.rule import Steps, ThresholdRule

type Keys = NDArray[np.uint64]

_MOST_DRAWS = 2_048
_MOST_LOTS = 100_000_000  # in all of a group's draws
_FEWEST_DRAWS = 32
_LOTS_AT_ONCE = 30_000  # they stay in the processor's cache
_MOST_DRIFT = 0.002  # of the number that a group is expected to have selected
_GOLDEN = np.uint64(0x9E3779B97F4A7C15)


class Drawn(NamedTuple):
    rule: ThresholdRule
    kept_word: bool


def mixed(keys: Keys) -> Keys:
    """SplitMix64's finaliser (Steele, Lea and Flood 2014). Stored rules depend on it."""
    bits = keys + _GOLDEN
    for shift, factor in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB)):
        bits ^= bits >> np.uint64(shift)
        bits *= np.uint64(factor)
    bits ^= bits >> np.uint64(31)
    return bits


def lots(keys: Keys, seed: int, draws: Ints) -> Floats:
    """Uniform on [0, 1). `keys` and `draws` broadcast."""
    salts = mixed(mixed(np.array([seed % 2**64], dtype=np.uint64)) + draws.astype(np.uint64))
    return (mixed(keys ^ salts) >> np.uint64(11)).view(np.int64) * 2.0**-53


def by_lot(rule: ThresholdRule, group: Ints | None, score: Floats) -> Ints:
    """The rows whose decision is drawn."""
    lowest, certain = np.transpose([steps.by_lot for steps in (*rule.steps, rule.others)])
    own = 0 if rule.blind else group
    return np.flatnonzero((score >= lowest[own]) & (score < certain[own]))


def win(rule: ThresholdRule, group: Ints | None, score: Floats, keys: Keys, seed: int) -> Mask:
    """Who is selected, of people whose decision is drawn."""
    draws = np.array([steps.draw for steps in (*rule.steps, rule.others)])
    return lots(keys, seed, draws[:1] if rule.blind else draws[group]) < rule.chances(group, score)


def choose_draws(
    rule: ThresholdRule, goal: Goal, expected: Outcomes, drawn: ScoreCounts, keys: Keys, seed: int
) -> Drawn:
    """`expected` is of everyone, and `drawn` holds those whose decision is drawn, one a row.

    Each group's draw is judged against those already settled, and what the rest expect. A group can
    be too small for any number of whole people to fit. It takes the nearest, and moves no other.
    """
    rates, steps, kept_word = np.array(goal.rates(expected)), list(rule.steps), True
    everyone = np.arange(drawn.groups)
    for at in [0] if rule.blind else np.argsort(-expected.people, kind="stable").tolist():
        groups = everyone if rule.blind else everyone[[at]]
        rows = np.arange(len(keys)) if rule.blind else np.flatnonzero(drawn.group == at)
        if not len(rows):
            continue
        others = np.delete(rates, groups, axis=1)
        ends = np.array([end.reduce(others, axis=1, initial=np.nan) for end in (np.fmin, np.fmax)])
        own = replace(drawn.take(rows), group=drawn.group[rows] - groups[0], groups=len(groups))
        draw, met = _best_draw(
            steps[at], goal, expected.take(groups), ends.T, own, keys[rows], seed
        )
        steps[at] = replace(steps[at], draw=draw)
        kept_word &= met is not None
        if met is not None:
            rates[:, groups] = met
    return Drawn(replace(rule, steps=tuple(steps)), kept_word)


def _best_draw(
    steps: Steps,
    goal: Goal,
    expected: Outcomes,
    ends: Floats,
    drawn: ScoreCounts,
    keys: Keys,
    seed: int,
) -> tuple[int, Floats | None]:
    """The draw, and its (rates, groups) if they meet the criterion.

    `ends` is (rates, 2): the lowest and the highest in the other groups.
    """
    chances = steps.chance(drawn.score)
    # (people, cells) where the cells are each group's positives, then each group's negatives
    cells = np.zeros((len(keys), 2 * drawn.groups))
    weights = 1 if drawn.weight is None else drawn.weight
    cells[np.arange(len(keys)), drawn.group + drawn.groups * ~drawn.positive] = weights
    due = chances @ cells
    drift = max(_MOST_DRIFT * expected.selected.sum(), np.max(weights))

    most = np.clip(_MOST_LOTS // len(keys), _FEWEST_DRAWS, _MOST_DRAWS)
    at_once = max(_LOTS_AT_ONCE // len(keys), 1)
    best: tuple[tuple[float, float], int, Floats] | None = None
    for first in range(0, most, at_once):
        draws = np.arange(first, min(first + at_once, most))
        luck = ((lots(keys, seed, draws[:, None]) < chances) @ cells - due).T  # (cells, draws)
        true_luck, false_luck = np.split(luck, 2)
        outcomes = Outcomes(
            expected.positives[:, None],
            expected.negatives[:, None],
            expected.true_positives[:, None] + true_luck,
            expected.false_positives[:, None] + false_luck,
        )
        rates = np.array(goal.rates(outcomes))  # (rates, groups, draws)
        beside = np.concatenate([rates, ends[:, :, None].repeat(len(draws), axis=2)], axis=1)
        excess = (goal.gap_between(list(beside)) - goal.allowed_gap - ROUNDING).clip(min=0)
        astray = (np.abs(luck.sum(axis=0)) - drift).clip(min=0)
        at = np.lexsort([astray, excess.round(12)])[0]
        if best is None or (excess[at], astray[at]) < best[0]:
            best = (excess[at], astray[at]), int(draws[at]), rates[:, :, at]
        if not any(best[0]):
            break
    assert best is not None
    (excess_left, _), draw, found = best
    return draw, None if excess_left else found
