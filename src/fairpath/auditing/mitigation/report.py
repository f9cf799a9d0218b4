"""The report of a mitigation: who gains and who loses, what the rule achieves, and what it costs."""

import math
import textwrap
from collections.abc import Callable, Iterator
from functools import partial
from operator import attrgetter
from typing import TYPE_CHECKING

from fairpath.auditing.mitigation.input import People
from fairpath.auditing.mitigation.result import GroupChange, GroupRates, Measured, Mitigation
from fairpath.auditing.mitigation.rule import Step
from fairpath.auditing.mitigation.wording import gap_in_words, measure_name, target_in_words
from fairpath.core.groups import LARGE_GROUP
from fairpath.core.intervals import proportion
from fairpath.core.thresholds.goal import (
    ACCURACY,
    BALANCED_ACCURACY,
    COSTS,
    SAME_NUMBER,
    Goal,
)
from fairpath.report.charts import (
    GREY,
    INK,
    MOST_ROWS,
    Panel,
    Point,
    colour,
    intervals,
    new_figure,
    percent,
)
from fairpath.report.document import (
    Chart,
    Document,
    Finding,
    Grid,
    Section,
    Standing,
    capitalized,
    figure,
    first_few,
    not_drawn,
    quoted,
)
from fairpath.report.findings import caution, document_of
from fairpath.report.terms import CLASSIFIER_TERMS
from fairpath.tables.labels import counted, some

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_TERMS = {
    "Single threshold": "One cut-off score for everyone, which the rule would replace.",
    "Held-out": "People who had no part in choosing the rule, and so test it fairly.",
    "Balanced accuracy": "The mean of the shares decided rightly, of each true outcome.",
}
# What each objective makes the most of: its words, its title and its field in `Measured`.
_OBJECTIVES = {
    SAME_NUMBER: ("find the most true positives", "True positive rate", "true_positive_rate"),
    ACCURACY: ("be as accurate as it can", "Accuracy", "accuracy"),
    BALANCED_ACCURACY: (
        "have the best balanced accuracy",
        "Balanced accuracy",
        "balanced_accuracy",
    ),
    COSTS: ("make errors cheapest", "Cost for each person", "cost"),
}
_PASSED_OVER, _WRONGLY = "Truly positive, passed over", "Truly negative, wrongly selected"
_AXIS_LETTERS = 36
_VISIBLE_GAP = 0.005
_REVERSED = 0.02  # in the share with the good outcome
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
    goal, source = result.goal, people.source
    everyone = counted(sum(group.people for group in _everyone(result)), "person", "people")
    examined = f"{source.name}: {everyone}, by {' × '.join(source.request.groups)}"
    examined += f". Truly positive means that {people.positive_means}"
    if goal.adverse:
        examined += ". Being selected is the harm"
    context = (*_errors_in_words(result), *_unknown_in_words(result), *_warnings(result))
    return document_of(
        f"Fair thresholds for {people.score}: {goal.criterion}",
        [
            Finding(_who(result), standing=Standing.LEAD, chart=_changes_chart(result)),
            _verdict(result),
            *(Finding(text, standing=Standing.CONTEXT) for text in context),
            *map(caution, (*_cautions(result), *people.doubts)),
        ],
        [
            Section("Who gains and who loses", [_gains(result), _errors(result)], brief=True),
            Section("What the rule achieves", [_before_and_after(result)], brief=True),
            Section("The rule", [_rule(result)], brief=True),
            Section(
                "Other targets", [_HELD_OUT, _curve_chart(result), _curve(result), *source.read]
            ),
        ],
        synthetic=result.synthetic,
        examined=examined,
        terms=CLASSIFIER_TERMS | _TERMS,
    )


def _everyone(result: Mitigation) -> list[GroupChange]:
    return [*result.groups, *filter(None, [result.unknown])]


def _total(result: Mitigation, field: str) -> str:
    return f"{sum(map(attrgetter(field), _everyone(result))):,.0f}"


