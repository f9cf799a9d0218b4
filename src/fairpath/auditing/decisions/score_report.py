"""What a report says of scores: calibration and errors as findings, and the figures behind them."""

from collections.abc import Iterator

from fairpath.auditing.decisions import charts
from fairpath.auditing.decisions.groups import AuditTable, GroupFigures
from fairpath.auditing.decisions.request import Request
from fairpath.auditing.decisions.result import Audit
from fairpath.auditing.decisions.scores import GroupScores, RangeGap, Scores, ScoreTable
from fairpath.auditing.decisions.wording import (
    ASKED_FOR,
    DIRECT,
    MOST_CHARTS,
    UNPROVEN,
    outlier_first,
)
from fairpath.core.criteria import RATES
from fairpath.core.intervals import Estimate, Undefined, difference
from fairpath.core.scores import CHANCE
from fairpath.report.document import (
    Finding,
    Grid,
    Part,
    Section,
    Standing,
    amount,
    figure,
    interval,
    points,
    quoted,
    signed_points,
)

_MEANS = {
    "mean_score": "Mean prediction",
    "mean_outcome": "Mean outcome",
    "mean_error": "Mean error",
    "mean_absolute_error": "Mean absolute error",
}
_DISPUTED = ("base_rate", "precision", "false_positive_rate", "false_negative_rate")


def score_findings(scores: Scores, request: Request) -> Iterator[Finding]:
    for table in scores.tables:
        for group in table.groups:
            if isinstance(group.mean_error_gap, Estimate):
                yield _error_gap(scores, table, group, group.mean_error_gap)
            for at in group.calibration_gaps:
                found = _calibration_gap(scores, table, group, at, request)
                is_main = at is group.calibration_gaps[0] and len(table.by) == 1
                if is_main or found.standing == Standing.CLEAR:
                    yield found


def _calibration_gap(
    scores: Scores, table: ScoreTable, group: GroupScores, within: RangeGap, request: Request
) -> Finding:
    assert table.reference is not None and isinstance(group.calibration_gap, Estimate)
    is_whole, gap, margin = within is group.calibration_gaps[0], within.gap.unsigned, request.margin
    values = {table.reference: 0.0} | {
        other.name: at.gap.value
        for other in table.groups
        for at in other.calibration_gaps
        if (at.lowest, at.highest) == (within.lowest, within.highest)
    }
    sides = outlier_first(values | {group.name: within.gap.value}, group.name, table.reference)
    where = "" if is_whole else f" of {_score_range(within.lowest, within.highest)}"
    both = " and ".join(map(quoted, sides))
    is_higher = (within.gap.value > 0) == (sides[0] == group.name)
    topics = [("calibration", column) for column in table.by]

    plain = group.calibration_gap.unsigned if is_whole else gap
    if -margin <= plain.low and plain.high <= margin:
        standing, verdict, gap = Standing.MET, "met", plain
        text = (
            f"On average, a given {scores.column} means much the same for {both}: at equal scores, "
            f"the shares who are truly positive are {points(gap)} apart."
        )
    elif gap.low <= 0:
        standing, verdict = Standing.UNSURE, "too little data"
        text = (
            f"There is too little data to tell whether a given {scores.column} means the same for "
            f"{both}: at equal scores, the shares who are truly positive are {points(gap)} apart."
        )
    else:
        standing, verdict = Standing.CLEAR, "not met" if gap.low > margin else "differs"
        text = (
            f"A given {scores.column} does not mean the same for {both}: at equal scores{where}, "
            f"{quoted(sides[0])} are truly positive {'more' if is_higher else 'less'} often, by "
            f"{points(gap)}, so the score {'understates' if is_higher else 'overstates'} them."
        )
        topics = [(label, str(is_higher)) for label in table.group(sides[0]).group]
    return Finding(
        text,
        verdict,
        standing=standing,
        what=f"calibration by {table.name}" + (f" at scores{where}" if where else ""),
        who=sides[0],
        against=sides[1],
        figure=points(gap),
        people=within.n,
        harm=DIRECT if verdict == "not met" else UNPROVEN,
        size=gap.value if is_whole and len(table.by) == 1 else gap.low,
        topics=frozenset(topics),
        chart=charts.calibration(scores, table, request.min_group, sides),
    )


