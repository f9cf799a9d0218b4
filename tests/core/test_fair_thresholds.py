"""The optimiser against searches that share none of its code. All data are synthetic."""

from itertools import combinations, permutations, product

import numpy as np
import pytest
from scipy.optimize import linprog

from fairpath.core.criteria import MENDABLE, hyphenated
from fairpath.core.fair_thresholds import fair_thresholds
from fairpath.core.score_counts import ScoreCounts
from fairpath.core.threshold_goal import Goal
from fairpath.core.threshold_rule import Steps, lots_by_id

LEVELS = 4
SLACK = 1e-7


def compared(goal, group, truth):
    """For each rate that must be alike, the people over whom each group's is taken."""
    among = {"equal-opportunity": [truth], "separation": [truth, ~truth]}
    return [
        [(group == code) & who for code in np.unique(group)]
        for who in among.get(goal.criterion, [True])
    ]


def breaches(goal, group, score, truth, chance):
    """By how much each condition is broken; linear in `chance`."""
    good, before = chance, score >= goal.current
    if goal.adverse:
        good, before = 1 - chance, ~before
    found = []
    for sets in compared(goal, group, truth):
        for a, b in permutations([good[who].mean() for who in sets], 2):
            found.append(0.8 * a - b if goal.is_ratio else a - b - goal.margin)
    if goal.level_up:
        found += [(before - 1.0 * good)[group == code].mean() for code in np.unique(group)]
    return np.array(found)


def accuracy(chance, truth):
    return np.where(truth, chance, 1 - chance).mean()


def best_lottery(right, broken):
    return -linprog(-right, broken.T, np.zeros(broken.shape[1]), [np.ones(len(right))], [1]).fun


@pytest.mark.parametrize("criterion", list(map(hyphenated, MENDABLE)))
@pytest.mark.parametrize("seed", range(16))
def test_the_optimum_matches_brute_force(criterion, seed):
    random = np.random.default_rng(seed)
    groups = int(random.integers(2, 4))
    group = np.arange(60) % groups
    score = random.integers(0, LEVELS, 60).astype(float)
    truth = random.random(60) < (score + 1 + group) / (LEVELS + 3)
    flags = {
        name: bool(seed >> bit & 1) for bit, name in enumerate(["level_up", "blind", "adverse"])
    }
    settings = dict(criterion=criterion, margin=random.choice([0, 0.03, 0.2]), current=2, **flags)
    goal = Goal(worth_lots=0, **settings)

    cuts = product(range(LEVELS + 1), repeat=groups)
    plain = [
        1.0 * (score >= np.array(cut)[group]) for cut in cuts if not goal.blind or not np.ptp(cut)
    ]
    broken = np.array([breaches(goal, group, score, truth, chance) for chance in plain])
    right = np.array([accuracy(chance, truth) for chance in plain])
    # The best lottery over every combination of thresholds.
    best = best_lottery(right, broken)
    assert best >= right[broken.max(axis=1) <= SLACK].max() - SLACK
    towards_good = -1 if goal.adverse else 1
    each_score_held = False
    if goal.level_up:
        kind = (towards_good * (np.array(plain) - (score >= 2))).min(axis=1) >= 0
        kindest = best_lottery(right[kind], broken[kind])
        each_score_held = kindest > accuracy(float(not goal.adverse), truth) + SLACK
        best = kindest if each_score_held else best

    counts = ScoreCounts.of(group, score, truth)
    for worth_lots in (0, 0.05):
        rule = fair_thresholds(counts, Goal(worth_lots=worth_lots, **settings))
        chance = rule.chances(group, score)
        assert breaches(goal, group, score, truth, chance).max() <= SLACK
        assert best - worth_lots - SLACK <= accuracy(chance, truth) <= best + SLACK
        if each_score_held:
            assert (towards_good * (chance - (score >= 2))).min() >= 0


@pytest.mark.parametrize("seed", range(60))
def test_sparse_groups_stay_as_near_to_today_as_they_can(seed):
    random = np.random.default_rng(seed)
    group = np.repeat([0, 1, 2, 3], [300, 200, 8, 6])
    score = np.minimum(random.integers(1, 11, len(group)) + (group == 0), 10).astype(float)
    adverse, level_up = bool(seed & 1), bool(seed & 2)
    truth = random.random(len(group)) < score / 11
    goal = Goal(criterion="four-fifths", current=5, adverse=adverse, level_up=level_up)
    rule = fair_thresholds(ScoreCounts.of(group, score, truth), goal)
    for code, steps in enumerate(rule.steps):
        own = score[group == code]
        if (steps.chance(own) == (own >= 5)).all():
            assert steps == Steps((5,))
        if level_up:
            any_score = np.arange(0, 12, 0.25)
            change = steps.chance(any_score) - (any_score >= 5)
            assert (change <= 0).all() if adverse else (change >= 0).all()


@pytest.mark.parametrize("blind", [False, True])
@pytest.mark.parametrize(("today", "expected"), [(1, 1.5), (2, 2), (3, 3), (4, 4), (6, 4.5)])
def test_of_equally_accurate_thresholds_the_nearest_to_today_wins(today, expected, blind):
    positives = np.tile([0.0, 5, 5, 5, 10], 2)  # scores 2 to 4 are right as often as wrong
    counts = ScoreCounts(
        np.repeat([0, 1], 5), np.tile(np.arange(1.0, 6), 2), positives, 10 - positives, 2
    )
    rule = fair_thresholds(counts, Goal(current=today, blind=blind))
    assert set(rule.steps) == {Steps((expected,))}


def test_fine_scores_need_no_lots_unless_the_margin_is_zero():
    random = np.random.default_rng(0)
    group = random.integers(0, 3, 30_000)
    score = random.beta(2 + group, 3)
    counts = ScoreCounts.of(group, score, random.random(len(score)) < score)
    rule = fair_thresholds(counts, Goal())
    rates = [rule.chances(group, score)[group == code].mean() for code in range(3)]
    assert not rule.draws_lots
    assert max(abs(a - b) for a, b in combinations(rates, 2)) <= 0.01 + SLACK
    assert fair_thresholds(counts, Goal(margin=0)).draws_lots


def test_lots_are_uniform_and_follow_the_id():
    lots = lots_by_id(range(5_000), seed=0)
    assert np.allclose(np.quantile(lots, [0.1, 0.5, 0.9]), [0.1, 0.5, 0.9], atol=0.03)
    assert lots_by_id(["7", "3"], seed=0).tolist() == [lots[7], lots[3]]
    assert lots_by_id([7], seed=1)[0] != lots[7]