def _before(goal: Goal) -> str:
    return "the best single threshold" if goal.current is None else "today's threshold"


def _good_outcome(goal: Goal) -> str:
    return "spared" if goal.adverse else "selected"


def _shares(group: GroupChange) -> tuple[str, str]:
    """Selected, before and after."""
    return f"{group.before.selection_rate:.1%}", f"{group.after.selection_rate:.1%}"


def _who(result: Mitigation) -> str:
    """By people, and then by groups' rates: some can lose in a group that gains."""
    goal, selected = result.goal, _total(result, "after.selected")
    if result.left_alone:
        return f"Nobody gains or loses: the rule keeps {_before(goal)}, which selects {selected} people."

    def largest(groups: list[GroupChange]) -> str:
        return first_few(
            f"{quoted(group.name)} from {_shares(group)[0]} to {_shares(group)[1]}"
            for group in sorted(groups, key=lambda group: -abs(group.gain - group.lose))
        )

    moved = [group for group in result.groups if len(set(_shares(group))) > 1]
    moves = {
        "rises": [group for group in moved if group.after.selected > group.before.selected],
        "falls": [group for group in moved if group.after.selected < group.before.selected],
    }
    sentences = [
        f"Compared with {_before(goal)}, {_total(result, 'gain')} people gain and "
        f"{_total(result, 'lose')} lose."
    ]
    if clauses := [f"{verb} for {largest(groups)}" for verb, groups in moves.items() if groups]:
        sentences.append(f"The share selected {'; it '.join(clauses)}.")
    sentences.append(
        f"The rule selects {selected} people, against {_total(result, 'before.selected')}."
    )
    return " ".join(sentences)


def _verdict(result: Mitigation) -> Finding:
    goal, name = result.goal, measure_name(result.goal)
    was, now, held_out = (
        gap_in_words(at.gap, goal) for at in (result.unmended, result.fitted, result.after)
    )
    if result.left_alone:
        text = f"It already meets the target on this table, {target_in_words(goal)}: the {name} is {now}."
        return Finding(text, standing=Standing.MET, what=f"the {name}")

    reach = "meets" if goal.allows(result.fitted.gap) else "comes as near as lots allow to"
    among = " among the larger groups" * bool(result.small_groups)
    text = (
        f"On this table it {reach} its target, {target_in_words(goal)}: the {name}{among} goes from "
        f"{was} to {now}. On held-out people"
    )
    if goal.allows(result.after.gap):
        standing, text = Standing.MET, f"{text} it is {held_out}."
    elif result.after.gap <= result.chance_gap:
        standing = Standing.UNSURE
        text += f" it is {held_out}, which chance can explain."
    else:
        standing = Standing.CLEAR
        text += f" it does not hold, at {held_out}."
    return Finding(text, standing=standing, what=f"the {name}")


def _missed(rates: Measured | GroupRates) -> float | None:
    return None if rates.true_positive_rate is None else 1 - rates.true_positive_rate


def _wrongly(rates: Measured | GroupRates) -> float | None:
    return rates.false_positive_rate


def _errors_in_words(result: Mitigation) -> Iterator[str]:
    if result.left_alone:
        return
    before, after = result.before, result.after
    yield (
        f"Of those held out, {_missed(after):.1%} of the truly positive are passed over, against "
        f"{_missed(before):.1%} before, and {after.false_positive_rate:.1%} of the truly negative "
        f"are wrongly selected, against {before.false_positive_rate:.1%}."
    )
    errors = {"passing over": _missed, "wrongful selection": _wrongly}
    changes = [
        (group.name, kind, rate(group.before) or 0.0, rate(group.after) or 0.0)
        for group in result.groups
        for kind, rate in errors.items()
        if group.name not in result.small_groups
    ]
    name, kind, was, now = max(changes, key=lambda change: change[3] - change[2])
    if now - was > _VISIBLE_GAP:
        yield f"The error that grows most is {kind} of {quoted(name)}, from {was:.1%} to {now:.1%}."


