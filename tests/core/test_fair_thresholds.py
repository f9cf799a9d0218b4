"""The optimiser against searches that share none of its code. All data are synthetic."""

from itertools import combinations, permutations, product

import numpy as np
import pytest
from scipy.optimize import linprog

from fairpath.core.criteria import MENDABLE, hyphenated
from fairpath.core.thresholds.counts import ScoreCounts
from fairpath.core.thresholds.goal import Goal
from fairpath.core.thresholds.lots import by_lot, choose_draws, lots, win
from fairpath.core.thresholds.rule import Steps
from fairpath.core.thresholds.search import fair_thresholds

LEVELS = 4
SLACK = 1e-7
CRITERIA = list(map(hyphenated, MENDABLE))
OBJECTIVES = ["same-number", "accuracy", "balanced-accuracy", "costs"]


def compared(goal, group, truth):
    """For each rate that must be alike, the people over whom each group's is taken."""
    among = {
        "equal-opportunity": [truth],
        "predictive-equality": [~truth],
        "separation": [truth, ~truth],
    }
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
            if goal.criterion == "differential-fairness":
                found.append(0.8 * (1 - a) - (1 - b))
    if goal.level_up:
        found += [(before - 1.0 * good)[group == code].mean() for code in np.unique(group)]
    return np.array(found)


def merit(goal, chance, truth):
    """The weighted share of right decisions. At a fixed number it rises with the true positives."""
    weights = {
        "balanced-accuracy": np.where(truth, 1 / truth.sum(), 1 / (~truth).sum()),
        "costs": np.where(truth, goal.costs[1], goal.costs[0]),
    }
    return np.average(np.where(truth, chance, 1 - chance), weights=weights.get(goal.objective))


def best_lottery(goal, plain, group, score, truth):
    """The merit and the number selected, of the best lottery over these rules."""
    broken = np.array([breaches(goal, group, score, truth, chance) for chance in plain]).T
    merits, numbers = np.array([(merit(goal, at, truth), at.sum()) for at in plain]).T
    sums, totals = [np.ones(len(plain))], [1]

    def solved(cost):
        return linprog(cost, broken, np.zeros(len(broken)), sums, totals).x

    if goal.objective == "same-number":
        fewest, most = (numbers @ solved(sign * numbers) for sign in (1, -1))
        sums.append(numbers)
        totals.append(np.clip((score >= goal.current).sum(), fewest, most))
    mix = solved(-merits)
    return merits @ mix, numbers @ mix


@pytest.mark.parametrize("objective", OBJECTIVES)
@pytest.mark.parametrize("criterion", CRITERIA)
@pytest.mark.parametrize("seed", range(8))
def test_the_optimum_matches_brute_force(objective, criterion, seed):
    random = np.random.default_rng([seed, CRITERIA.index(criterion), OBJECTIVES.index(objective)])
    groups = int(random.integers(2, 4))
    group = np.arange(60) % groups
    score = random.integers(0, LEVELS, 60).astype(float)
    truth = random.random(60) < (score + 1 + group) / (LEVELS + 3)
    flags = {
        name: bool(seed >> bit & 1) for bit, name in enumerate(["level_up", "blind", "adverse"])
    }
    settings = dict(criterion=criterion, margin=random.choice([0, 0.03, 0.2]), current=2, **flags)
    settings |= {"objective": objective, "costs": (1, 3) if objective == "costs" else (1, 1)}
    goal, today = Goal(**settings), 1.0 * (score >= 2)

    cuts = product(range(LEVELS + 1), repeat=groups)
    plain = [
        1.0 * (score >= np.array(cut)[group]) for cut in cuts if not goal.blind or not np.ptp(cut)
    ]
    best, number = best_lottery(goal, plain, group, score, truth)
    towards_good, all_good = (-1, 0.0) if goal.adverse else (1, 1.0)
    each_score_held = False
    if goal.level_up:
        kind = [chance for chance in plain if (towards_good * (chance - today)).min() >= 0]
        kindest, its_number = best_lottery(goal, kind, group, score, truth)
        each_score_held = kindest > merit(goal, all_good, truth) + SLACK
        if objective == "same-number":
            each_score_held = abs(its_number - 60 * all_good) > SLACK
        if each_score_held:
            best, number = kindest, its_number
    if objective == "same-number" and breaches(goal, group, score, truth, today).max() <= 1e-9:
        best, number = merit(goal, today, truth), today.sum()

    counts = ScoreCounts.of(group, score, truth)
    for worth_lots in (0, 0.05):
        chance = fair_thresholds(counts, Goal(worth_lots=worth_lots, **settings)).chances(
            group, score
        )
        assert breaches(goal, group, score, truth, chance).max() <= SLACK
        assert merit(goal, chance, truth) == pytest.approx(best, abs=worth_lots + SLACK)
        if objective == "same-number":
            assert chance.sum() == pytest.approx(
                number, rel=0.01 if worth_lots else SLACK, abs=SLACK
            )
        if each_score_held:
            assert (towards_good * (chance - today)).min() >= 0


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
    group, score = np.tile(np.repeat([0, 1], 5), 2), np.tile(np.arange(1.0, 6), 4)
    counts = ScoreCounts.of(group, score, np.repeat([1, 0], 10), [*positives, *(10 - positives)])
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


