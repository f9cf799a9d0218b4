"""The report of a mitigation: what the rule achieves, what it costs, and who pays."""

import textwrap
from collections.abc import Iterator
from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from fairpath.auditing.mitigation.input import People
from fairpath.auditing.mitigation.result import GroupChange, Mitigation
from fairpath.auditing.mitigation.rule import Step
from fairpath.core.criteria import RATES
from fairpath.core.groups import LARGE_GROUP
from fairpath.core.threshold_goal import Goal
from fairpath.report.charts import GREY, INK, colour, new_figure, percent
from fairpath.report.document import (
    Chart,
    Document,
    Finding,
    Grid,
    Section,
    Standing,
    capitalized,
    first_few,
    quoted,
    style_beside,
)
from fairpath.report.findings import caution, document_of
from fairpath.report.terms import CLASSIFIER_TERMS
from fairpath.tables.labels import counted, some

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_TERMS = {
    "Single threshold": "One cut-off score for everyone, which the rule would replace.",
    "Held-out": "People who had no part in choosing the rule, and so test it fairly.",
}
_ERRORS = {"true_positive_rate": -1, "false_positive_rate": 1}  # the way that each gets worse
_AXIS_LETTERS = 36
_VISIBLE_GAP = 0.005
_VISIBLE_SHORTFALL = 0.0005  # of a ratio written to three places
_NOISE = 1e-9  # of floating-point arithmetic
_UNLAWFUL = (
    "This rule sets thresholds by group. That is unlawful in some uses, such as hiring in the "
    "United States. Take legal advice before you use it."
)
_BLIND = (
    "A blind rule sees only the score. It can narrow a gap only by selecting more or fewer people "
    "in every group, or by lots, and cannot correct a score that ranks one group too low."
)
_HELD_OUT = (
    "Half of the people choose a rule and the other half measure it, and the figures are averaged "
    "over such splits. The saved rule is chosen by everyone, so it should do a little better."
)


def mitigation_document(result: Mitigation, people: People) -> Document:
    everyone = counted(sum(group.people for group in result.groups), "person", "people")
    single = f"The single threshold selects {_in_words(result.single_threshold)}."
    context = (
        Finding(text, standing=Standing.CONTEXT)
        for text in (_achieved(result), *_who(result), *_cost(result))
    )
    return document_of(
        f"Fair thresholds for {people.score}: {result.goal.criterion}",
        [_verdict(result), *context, *map(caution, (*_cautions(result), *people.doubts))],
        [
            Section("What the rule achieves", [_before_and_after(result)], brief=True),
            Section("Who gains and who loses", [_gains(result), single], brief=True),
            Section("The rule", [_rule(result)], brief=True),
            Section("Errors", [_errors(result), f"Positive means that {people.positive_means}."]),
            Section("The whole curve", [_HELD_OUT, _curve(result), *people.read]),
        ],
        synthetic=result.synthetic,
        examined=f"{people.source}: {everyone} in {len(result.groups)} groups",
        terms=CLASSIFIER_TERMS | _TERMS,
    )


def _measure_name(goal: Goal) -> str:
    rates = " or ".join(rate.replace("_", " ") + "s" for rate in goal.definition.rates)
    return "impact ratio" if goal.is_ratio else f"gap in {rates}"


def _verdict(result: Mitigation) -> Finding:
    goal = result.goal
    bound = "a ratio of at least" if goal.is_ratio else "a gap of at most"
    target = f"{bound} {_gap_in_words(goal.allowed_gap, goal)}"
    if not _misses_held_out(result):
        standing = Standing.MET
        is_met = result.after.gap <= goal.allowed_gap + _NOISE
        found = f"The new rule {'meets' if is_met else 'falls just short of'} its target, {target}"
    elif _within_chance(result):
        standing = Standing.UNSURE
        found = f"The data are too few to confirm that the new rule gives {target}"
    else:
        standing = Standing.CLEAR
        found = f"The new rule does not meet its target, {target}"
    warnings = [] if goal.blind else ["its thresholds by group can be unlawful"]
    if result.rule.draws_lots:
        warnings.append(f"it draws lots for {counted(_by_lot(result), 'person', 'people')}")
    return Finding(
        f"{found}; {', and '.join(warnings)}." if warnings else f"{found}.",
        standing=standing,
        what=f"the {_measure_name(goal)}",
        chart=Chart(
            f"Accuracy against the {_measure_name(goal)}",
            f"The accuracy that each {_measure_name(goal)} allows, on people who did not choose the rule. Giving "
            f"everyone the same decision would be right for {result.same_for_all:.1%}.",
            partial(_accuracy_against_gap, result),
        ),
    )


def _by_lot(result: Mitigation) -> int:
    return round(sum(group.by_lot for group in result.groups))


