"""Finding a fair rule for anyone's scores."""

import math
from dataclasses import replace

import numpy as np

from fairpath.auditing.mitigation.goal import check_counts, read_goal
from fairpath.auditing.mitigation.held_out import Halves, measure
from fairpath.auditing.mitigation.input import People, read_people
from fairpath.auditing.mitigation.options import MitigateOptions
from fairpath.auditing.mitigation.report import mitigation_document
from fairpath.auditing.mitigation.result import GroupChange, GroupRates, Mitigation
from fairpath.auditing.mitigation.rule import GroupSteps, Rule, listed_steps
from fairpath.core.arrays import Floats
from fairpath.core.criteria import SELECTION
from fairpath.core.scores import are_probabilities
from fairpath.core.thresholds.chance import chance_gap, drawn_together
from fairpath.core.thresholds.counts import Outcomes, ScoreCounts
from fairpath.core.thresholds.goal import ROUNDING, Goal
from fairpath.core.thresholds.lots import by_lot, choose_draws, win
from fairpath.core.thresholds.rule import ThresholdRule
from fairpath.core.thresholds.search import fair_thresholds, harsher_somewhere, single_threshold
from fairpath.errors import InputError
from fairpath.options import takes
from fairpath.report.report import Report

_ALMOST_NOBODY = 0.05  # of the people, if that is also under half of those who have the outcome
_UNKNOWN = "Group unknown"


class MitigationReport(Report[Mitigation]):
    """The `Report` of `mitigate`. Its `result` is a `Mitigation`."""

    @property
    def rule(self) -> Rule:
        """To save, or to give to `decide`."""
        return self.result.rule


@takes(MitigateOptions)
def mitigate(options: MitigateOptions) -> MitigationReport:
    """Find the best thresholds that meet a fairness criterion, and say who gains and who loses.

    Given today's threshold, they select as many people, and find the most true positives. Tables
    and columns are given as to `audit`. Thresholds by group are unlawful in some uses, such as
    hiring in the United States.
    """
    if options.seed < 0:
        raise InputError("--seed must be 0 or more.")
    goal, people = (
        read_goal(options, has_threshold=options.threshold is not None),
        read_people(options),
    )
    goal, counts = replace(goal, current=people.threshold), people.counts
    check_counts(counts, people.names)
    halves = Halves.of(counts, people.heads, goal, options.seed)
    fair, single = fair_thresholds(counts, goal), single_threshold(counts, goal)
    unmended, expected = single.outcomes(counts), fair.outcomes(counts)
    _check_useful(expected.pooled(), unmended.pooled(), goal, options)
    fair, decided, chances = _with_lots_drawn(fair, people, goal, options.seed)

    left_alone = {*fair.steps} == {*single.steps}
    before = halves.measure(single_threshold, goal)
    everyone, known = unmended.pooled(), decided.group >= 0
    *changes, unknown = _changes([*people.names, _UNKNOWN], decided, single, fair, chances, goal)
    result = Mitigation(
        goal=goal,
        rule=_named(fair, people, goal, options.seed),
        single_threshold=listed_steps(single.steps[0]),
        left_alone=left_alone,
        before=before,
        after=before if left_alone else halves.measure(fair_thresholds, goal),
        unmended=measure(unmended, goal, halves.judged),
        fitted=measure(decided.take(known).outcomes(chances[known]), goal, halves.judged),
        chance_gap=chance_gap(expected.take(halves.judged), goal, options.seed, share=1 / 2),
        noise_gap=chance_gap(drawn_together(unmended.take(halves.judged), 0), goal, options.seed),
        small_groups=tuple(np.array(people.names)[~halves.judged].tolist()),
        curve=halves.curve(goal),
        same_for_all=(np.maximum(everyone.positives, everyone.negatives) / everyone.people).item(),
        groups=tuple(changes),
        unknown=None if known.all() else unknown,
        only_rate_held=_only_rate_held(fair, single, people, goal),
        synthetic=people.source.synthetic,
    )
    return MitigationReport(result, mitigation_document(result, people))