def _unknown_in_words(result: Mitigation) -> Iterator[str]:
    if (unknown := result.unknown) is None or result.left_alone:
        return
    people, (was, now) = counted(unknown.people, "person", "people"), _shares(unknown)
    if unknown.gain or unknown.lose:
        yield f"Of {people} of unknown group, {now} are selected, against {was}."
    else:
        yield f"Nothing changes for {people} of unknown group: {now} are selected."


def _warnings(result: Mitigation) -> Iterator[str]:
    """What could rule the rule out. The cautions say more."""
    goal, gap = result.goal, result.unmended.gap
    if result.left_alone:
        return
    if not goal.allows(gap) and gap <= result.noise_gap:
        yield "Chance alone could give the gap that it closes, so there may be nothing to mend."
    if result.rule.draws_lots:
        yield f"It draws lots for {_total(result, 'by_lot')} people."
    if not goal.blind:
        yield "Thresholds by group can be unlawful."


def _cautions(result: Mitigation) -> Iterator[str]:
    goal, before, after = result.goal, result.before, result.after
    if result.left_alone:
        return
    yield _BLIND if goal.blind else _UNLAWFUL
    if result.rule.draws_lots:
        yield _about_lots(result)
    yield from _reversal(result)
    if result.only_rate_held:
        yield (
            f"For {some(result.only_rate_held)}, levelling up holds only the group's rate: some "
            f"scores have a lower chance of being {_good_outcome(goal)} than today. No rule that "
            "holds every score does better than giving everyone the same decision."
        )
    if after.balanced_accuracy - 1 / 2 < (before.balanced_accuracy - 1 / 2) / 2:
        yield (
            "The rule gives up over half of what the score knows: balanced accuracy falls from "
            f"{before.balanced_accuracy:.1%} to {after.balanced_accuracy:.1%}, where a coin gets 50%."
        )
    net = [round(group.gain - group.lose) for group in result.groups]
    if min(net) < 0 and max(net) <= 0:
        yield "No group gains: the rule only takes away. Levelling up would let no group's chance fall."
    if not goal.allows(after.gap):
        option = "--tolerance" if goal.is_ratio else "--margin"
        yield (
            f"On new people, chance moves the {measure_name(goal)} either way. To stay within a "
            f"limit, fit with a tighter {option} than you must meet. Larger groups also help: more "
            "rows, wider bands or fewer group columns."
        )
    tiny = (group.name for group in result.groups if group.people < LARGE_GROUP)
    if small := result.small_groups or tuple(tiny):
        yield (
            "Groups with few people behind their rates come as near to the target as whole people "
            f"can, and chance shapes their thresholds: {some(small)}."
        )


def _reversal(result: Mitigation) -> Iterator[str]:
    """A wide target has two edges, and the true outcomes can favour the far one."""
    large = [group for group in result.groups if group.name not in result.small_groups]
    least, *_, most = sorted(large, key=attrgetter("before.good_outcome"))
    if least.after.good_outcome > most.after.good_outcome + _REVERSED:
        yield (
            f"The rule reverses the order: {quoted(least.name)} are now {_good_outcome(result.goal)} "
            f"more often than {quoted(most.name)}. That follows this table's true outcomes, and in a "
            "small table may be chance. A tighter target for independence keeps them level."
        )


def _about_lots(result: Mitigation) -> str:
    lots = (
        f"The rule draws lots for {_total(result, 'by_lot')} people, so two with the same score and "
        "group may get different decisions."
    )
    lowest, certain = zip(
        *(at.by_lot for at in result.rule.thresholds.steps if at.draws_lots), strict=True
    )
    low = "the lowest scores" if math.isinf(min(lowest)) else f"scores of {min(lowest):.3g}"
    high = "the highest" if math.isinf(max(certain)) else f"{max(certain):.3g}"
    lots += f" Lots reach from {low} up to {high}."
    if result.rule.id:
        return f"{lots} A person's lot follows from their '{result.rule.id}'."
    return (
        f"{lots} Each needs an id, or `decide` cannot give them the same lot every time. These "
        "figures are averages over lots: for a draw that meets the target on this table, add a "
        "column of ids and mitigate again."
    )


