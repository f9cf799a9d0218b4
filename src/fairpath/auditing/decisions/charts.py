"""Charts of an audit. Each puts first the groups of which a finding speaks."""

import math
import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from datetime import datetime
from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from fairpath.auditing.decisions.groups import AuditTable, GroupFigures
from fairpath.auditing.decisions.models import PAIRED_RATES, Comparison
from fairpath.auditing.decisions.scores import GroupScores, Scores, ScoreTable
from fairpath.auditing.decisions.strata import Conditional, Stratum
from fairpath.auditing.decisions.thresholds import Sweep
from fairpath.core.criteria import RATES, SELECTION
from fairpath.core.intervals import Estimate, Measure
from fairpath.report.charts import (
    GREY,
    MOST_ROWS,
    Panel,
    Point,
    clipped,
    colour,
    intervals,
    marker,
    new_figure,
    percent,
    wrapped,
)
from fairpath.report.document import Chart, capitalized, not_drawn, quoted, style_beside

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

_MOST_SERIES = 4
_MOST_TICKS = 8
_SHIFT = 0.006  # of the axis, so that groups' intervals do not hide each other
_LEAST_PERIODS = 3
_YEAR_AND_PART = re.compile(r"(\d{4})[-/ ]?[QHWM]?(\d{1,2})", re.IGNORECASE)
_PART_AND_YEAR = re.compile(r"[QHWM]?(\d{1,2})[-/ ](\d{4})", re.IGNORECASE)
_MONTH_FORMATS = ("%b %Y", "%B %Y", "%b", "%B")
_KEY = "Lines are 95% intervals: the range that chance allows."
_HOLLOW = "Hollow marks are small groups."


def rates(title: str, table: AuditTable, names: Sequence[str], focus: Sequence[str] = ()) -> Chart:
    present = [group for group in table.groups if group.n]
    groups = _chosen(present, focus, MOST_ROWS)

    def draw() -> Figure:
        return intervals(
            *(
                Panel(_axis(rate), [_point(group, group.rate(rate), focus) for group in groups])
                for rate in names
            )
        )

    return Chart(title, _key(groups, present, focus), draw)


def impact_ratios(table: AuditTable, least: float, focus: Sequence[str]) -> Chart:
    rated = [group for group in table.compared if group.impact_ratio.value is not None]
    groups = _chosen(rated, focus, MOST_ROWS)

    def draw() -> Figure:
        points = [_point(group, group.impact_ratio, focus) for group in groups]
        style = style_beside(least, *(group.impact_ratio.value or 0 for group in groups))
        return intervals(Panel("Impact ratio", points, style=style, line=least))

    key = f"The upright line is at {least:.3g}. {_key(groups, table.compared, focus)}"
    return Chart(
        f"Impact ratios by {table.name}, against {quoted(table.reference or '')}", key, draw
    )


def within_strata(
    table: AuditTable,
    conditional: Conditional,
    rate: str = SELECTION,
    focus: Sequence[str] = (),
    stratum: str | None = None,
) -> Chart:
    given = " × ".join(conditional.given)
    groups = _chosen(table.compared, focus, len(focus) or _MOST_SERIES)

    def draw() -> Figure:
        shown = sorted(conditional.strata, key=lambda entry: entry.name != stratum)[:MOST_ROWS]
        shown = [entry for entry in conditional.strata if entry in shown]
        points = [_in_series("Everyone", group, rate) for group in groups]
        points += [
            Point(f"At the same mix of {given}", entry.adjusted_rate, series=entry.group)
            for entry in conditional.adjusted
            if rate == SELECTION and entry.group in [group.name for group in groups]
        ]
        points += [
            _in_series(f"{given} {entry.name}", entry.table.group(group.name), rate)
            for entry in shown
            for group in groups
        ]
        return intervals(Panel(_axis(rate), points))

    title = f"{RATES[rate].title}, by {table.name}: overall, and within each {given}"
    return Chart(title, f"{_KEY} {_HOLLOW}{_not_drawn(groups, table.compared)}", draw)