def _achieved(result: Mitigation) -> str:
    before, after, goal = result.before, result.after, result.goal
    was, now = f"{before.accuracy:.1%}", f"{after.accuracy:.1%}"
    accuracy = f"leaves accuracy at {now}" if was == now else f"accuracy from {was} to {now}"
    return (
        f"Compared with a single threshold, it takes the {_measure_name(goal)} from "
        f"{_gap_in_words(before.gap, goal)} to {_gap_in_words(after.gap, goal)}, and {accuracy}, "
        "on held-out people."
    )


def _misses_held_out(result: Mitigation) -> bool:
    visible = _VISIBLE_SHORTFALL if result.goal.is_ratio else _VISIBLE_GAP
    return result.after.gap > result.goal.allowed_gap + visible


def _gap_in_words(gap: float, goal: Goal) -> str:
    if goal.is_ratio:
        return format(1 - gap, style_beside(1 - goal.allowed_gap, 1 - gap))
    return f"{100 * gap:{style_beside(100 * goal.allowed_gap, 100 * gap, places=1)}} points"


def _within_chance(result: Mitigation) -> bool:
    return result.after.gap <= result.chance_gap


def _why_unconfirmed(result: Mitigation) -> str:
    measure = "ratio as low" if result.goal.is_ratio else "gap as wide"
    return (
        f"In groups of these sizes, chance alone can give a held-out {measure} as "
        f"{_gap_in_words(result.chance_gap, result.goal)}. Make the groups larger, with more "
        "rows, wider bands or fewer group columns."
    )


def _why_it_fails(result: Mitigation) -> str:
    goal = result.goal
    measure, option = ("ratio", "--tolerance") if goal.is_ratio else ("gap", "--margin")
    return (
        f"The {measure} is {_gap_in_words(result.fitted.gap, goal)} on the people who chose the "
        f"rule, but {_gap_in_words(result.after.gap, goal)} on others. Chance moves it, most of "
        "all in small groups. Make the groups larger, with wider bands, fewer group columns or "
        f"more rows, or fit with a tighter {option} than you must meet. The second figure errs on "
        "the bad side, since only half of the people chose each rule and half measured it."
    )


def _only_rates(result: Mitigation) -> str:
    return (
        f"For {some(result.only_rate_held)}, levelling up holds only the group's rate: some "
        f"scores have a lower chance of being {_good_outcome(result.goal)} than today. No rule "
        "that holds every score is more accurate than giving everyone the same decision."
    )


def _good_outcome(goal: Goal) -> str:
    return "spared" if goal.adverse else "selected"


def _who(result: Mitigation) -> Iterator[str]:
    """By groups' rates, and then by people: some can lose in a group that gains."""
    good = _good_outcome(result.goal)

    def largest(groups: list[GroupChange]) -> str:
        shares = [
            f"{quoted(group.name)} from {group.before.good_outcome:.1%} to {group.after.good_outcome:.1%}"
            for group in sorted(groups, key=lambda group: -abs(group.gain - group.lose))
        ]
        return first_few(shares)

    moves = {
        "rises": [group for group in result.groups if round(group.gain - group.lose) > 0],
        "falls": [group for group in result.groups if round(group.gain - group.lose) < 0],
    }
    if clauses := [f"{verb} for {largest(groups)}" for verb, groups in moves.items() if groups]:
        yield f"The chance of being {good} {'; it '.join(clauses)}."
    gain, lose = _in_all(result)
    yield f"In all, {gain} people gain by it and {lose} lose."


def _cost(result: Mitigation) -> Iterator[str]:
    """The error that grows most in any group."""
    changes = [
        (group.name, rate, getattr(group.before, rate), getattr(group.after, rate))
        for group in result.groups
        for rate in _ERRORS
    ]
    name, rate, was, now = max(changes, key=lambda at: _ERRORS[at[1]] * (at[3] - at[2]))
    if _ERRORS[rate] * (now - was) > _VISIBLE_GAP:
        yield (
            f"The cost: of {RATES[rate].base.name} in {quoted(name)}, {now:.1%} are now "
            f"{RATES[rate].event}, against {was:.1%} before."
        )


def _in_all(result: Mitigation) -> tuple[str, str]:
    gain, lose = np.sum([(group.gain, group.lose) for group in result.groups], axis=0)
    return f"{gain:,.0f}", f"{lose:,.0f}"