@pytest.mark.parametrize("criterion", ["independence", "equal-opportunity", "predictive-equality"])
@pytest.mark.parametrize("today", [0.5, 0.93])
def test_fine_scores_keep_the_number_without_lots(criterion, today):
    random = np.random.default_rng(0)
    group = random.integers(0, 3, 60_000)
    score = random.beta(2 + group, 3)
    truth = random.random(len(score)) < score
    goal = Goal(criterion=criterion, objective="same-number", current=today, margin=0.002)
    rule = fair_thresholds(ScoreCounts.of(group, score, truth), goal)
    chance = rule.chances(group, score)
    assert breaches(goal, group, score, truth, chance).max() <= SLACK
    assert chance.sum() == pytest.approx((score >= today).sum(), rel=0.01)
    assert not rule.draws_lots


@pytest.mark.parametrize("blind", [False, True])
@pytest.mark.parametrize("criterion", CRITERIA)
@pytest.mark.parametrize("seed", range(3))
def test_the_lots_that_are_drawn_meet_the_criterion(criterion, blind, seed):
    random = np.random.default_rng(seed)
    group = random.integers(0, 3, 6_000)
    score = np.ceil(10 * random.beta(2 + group, 3))
    truth = random.random(len(score)) < score / 11
    counts, keys = ScoreCounts.of(group, score, truth), np.arange(6_000, dtype=np.uint64)
    goal = Goal(criterion=criterion, objective="same-number", current=6, blind=blind, margin=0.02)
    rule = fair_thresholds(counts, goal)
    rows = by_lot(rule, group, score)
    rule, kept_word = choose_draws(
        rule, goal, rule.outcomes(counts), counts.take(rows), keys[rows], seed
    )
    selected = rule.chances(group, score)
    selected[rows] = win(rule, group[rows], score[rows], keys[rows], seed)
    assert kept_word and len(rows)
    assert breaches(goal, group, score, truth, selected).max() <= SLACK
    assert selected.sum() == pytest.approx((score >= 6).sum(), rel=0.02)


def test_lots_are_uniform_and_unrelated_between_draws_and_seeds():
    keys = np.arange(20_000, dtype=np.uint64)
    drawn = np.vstack([lots(keys, seed, np.arange(2)[:, None]) for seed in range(2)])
    assert np.allclose(np.quantile(drawn, [0.1, 0.5, 0.9], axis=1).T, [0.1, 0.5, 0.9], atol=0.015)
    assert np.allclose(np.corrcoef(drawn), np.eye(4), atol=0.03)


def test_lots_stay_near_the_cut_off():
    random = np.random.default_rng(0)
    group = np.arange(20_000) % 2
    score = random.beta(1, 12, len(group))
    truth = random.random(len(score)) < np.where(group, score, 0.5 * score + 0.04)
    goal = Goal(criterion="separation", objective="same-number", current=0.2)
    rule = fair_thresholds(ScoreCounts.of(group, score, truth), goal)
    assert 0 < len(by_lot(rule, group, score)) < len(score) / 3
