"""Charts of scores, of several models and of rates over time."""

import math
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

import numpy as np

from fairpath.auditing.decisions.charts import side_by_side, two_lines
from fairpath.auditing.decisions.figures import AuditTable
from fairpath.auditing.decisions.strata import Stratum
from fairpath.auditing.scores.result import Comparison, GroupScores
from fairpath.core.intervals import Estimate, Measure
from fairpath.report.charts import COLOURS, GREY, clipped, colour, new_figure, percent

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure
    from matplotlib.lines import Line2D

MOST_LINES = 4
MOST_ROWS = 40
_MOST_TICKS = 8
_MARKERS = "os^D"
_SHIFT = 0.006  # of the axis, so that groups' intervals do not hide each other


def calibration(
    groups: Sequence[GroupScores], column: str, *, probabilities: bool, min_group: int
) -> Figure:
    figure = new_figure(9, 3.8)
    panel = figure.subplots()
    span = np.ptp([band.mean_score for group in groups for band in group.calibration])
    for index, group in enumerate(groups):
        shift = _SHIFT * span * (index - (len(groups) - 1) / 2)
        _line(
            panel,
            [band.mean_score + shift for band in group.calibration],
            [band.outcome_rate for band in group.calibration],
            [band.n < min_group for band in group.calibration],
            index,
        )
    names = [two_lines(group.name) for group in groups]
    marks = _marks(panel, len(groups))
    if probabilities:
        marks += panel.plot([0, 1], [0, 1], "--", color=GREY, zorder=0)
        names.append("Score equals outcome rate")
    panel.set(xlabel=clipped(column), ylabel="Share truly positive", ylim=(0, 1))
    figure.legend(marks, names, loc="outside upper center", ncols=2)
    return figure


def over_time(
    overall: AuditTable, strata: Sequence[Stratum], rates: Mapping[str, str], period: str
) -> Figure:
    known = [at for at, group in enumerate(overall.groups) if group.n and not group.unknown]
    drawn = sorted(known, key=lambda at: -overall.groups[at].n)[:MOST_LINES]
    figure = new_figure(9, 0.8 + 2.1 * len(rates))
    panels = figure.subplots(len(rates), sharex=True, squeeze=False)[:, 0]
    for panel, (rate, title) in zip(panels, rates.items(), strict=True):
        for index, at in enumerate(drawn):
            shift = _SHIFT * len(strata) * (index - (len(drawn) - 1) / 2)
            groups = [stratum.table.groups[at] for stratum in strata]
            _line(
                panel,
                [step + shift for step in range(len(strata))],
                [getattr(group, rate) for group in groups],
                [group.small for group in groups],
                index,
            )
        panel.set(ylabel=title, ylim=(0, None))
    ticks = range(0, len(strata), math.ceil(len(strata) / _MOST_TICKS))
    panels[-1].set_xticks(
        ticks, [clipped(strata[at].stratum[0], 12) for at in ticks], rotation=30, ha="right"
    )
    panels[-1].set_xlabel(clipped(period))
    names = [two_lines(overall.groups[at].name) for at in drawn]
    figure.legend(_marks(panels[0], len(drawn)), names, loc="outside upper center", ncols=2)
    return figure


def differences(comparison: Comparison, rates: Mapping[str, str]) -> Figure:
    groups = list(dict.fromkeys(change.group for change in comparison.changes))[:MOST_ROWS]
    figure, panels = side_by_side(len(rates), len(groups))
    for panel, (rate, title) in zip(panels, rates.items(), strict=True):
        for change in comparison.changes:
            if change.rate == rate and change.group in groups:
                row, moved = groups.index(change.group), change.difference
                panel.plot([moved.low, moved.high], [row, row], color=COLOURS[0])
                panel.plot(moved.value, row, "o", color=COLOURS[0])
        panel.axvline(0, color=GREY)
        panel.set(xlabel=f"{title},\nchange in points", ylim=(len(groups) - 0.5, -0.5))
        panel.xaxis.set_major_formatter(lambda share, _: f"{round(share * 100, 6):g}")
        panel.grid()
    panels[0].set_yticks(range(len(groups)), [two_lines(name or "Everyone") for name in groups])
    return figure


def mean_errors(groups: Sequence[GroupScores], error_name: str) -> Figure:
    figure, (panel,) = side_by_side(1, len(groups))
    for row, group in enumerate(groups):
        if isinstance(error := group.mean_error, Estimate):
            panel.plot([error.low, error.high], [row, row], color=COLOURS[0])
            panel.plot(error.value, row, "o", color=COLOURS[0])
    panel.axvline(0, color=GREY)
    panel.set(xlabel=clipped(error_name), ylim=(len(groups) - 0.5, -0.5))
    panel.set_yticks(range(len(groups)), [two_lines(group.name) for group in groups])
    panel.grid()
    return figure


def _line(
    panel: Axes, places: Sequence[float], rates: Sequence[Measure], few: Sequence[bool], index: int
) -> None:
    tint = colour(index)
    panel.plot(places, np.array([rate.value for rate in rates], dtype=float), color=tint)
    for place, rate, hollow in zip(places, rates, few, strict=True):
        if isinstance(rate, Estimate):
            panel.plot([place, place], [rate.low, rate.high], color=tint, alpha=0.45)
            face = "white" if hollow else tint
            panel.plot(place, rate.value, _MARKERS[index], color=tint, mfc=face, ms=5)
    panel.yaxis.set_major_formatter(percent)
    panel.grid(visible=True)


def _marks(panel: Axes, lines: int) -> list[Line2D]:
    return [panel.plot([], [], _MARKERS[at] + "-", color=colour(at))[0] for at in range(lines)]