def _check_useful(after: Outcomes, before: Outcomes, goal: Goal, options: MitigateOptions) -> None:
    """Each is of everyone together."""

    def lopsided(outcomes: Outcomes) -> bool:
        selected, few = outcomes.selected, _ALMOST_NOBODY * outcomes.people
        rejected = outcomes.people - selected
        return bool(
            selected < min(few, outcomes.positives / 2)
            or rejected < min(few, outcomes.negatives / 2)
        )

    remedies = ["widen --tolerance" if goal.is_ratio else "widen --margin"]
    remedies += ["leave out --blind"] * goal.blind + ["leave out --level-up"] * goal.level_up
    selected, everyone = after.selected.item(), after.people.item()
    is_unasked = all(at is None for at in (options.threshold, options.objective, options.costs))
    is_uniform = min(selected, everyone - selected) <= ROUNDING * everyone
    if is_uniform and not lopsided(before):
        raise InputError(
            f"The criterion {goal.criterion} cannot be met usefully: the best rule that meets it "
            f"gives everyone the same decision. Choose another --criterion, or "
            f"{', or '.join(remedies)}."
        )
    if is_uniform or (is_unasked and lopsided(after)):
        raise InputError(
            f"The best rule for {goal.objective} selects {selected:,.0f} of {everyone:,.0f} people, "
            f"though {after.positives.item():,.0f} are truly positive: almost the same decision for "
            "everyone. Say what you want: give today's --threshold to select as many as it does, "
            "or --objective balanced-accuracy, or each error's --costs."
        )


def _with_lots_drawn(
    fair: ThresholdRule, people: People, goal: Goal, seed: int
) -> tuple[ThresholdRule, ScoreCounts, Floats]:
    """The rule with its draws, everyone, and their chances: 0 or 1 wherever they have ids."""
    unknown = replace(people.unknown, group=np.full(len(people.unknown.score), -1))
    everyone = people.counts.joined(unknown)
    if not fair.draws_lots or (found := people.drawn(fair)) is None:
        return fair, everyone, fair.chances(everyone.group, everyone.score)
    drawn, keys = found
    known, expected = drawn.group >= 0, fair.outcomes(people.counts)
    fair = choose_draws(fair, goal, expected, drawn.take(known), keys[known], seed).rule
    rows = np.arange(len(everyone.score))
    rest = everyone.take(np.delete(rows, by_lot(fair, everyone.group, everyone.score)))
    chances = fair.chances(rest.group, rest.score), win(fair, drawn.group, drawn.score, keys, seed)
    return fair, rest.joined(drawn), np.concatenate(chances)


def _named(fair: ThresholdRule, people: People, goal: Goal, seed: int) -> Rule:
    by_group = () if fair.blind else zip(people.labels, fair.steps, strict=True)
    return Rule(
        criterion=goal.criterion,
        allowed_gap=round(goal.allowed_gap, 12),
        adverse=goal.adverse,
        score=people.score,
        score_range=_accepted(np.append(people.counts.score, people.unknown.score)),
        columns=() if fair.blind else people.columns,
        groups=tuple(GroupSteps(label, listed_steps(own), own.draw) for label, own in by_group),
        others=listed_steps(fair.steps_of(-1)),
        id=people.id,
        seed=seed,
        draw=fair.steps_of(-1).draw,
    )


def _accepted(scores: Floats) -> tuple[float, float]:
    """New scores may lie somewhat beyond those that were seen, but not on another scale."""
    if are_probabilities(scores):
        return 0.0, 1.0
    room = np.ptp(scores) / 2
    return float(scores.min() - room), float(scores.max() + room)


def _only_rate_held(
    fair: ThresholdRule, single: ThresholdRule, people: People, goal: Goal
) -> tuple[str, ...]:
    [today] = single.steps[0].thresholds
    return tuple(
        name
        for group, name in enumerate(people.names)
        if goal.level_up and harsher_somewhere(fair.steps_of(group), today, goal.adverse)
    )


def _changes(
    names: list[str],
    counts: ScoreCounts,
    single: ThresholdRule,
    fair: ThresholdRule,
    after: Floats,
    goal: Goal,
) -> tuple[GroupChange, ...]:
    """The last name is for the group -1."""
    before, rows_by_lot = (
        single.chances(None, counts.score),
        by_lot(fair, counts.group, counts.score),
    )
    counts = replace(counts, group=counts.group % len(names), groups=len(names))
    better = before - after if goal.adverse else after - before
    gain, lose = (counts.by_group(change.clip(min=0)) for change in (better, -better))
    drawn = counts.take(rows_by_lot)
    drawn_people = drawn.by_group(np.ones(len(drawn.score)))
    was, now = counts.outcomes(before), counts.outcomes(after)

    def rates(outcomes: Outcomes, group: int) -> GroupRates:
        own = outcomes.take(slice(group, group + 1))
        errors = (own.rate(name).item() for name in ("true_positive_rate", "false_positive_rate"))
        known = (None if math.isnan(rate) else rate for rate in errors)
        return GroupRates(
            own.selected.item(), own.rate(SELECTION).item(), goal.good_rate(own).item(), *known
        )

    return tuple(
        GroupChange(
            name=name,
            people=round(was.people[group]),
            positives=round(was.positives[group]),
            gain=float(gain[group]),
            lose=float(lose[group]),
            by_lot=float(drawn_people[group]),
            before=rates(was, group),
            after=rates(now, group),
        )
        for group, name in enumerate(names)
    )