def mean_errors(scores: Scores, table: ScoreTable, focus: Sequence[str] = ()) -> Chart:
    groups = _chosen([group for group in table.groups if group.n], focus, MOST_ROWS)

    def draw() -> Figure:
        points = [Point(group.name, group.mean_error) for group in groups]
        title = f"{scores.column} minus {scores.numeric_outcome}"
        return intervals(Panel(title, points, style=",.4g", line=0))

    key = f"Right of the upright line, a group is over-predicted. {_KEY}"
    key += _not_drawn(groups, table.groups)
    return Chart(f"Mean error by {table.name}", key, draw)


def changes(title: str, comparison: Comparison) -> Chart:
    def draw() -> Figure:
        groups = list(dict.fromkeys(change.group for change in comparison.changes))[:MOST_ROWS]
        panels = []
        for rate in PAIRED_RATES:
            own = [at for at in comparison.changes if at.rate == rate and at.group in groups]
            if points := [Point(at.group or "Everyone", at.difference) for at in own]:
                panels.append(Panel(f"{RATES[rate].title}: change", points, style="+.1%", line=0))
        return intervals(*panels)

    return Chart(title, f"Right of the line, the rate is higher under {comparison.other}.", draw)


def calibration(
    scores: Scores, table: ScoreTable, min_group: int, focus: Sequence[str] = ()
) -> Chart:
    measured = [group for group in table.groups if group.calibration]
    groups = _chosen(measured, focus, len(focus) or _MOST_SERIES)

    def draw() -> Figure:
        figure = new_figure(9, 3.8)
        axes = figure.subplots()
        span = np.ptp([band.mean_score for group in groups for band in group.calibration])
        for index, group in enumerate(groups):
            shift = _SHIFT * span * (index - (len(groups) - 1) / 2)
            curve = [
                (band.mean_score + shift, band.outcome_rate, band.n < min_group)
                for band in group.calibration
            ]
            _draw_curve(axes, curve, index)
        if scores.probabilities:
            axes.plot([0, 1], [0, 1], "--", color=GREY, zorder=0)
        axes.set(xlabel=clipped(scores.column), ylabel="Share truly positive", ylim=(0, 1))
        return _with_legend(figure, [group.name for group in groups])

    key = [
        "Where curves lie together, a score means the same.",
        *(["On the dashed line it equals the outcome rate."] if scores.probabilities else []),
        f"Upright lines are 95% intervals. Hollow marks hold under {min_group:,} people.",
    ]
    whom = f"of {' and '.join(map(quoted, focus))}" if focus else f"by {table.name}"
    return Chart(f"Calibration {whom}", " ".join(key) + _not_drawn(groups, table.groups), draw)


def over_time(
    table: AuditTable, periods: Sequence[Stratum], names: Sequence[str], given: str
) -> Chart:
    def draw() -> Figure:
        groups = [group.name for group in _chosen(table.compared, (), _MOST_SERIES)]
        figure = new_figure(9, 0.8 + 2.1 * len(names))
        panels = figure.subplots(len(names), sharex=True, squeeze=False)[:, 0]
        for axes, rate in zip(panels, names, strict=True):
            for index, name in enumerate(groups):
                shift = _SHIFT * len(periods) * (index - (len(groups) - 1) / 2)
                steps = enumerate(period.table.group(name) for period in periods)
                curve = [(step + shift, group.rate(rate), group.small) for step, group in steps]
                _draw_curve(axes, curve, index)
            axes.set(ylabel=RATES[rate].title, ylim=(0, None))
        ticks = range(0, len(periods), math.ceil(len(periods) / _MOST_TICKS))
        labels = [clipped(periods[at].name, 12) for at in ticks]
        panels[-1].set_xticks(ticks, labels, rotation=30, ha="right")
        panels[-1].set_xlabel(clipped(given))
        return _with_legend(figure, groups)

    key = f"Up to {_MOST_SERIES} of the largest groups. {_KEY} {_HOLLOW} Steps are evenly spaced."
    return Chart(f"Rates over {given}, by {table.name}", key, draw)