def _from_to(before: float | None, after: float | None) -> str:
    return f"{figure(before, '.1%')} → {figure(after, '.1%')}"


def _gains(result: Mitigation) -> Grid:
    good = _good_outcome(result.goal)
    totals = (_total(result, field) for field in ("people", "before.selected", "after.selected"))
    people, was, now = totals
    return Grid(
        f"From {_before(result.goal)} to the rule",
        ["Group", "People", "Number selected", "Share selected", "Gain", "Lose", "By lot"],
        [
            [
                group.name,
                f"{group.people:,}",
                f"{group.before.selected:,.0f} → {group.after.selected:,.0f}",
                " → ".join(_shares(group)),
                *(f"{people:,.0f}" for people in (group.gain, group.lose, group.by_lot)),
            ]
            for group in _everyone(result)
        ]
        + [
            [
                "In all",
                people,
                f"{was} → {now}",
                "",
                *(_total(result, at) for at in ("gain", "lose", "by_lot")),
            ]
        ],
        note=f"The saved rule, on this table. Those who gain are {good} now and were not before.",
    )


def _errors(result: Mitigation) -> Grid:
    return Grid(
        "Errors in each group",
        ["Group", _PASSED_OVER, _WRONGLY],
        [
            [
                group.name,
                _from_to(_missed(group.before), _missed(group.after)),
                _from_to(group.before.false_positive_rate, group.after.false_positive_rate),
            ]
            for group in _everyone(result)
        ],
        note="The saved rule, on this table.",
    )


def _objective_value(measured: Measured, goal: Goal) -> str:
    value = getattr(measured, _OBJECTIVES[goal.objective][2])
    return format(value, ".4g" if goal.objective == COSTS else ".1%")


def _before_and_after(result: Mitigation) -> Grid:
    goal = result.goal
    pairs = (result.unmended, result.fitted), (result.before, result.after)
    gaps = (" → ".join(gap_in_words(at.gap, goal) for at in pair) for pair in pairs)
    shares: dict[str, Callable[[Measured], float | None]] = {
        "Selected": attrgetter("selection_rate"),
        _PASSED_OVER: _missed,
        _WRONGLY: _wrongly,
        "Precision": attrgetter("precision"),
        "Accuracy": attrgetter("accuracy"),
        "Balanced accuracy": attrgetter("balanced_accuracy"),
    }
    rows = [[capitalized(measure_name(goal)), *gaps, gap_in_words(goal.allowed_gap, goal)]]
    rows += [
        [title, *(_from_to(*map(share, pair)) for pair in pairs), ""]
        for title, share in shares.items()
    ]
    if goal.objective == COSTS:
        costs = (" → ".join(_objective_value(at, goal) for at in pair) for pair in pairs)
        rows.append([_OBJECTIVES[COSTS][1], *costs, ""])
    notes = [
        "Of everyone whose group is known. Were the rule's rates true of all such people, chance "
        f"could still make the held-out figure {gap_in_words(result.chance_gap, goal)}."
    ]
    if result.small_groups:
        notes.append(f"The first row leaves out the small groups: {some(result.small_groups)}.")
    return Grid(
        f"From {_before(goal)} to the rule, in all",
        ["Measure", "On this table", "On held-out people", "Target"],
        rows,
        " ".join(notes),
    )


def _in_words(steps: tuple[Step, ...]) -> str:
    def one(step: Step) -> str:
        who = "any score" if step.at_least is None else f"scores from {step.at_least:.6g}"
        return who if step.chance == 1 else f"{who} with a chance of {step.chance:.1%}"

    return "; below that, ".join(map(one, steps)) or "nobody"