def _error_gap(scores: Scores, table: ScoreTable, group: GroupScores, gap: Estimate) -> Finding:
    assert table.reference is not None
    values = {
        at.name: at.mean_error.value for at in table.groups if at.mean_error.value is not None
    }
    larger_first = sorted((group.name, table.reference), key=lambda name: -abs(values[name]))
    sides = outlier_first(values, *larger_first)
    means = " and ".join(f"{amount(table.group(at).mean_error)} for {quoted(at)}" for at in sides)
    opening = f"There is no clear gap in errors by {table.name}"
    if gap.excludes_zero:
        direction = "higher" if values[sides[0]] > values[sides[1]] else "lower"
        opening = f"Against their outcomes, {scores.column} runs {direction} for {quoted(sides[0])}"
    return Finding(
        f"{opening}: the mean error is {means}.",
        "differs" if gap.excludes_zero else "too little data",
        standing=Standing.CLEAR if gap.excludes_zero else Standing.UNSURE,
        what=f"the mean error by {table.name}",
        who=sides[0],
        against=sides[1],
        figure=amount(gap.unsigned),
        people=sum(table.group(name).n for name in sides),
        harm=ASKED_FOR,
        size=abs(gap.value) if len(table.by) == 1 else gap.unsigned.low,
        topics=frozenset(("errors", column) for column in table.by),
        chart=charts.mean_errors(scores, table, sides),
    )


def _score_range(lowest: float, highest: float) -> str:
    return " to ".join(dict.fromkeys(f"{end:.4g}" for end in (lowest, highest)))


def score_sections(audit: Audit, scores: Scores) -> Iterator[Section]:
    if scores.numeric_outcome:
        meaning = (
            f"An error is {scores.column} minus {scores.numeric_outcome}: "
            "above 0, the group is over-predicted."
        )
        grids = [_means(table, _MEANS) for table in scores.tables]
        yield Section("Predictions and errors", [meaning, *grids], brief=True)
        return
    if not audit.request.truth:
        grids = [_means(table, {"mean_score": "Mean score"}) for table in scores.tables]
        yield Section("Scores", ["AUC and calibration need a truth column.", *grids], brief=True)
        return
    yield Section("Scores", list(_scores(scores, audit.request.min_group)), brief=True)
    tables = {table.by: table for table in audit.tables if table.decision is None}
    for table in scores.tables:
        if (
            len(table.by) == 1
            and table.by in tables
            and (parts := _dispute(tables[table.by], table))
        ):
            yield Section(f"Calibration against error rates, by {table.name}", parts, brief=True)
    yield Section(
        "Calibration in figures", [grid for table in scores.tables for grid in _bands(table)]
    )


def _means(table: ScoreTable, means: dict[str, str]) -> Grid:
    return Grid(
        f"Means by {table.name}",
        ["Group", "People", *means.values()],
        [
            [group.name, f"{group.n:,}", *(amount(getattr(group, name)) for name in means)]
            for group in table.groups
        ],
    )


def _scores(scores: Scores, min_group: int) -> Iterator[Part]:
    yield (
        f"AUC is the chance that a truly positive person has a higher {scores.column} than a truly "
        "negative one of the same group: 0.5 is a coin toss. A score is calibrated alike when "
        "people with the same score are truly positive equally often in every group."
    )
    for index, table in enumerate(scores.tables):
        yield _score_summary(table)
        if index < MOST_CHARTS and any(group.calibration for group in table.groups):
            yield charts.calibration(scores, table, min_group)