def across_thresholds(sweep: Sweep) -> Figure:
    figure = new_figure(9, 3.2)
    panel = figure.subplots()
    lines = {
        "selection_gap": "Gap in selection",
        "separation_gap": "Gap in error rates",
        "accuracy": "Accuracy",
    }
    for index, (field, label) in enumerate(lines.items()):
        values = np.array([getattr(point, field) for point in sweep.points], dtype=float)
        if not np.isnan(values).all():
            panel.plot(
                [point.threshold for point in sweep.points],
                values,
                marker=marker(index),
                markersize=4,
                color=colour(index),
                label=label,
            )
    panel.axvline(sweep.audited, color=GREY, linestyle="--", label="The audited threshold")
    panel.set(xlabel="Lowest score selected", ylabel="Gap or accuracy", ylim=(0, None))
    panel.yaxis.set_major_formatter(percent)
    panel.grid()
    figure.legend(loc="outside upper center", ncols=2)
    return figure


def in_order(strata: Sequence[Stratum]) -> list[Stratum]:
    """Numbers, dates, months or quarters from first to last; nothing if they have no order."""
    known = [entry for entry in strata if not entry.stratum[0].startswith("unknown")]
    if len(known) < _LEAST_PERIODS or len(known[0].stratum) > 1:
        return []
    readers: list[Callable[[str], float | datetime | list[int]]] = [
        float,
        datetime.fromisoformat,
        _year_then_part,
        *(partial(_month, form=form) for form in _MONTH_FORMATS),
    ]
    for read in readers:
        with suppress(ValueError, TypeError):  # TypeError: only some times have a zone
            places = {entry.stratum: read(entry.stratum[0]) for entry in known}
            return sorted(known, key=lambda entry: places[entry.stratum])
    return []


def _year_then_part(label: str) -> list[int]:
    if found := _YEAR_AND_PART.fullmatch(label):
        return [int(found[1]), int(found[2])]
    if found := _PART_AND_YEAR.fullmatch(label):
        return [int(found[2]), int(found[1])]
    raise ValueError(label)


def _month(label: str, form: str) -> datetime:
    return datetime.strptime(label, form)


def _chosen[Group: (GroupFigures, GroupScores)](
    groups: Sequence[Group], focus: Sequence[str], most: int
) -> list[Group]:
    """Those in `focus` and then the largest, in their own order."""
    kept = sorted(groups, key=lambda group: (group.name not in focus, -group.n))[:most]
    names = {group.name for group in kept}
    return [group for group in groups if group.name in names]


def _axis(rate: str) -> str:
    return f"{capitalized(RATES[rate].event)}, of {RATES[rate].base.name}"


def _point(group: GroupFigures, measure: Measure, focus: Sequence[str]) -> Point:
    is_aside = group.unknown or bool(focus and group.name not in focus)
    return Point(group.name, measure, hollow=group.small, grey=is_aside)


def _in_series(row: str, group: GroupFigures, rate: str) -> Point:
    return Point(row, group.rate(rate), series=group.name, hollow=group.small)


def _key(
    drawn: Sequence[GroupFigures], present: Sequence[GroupFigures], focus: Sequence[str]
) -> str:
    notes = [_KEY]
    if 0 < len(focus) < len(drawn):
        notes.append("The answer first compares the groups in blue.")
    if any(group.small for group in drawn):
        notes.append(_HOLLOW)
    return " ".join(notes) + _not_drawn(drawn, present)


def _not_drawn[Group: (GroupFigures, GroupScores)](
    drawn: Sequence[Group], present: Sequence[Group]
) -> str:
    return not_drawn((at.name for at in present if at.n), {at.name for at in drawn})


def _draw_curve(axes: Axes, curve: Sequence[tuple[float, Measure, bool]], index: int) -> None:
    """Each of `curve` is a place, the rate there, and whether it rests on few people."""
    tint = colour(index)
    values = np.array([rate.value for _, rate, _ in curve], dtype=float)
    axes.plot([place for place, _, _ in curve], values, color=tint)
    for place, rate, few in curve:
        if isinstance(rate, Estimate):
            axes.plot([place, place], [rate.low, rate.high], color=tint, alpha=0.45)
            face = "white" if few else tint
            axes.plot(place, rate.value, marker(index), color=tint, mfc=face, ms=5)
    axes.yaxis.set_major_formatter(percent)
    axes.grid(visible=True)


def _with_legend(figure: Figure, names: Sequence[str]) -> Figure:
    axes = figure.axes[0]
    keys = [axes.plot([], [], marker(at) + "-", color=colour(at))[0] for at in range(len(names))]
    figure.legend(keys, list(map(wrapped, names)), loc="outside upper center", ncols=2)
    return figure