def _cautions(result: Mitigation) -> list[str]:
    goal, before, after = result.goal, result.before, result.after
    cautions = [_BLIND if goal.blind else _UNLAWFUL]
    if result.only_rate_held:
        cautions.append(_only_rates(result))
    if before.accuracy <= result.same_for_all:
        cautions.append(
            "Even with a single threshold, the score does no better than giving everyone the same "
            f"decision, which would be right for {result.same_for_all:.1%}."
        )
    elif after.accuracy - result.same_for_all < (before.accuracy - result.same_for_all) / 2:
        cautions.append(
            "The rule gives up most of what the score knows: giving everyone the same decision "
            f"would be right for {result.same_for_all:.1%}."
        )
    net = [round(group.gain - group.lose) for group in result.groups]
    if min(net) < 0 and max(net) <= 0:
        cautions.append(
            "The rule closes the gap only by taking away: no group gains. "
            "Levelling up would let no group's chance fall."
        )
    if result.rule.draws_lots:
        cautions.append(
            "The rule draws lots, so two people with the same score and "
            "group may get different decisions. The same id always draws the same lot."
        )
    if _misses_held_out(result):
        why = _why_unconfirmed if _within_chance(result) else _why_it_fails
        cautions.append(why(result))
    if small := [group.name for group in result.groups if group.people < LARGE_GROUP]:
        cautions.append(
            f"These groups have fewer than {LARGE_GROUP} people, so chance shapes their "
            f"thresholds and can move everyone else's: {some(small)}."
        )
    return cautions


def _from_to(before: float, after: float) -> str:
    return f"{before:.1%} → {after:.1%}"


def _before_and_after(result: Mitigation) -> Grid:
    goal = result.goal
    gaps = (result.before.gap, result.after.gap, goal.allowed_gap, result.chance_gap)
    return Grid(
        "On held-out people",
        ["Measure", "Single threshold", "New rule", "Target", "Chance can give"],
        [
            [capitalized(_measure_name(goal)), *(_gap_in_words(gap, goal) for gap in gaps)],
            ["Accuracy", f"{result.before.accuracy:.1%}", f"{result.after.accuracy:.1%}", "–", "–"],
        ],
    )


def _gains(result: Mitigation) -> Grid:
    good = _good_outcome(result.goal)
    return Grid(
        "From the single threshold to the rule",
        ["Group", "People", good.capitalize(), "People who gain", "People who lose", "By lot"],
        [
            [
                group.name,
                f"{group.people:,}",
                _from_to(group.before.good_outcome, group.after.good_outcome),
                f"{group.gain:,.0f}",
                f"{group.lose:,.0f}",
                f"{group.by_lot:,.0f}",
            ]
            for group in result.groups
        ]
        + [["In all", "", "", *_in_all(result), f"{_by_lot(result):,}"]],
        note=f"The saved rule, on this table. Those who gain are {good} now and were not before.",
    )


def _errors(result: Mitigation) -> Grid:
    return Grid(
        "Error rates, from the single threshold to the rule",
        ["Group", "True positive rate", "False positive rate"],
        [
            [
                group.name,
                _from_to(group.before.true_positive_rate, group.after.true_positive_rate),
                _from_to(group.before.false_positive_rate, group.after.false_positive_rate),
            ]
            for group in result.groups
        ],
        note="The saved rule, on this table.",
    )


def _in_words(steps: tuple[Step, ...]) -> str:
    def one(step: Step) -> str:
        who = "any score" if step.at_least is None else f"scores from {step.at_least:.6g}"
        return who if step.chance == 1 else f"{who} with a chance of {step.chance:.1%}"

    return "; below that, ".join(map(one, steps)) or "nobody"


def _rule(result: Mitigation) -> Grid:
    rule = result.rule
    rows = [[" × ".join(group.group), _in_words(group.steps)] for group in rule.groups]
    rows.append(["Group unknown" if rule.groups else "Everyone", _in_words(rule.others)])
    return Grid(f"Thresholds for {rule.criterion}", ["Group", "Selects"], rows, words=2)


def _curve(result: Mitigation) -> Grid:
    goal = result.goal
    return Grid(
        f"Accuracy at each {_measure_name(goal)}",
        ["Target", "On held-out people", "Accuracy on held-out people"],
        [
            [
                _gap_in_words(at.allowed_gap, goal),
                _gap_in_words(at.held_out.gap, goal),
                f"{at.held_out.accuracy:.1%}",
            ]
            for at in result.curve
        ],
    )


def _accuracy_against_gap(result: Mitigation) -> Figure:
    goal, after, before = result.goal, result.after, result.before

    def at(gap: float) -> float:
        """In the unit of the sentences."""
        return 1 - gap if goal.is_ratio else 100 * gap

    figure = new_figure(9, 3.8)
    panel = figure.subplots()
    gaps = [at(point.held_out.gap) for point in result.curve]
    accuracies = [point.held_out.accuracy for point in result.curve]
    panel.plot(gaps, accuracies, ".-", color=colour(0), label="Best rule at each target")
    panel.plot(at(after.gap), after.accuracy, "o", color=colour(1), ms=10, label="This rule")
    panel.plot(at(before.gap), before.accuracy, "s", color=INK, label="Single threshold")
    panel.axvline(at(goal.allowed_gap), color=GREY, linestyle=":", label="Target")
    axis = capitalized(_measure_name(goal)) + ("" if goal.is_ratio else ", in points")
    panel.set(xlabel=textwrap.fill(axis, _AXIS_LETTERS), ylabel="Accuracy")
    panel.yaxis.set_major_formatter(percent)
    panel.grid()
    figure.legend(loc="outside upper center", ncols=2)
    return figure