def _rule(result: Mitigation) -> Grid:
    rule, goal = result.rule, result.goal
    rows = [[" × ".join(group.group), _in_words(group.steps)] for group in rule.groups]
    rows.append(["Group unknown" if rule.groups else "Everyone", _in_words(rule.others)])
    aim = _OBJECTIVES[goal.objective][0]
    if goal.keeps_number:
        aim = f"select {'as near as it can to ' * goal.level_up}today's number of people, and {aim}"
    note = f"It aims to {aim}. {capitalized(_before(goal))} selects {_in_words(result.single_threshold)}."
    return Grid(f"Thresholds for {rule.criterion}", ["Group", "Selects"], rows, note, words=2)


def _changes_chart(result: Mitigation) -> Chart:
    everyone = _everyone(result)
    groups = sorted(everyone, key=lambda group: -group.people)[:MOST_ROWS]

    def panel(
        title: str, share: Callable[[GroupRates], float | None], base: Callable[[GroupChange], int]
    ) -> Panel:
        points = [
            Point(group.name, proportion(now, base(group)), mark=share(group.before))
            for group in groups
            if (now := share(group.after)) is not None and base(group)
        ]
        return Panel(title, points)

    panels = (
        panel(
            "Selected",
            attrgetter("selection_rate"),
            attrgetter("people"),
        ),
        panel(_PASSED_OVER, _missed, attrgetter("positives")),
        panel(_WRONGLY, _wrongly, lambda at: at.people - at.positives),
    )
    key = f"A dot is the rule, with its 95% interval. A black mark is {_before(result.goal)}."
    key += not_drawn((group.name for group in everyone), {group.name for group in groups})
    return Chart(
        "What changes for each group", key, partial(intervals, *panels, across=len(panels))
    )


def _curve(result: Mitigation) -> Grid:
    goal = result.goal
    return Grid(
        f"At each {measure_name(goal)}, on held-out people",
        ["Target", "Reached", "Selected", _OBJECTIVES[goal.objective][1]],
        [
            [
                gap_in_words(at.allowed_gap, goal),
                gap_in_words(at.held_out.gap, goal),
                f"{at.held_out.selection_rate:.1%}",
                _objective_value(at.held_out, goal),
            ]
            for at in result.curve
        ],
    )


def _curve_chart(result: Mitigation) -> Chart:
    title, name = _OBJECTIVES[result.goal.objective][1], measure_name(result.goal)
    description = "What each target allows, on people who did not choose the rule."
    return Chart(f"{title} against the {name}", description, partial(_draw_curve, result))


def _draw_curve(result: Mitigation) -> Figure:
    goal = result.goal
    _, title, field = _OBJECTIVES[goal.objective]

    def across(gap: float) -> float:
        """In the unit of the sentences."""
        return 1 - gap if goal.is_ratio else 100 * gap

    def place(measured: Measured) -> tuple[float, float]:
        return across(measured.gap), getattr(measured, field)

    drawing = new_figure(9, 3.8)
    panel = drawing.subplots()
    curve = zip(*(place(point.held_out) for point in result.curve), strict=True)
    panel.plot(*curve, ".-", color=colour(0), label="Best rule at each target")
    panel.plot(*place(result.after), "o", color=colour(1), ms=10, label="This rule")
    panel.plot(*place(result.before), "s", color=INK, label="Single threshold")
    panel.axvline(across(goal.allowed_gap), color=GREY, linestyle=":", label="Target")
    axis = capitalized(measure_name(goal)) + ("" if goal.is_ratio else ", in points")
    panel.set(xlabel=textwrap.fill(axis, _AXIS_LETTERS), ylabel=title)
    if goal.objective != COSTS:
        panel.yaxis.set_major_formatter(percent)
    panel.grid()
    drawing.legend(loc="outside upper center", ncols=2)
    return drawing
