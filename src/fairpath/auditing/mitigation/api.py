"""Finding a fair rule for anyone's scores."""

import math

import numpy as np

from fairpath.auditing.mitigation.held_out import (
    chance_gap,
    curve,
    fair_rule,
    held_out,
    measure,
    split_in_halves,
)
from fairpath.auditing.mitigation.input import People, read_people
from fairpath.auditing.mitigation.options import MitigateOptions
from fairpath.auditing.mitigation.report import mitigation_document
from fairpath.auditing.mitigation.result import GroupChange, GroupRates, Mitigation
from fairpath.auditing.mitigation.rule import GroupSteps, Rule, listed_steps
from fairpath.core.arrays import Floats
from fairpath.core.criteria import hyphenated
from fairpath.core.fair_thresholds import baseline, harsher_somewhere
from fairpath.core.threshold_goal import Goal, check_counts
from fairpath.core.threshold_rule import Outcomes, ThresholdRule
from fairpath.errors import InputError
from fairpath.options import takes
from fairpath.report.report import Report


class MitigationReport(Report[Mitigation]):
    """The `Report` of `mitigate`. Its `result` is a `Mitigation`."""

    @property
    def rule(self) -> Rule:
        """To save, or to give to `decide`."""
        return self.result.rule


@takes(MitigateOptions)
def mitigate(options: MitigateOptions) -> MitigationReport:
    """Find the most accurate thresholds that meet a fairness criterion, and say what they cost.

    Tables and columns are given as to `audit`. Thresholds by group are unlawful in some uses,
    such as hiring in the United States.
    """
    goal, people = _goal(options), read_people(options)
    counts = people.counts
    check_counts(counts, people.names)
    fitted, single = fair_rule(counts, goal), baseline(counts, goal)
    chances = fitted.chances(counts.group, counts.score)
    if np.ptp(chances) == 0:
        raise _same_for_everyone(people, goal)

    splits = split_in_halves(counts, options.seed)
    positive_share = float(counts.positives.sum() / (counts.positives + counts.negatives).sum())
    result = Mitigation(
        goal=goal,
        rule=_named(fitted, single, people, options),
        single_threshold=listed_steps(single.steps[0]),
        before=held_out(baseline, splits, goal),
        after=held_out(fair_rule, splits, goal),
        fitted=measure(fitted, counts, goal),
        chance_gap=chance_gap(Outcomes.of(counts, chances), goal, options.seed),
        curve=curve(splits, goal),
        same_for_all=max(positive_share, 1 - positive_share),
        groups=_changes(people, goal, single.chances(None, counts.score), chances),
        only_rate_held=_only_rate_held(fitted, single, people, goal),
        synthetic=people.synthetic,
    )
    return MitigationReport(result, mitigation_document(result, people))


def _goal(options: MitigateOptions) -> Goal:
    if options.seed < 0:
        raise InputError("--seed must be 0 or more.")
    if options.threshold is not None and not math.isfinite(options.threshold):
        raise InputError("--threshold must be a number, such as 0.5.")
    return Goal(
        criterion=hyphenated(options.criterion),
        margin=options.margin,
        ratio=1 - options.tolerance,
        level_up=options.level_up,
        current=options.threshold,
        blind=options.blind,
        adverse=options.adverse,
    )


def _same_for_everyone(people: People, goal: Goal) -> InputError:
    if math.isinf(people.counts.best_threshold):
        return InputError(
            f"No threshold on '{people.score}' is more accurate than giving everyone the same "
            f"decision. Check that a higher score makes it likelier that {people.positive_means}."
        )
    remedies = ["widen --tolerance" if goal.is_ratio else "widen --margin"]
    if goal.blind:
        remedies.append("leave out --blind")
    if goal.level_up:
        remedies.append("leave out --level-up")
    return InputError(
        f"The criterion {goal.criterion} cannot be met usefully: the most accurate rule that meets "
        f"it gives everyone the same decision. Choose another --criterion, or "
        f"{', or '.join(remedies)}."
    )


def _named(
    fitted: ThresholdRule, single: ThresholdRule, people: People, options: MitigateOptions
) -> Rule:
    by_group = () if fitted.blind else zip(people.labels, fitted.steps, strict=True)
    return Rule(
        criterion=options.criterion,
        score=people.score,
        columns=() if fitted.blind else people.columns,
        groups=tuple(GroupSteps(label, listed_steps(steps)) for label, steps in by_group),
        others=listed_steps((fitted if fitted.blind else single).steps[0]),
        seed=options.seed,
    )


def _only_rate_held(
    fitted: ThresholdRule, single: ThresholdRule, people: People, goal: Goal
) -> tuple[str, ...]:
    if not goal.level_up:
        return ()
    today = single.steps[0].thresholds[0]
    return tuple(
        name
        for group, name in enumerate(people.names)
        if harsher_somewhere(fitted.steps[0 if fitted.blind else group], today, goal.adverse)
    )


def _changes(people: People, goal: Goal, before: Floats, after: Floats) -> tuple[GroupChange, ...]:
    counts = people.counts
    sizes = counts.positives + counts.negatives
    better = before - after if goal.adverse else after - before
    gain = counts.by_group(sizes * np.maximum(better, 0))
    lose = counts.by_group(sizes * np.maximum(-better, 0))
    by_lot = counts.by_group(sizes * ((after > 0) & (after < 1)))
    was, now = Outcomes.of(counts, before), Outcomes.of(counts, after)

    def rates(outcomes: Outcomes, group: int) -> GroupRates:
        return GroupRates(
            good_outcome=float(goal.good_rate(outcomes)[group]),
            true_positive_rate=float(outcomes.rate("true_positive_rate")[group]),
            false_positive_rate=float(outcomes.rate("false_positive_rate")[group]),
        )

    return tuple(
        GroupChange(
            name=name,
            people=round(was.people[group]),
            gain=float(gain[group]),
            lose=float(lose[group]),
            by_lot=float(by_lot[group]),
            before=rates(was, group),
            after=rates(now, group),
        )
        for group, name in enumerate(people.names)
    )