def _score_summary(table: ScoreTable) -> Grid:
    notes = [
        f"The calibration gap is the share truly positive minus that of {table.reference} at the "
        "same score, on average. Each interval here stands alone, so it is narrower than a "
        "finding's, which allows for every comparison."
    ]
    for group in table.groups:
        if group.n and isinstance(group.auc, Undefined):
            notes.append(f"{group.name}: {group.auc.reason}.")
        elif isinstance(group.auc, Estimate) and group.auc.high < CHANCE:
            notes.append(f"{group.name}: higher scores go with the negative outcome.")
    return Grid(
        f"Scores by {table.name}",
        ["Group", "People", "Mean score", "AUC (95%)", "Calibration gap (95%)"],
        [
            [
                group.name,
                f"{group.n:,}",
                figure(group.mean_score.value, ",.4g"),
                interval(group.auc),
                "reference"
                if group.name == table.reference
                else signed_points(group.calibration_gap),
            ]
            for group in table.groups
        ],
        " ".join(notes),
    )


def _bands(table: ScoreTable) -> Iterator[Grid]:
    yield Grid(
        f"Outcomes in each band of scores, by {table.name}",
        ["Group", "Scores", "People", "Truly positive (95%)"],
        [
            [
                group.name,
                _score_range(at.lowest, at.highest),
                f"{at.n:,}",
                interval(at.outcome_rate, ".1%"),
            ]
            for group in table.groups
            for at in group.calibration
        ],
        words=2,
        folded=True,
    )
    yield Grid(
        f"Calibration gaps in ranges of scores, by {table.name}",
        ["Group", "Scores", f"Gap from {table.reference}"],
        [
            [group.name, _score_range(at.lowest, at.highest), signed_points(at.gap)]
            for group in table.groups
            for at in group.calibration_gaps
        ],
        "These intervals allow for every comparison here.",
        words=2,
        folded=True,
    )


def _dispute(table: AuditTable, scores: ScoreTable) -> list[Part]:
    """Why a score cannot mean the same for two groups and also make the same errors for them.

    It is about the reference and the largest other group, if their base rates clearly differ.
    """
    rivals = [group for group in scores.groups if isinstance(group.calibration_gap, Estimate)]
    if not rivals or scores.reference is None:
        return []
    rival = max(rivals, key=lambda group: group.n)
    group, reference = table.group(rival.name), table.group(scores.reference)
    rows = [
        ["Calibration gap", "–", "–", f"{100 * (rival.calibration_gap.value or 0):+.1f} points"]
    ]
    for rate in _DISPUTED:
        own, theirs = group.rate(rate), reference.rate(rate)
        if not (isinstance(own, Estimate) and isinstance(theirs, Estimate)):
            return []
        gap = difference(own, theirs)
        if rate == "base_rate" and not gap.excludes_zero:
            return []
        apart = f"{100 * gap.value:+.1f} points"  # the findings have its interval
        rows.append([RATES[rate].title, interval(own, ".1%"), interval(theirs, ".1%"), apart])
    header = ["Rate", group.name, reference.name, "Difference"]
    return [_impossibility(group, reference), Grid(f"Both halves, by {table.name}", header, rows)]


def _impossibility(group: GroupFigures, reference: GroupFigures) -> str:
    """Chouldechova (2017), equation 2.6: FPR = p / (1 − p) × (1 − PPV) / PPV × TPR."""
    base, other_base = group.base_rate.value or 0.0, reference.base_rate.value or 0.0
    false_positives = reference.false_positive_rate.value or 0.0
    reason = (
        "A decision cannot mean the same for both groups (equal precision) and also have equal "
        "error rates, because the base rates differ: "
        f"{base:.1%} of “{group.name}” are truly positive, and {other_base:.1%} of "
        f"“{reference.name}”. Only a perfect prediction escapes this."
    )
    forced = false_positives * (base / (1 - base)) / (other_base / (1 - other_base))
    if 0 < forced <= 1 and reference.true_positive_rate.value:
        reason += (
            f" With the precision and false negative rate of “{reference.name}”, "
            f"“{group.name}” would have a false positive rate of {forced:.1%}, "
            f"against {false_positives:.1%} for “{reference.name}”."
        )
    return (
        f"{reason} Which to make equal is a choice of values, "
        "and the recorded outcomes may themselves be biased."
    )
