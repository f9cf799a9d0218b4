"""Charts of an audit."""

import math
import textwrap
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

import numpy as np

from fairpath.auditing.decisions.figures import AuditTable, GroupFigures
from fairpath.auditing.decisions.strata import Conditional
from fairpath.auditing.decisions.thresholds import Sweep
from fairpath.core.intervals import Estimate, Measure
from fairpath.report.charts import COLOURS, GREY, clipped, colour, new_figure, percent

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

MOST_DRAWN = 40
_PANELS_ACROSS = 2
_LINE_LETTERS = 20


def two_lines(label: str) -> str:
    """A long group name, narrow enough to leave a phone room for the chart."""
    return textwrap.fill(clipped(label, 2 * _LINE_LETTERS), _LINE_LETTERS)


def side_by_side(count: int, rows: int) -> tuple[Figure, list[Axes]]:
    """Panels that share `rows` labelled rows, in pairs so that they fit a phone."""
    across = min(count, _PANELS_ACROSS)
    down = math.ceil(count / across)
    figure = new_figure(9, down * (0.8 + 0.33 * rows))
    first = figure.add_subplot(down, across, 1)
    panels = [first]
    for at in range(1, count):
        panels.append(figure.add_subplot(down, across, at + 1, sharey=first))
        panels[-1].tick_params(labelleft=at % across == 0)
    return figure, panels


def rates_by_group(table: AuditTable, rates: Mapping[str, str]) -> Figure:
    groups = _largest([group for group in table.groups if group.n], MOST_DRAWN)
    figure, panels = side_by_side(len(rates), len(groups))
    for panel, (rate, title) in zip(panels, rates.items(), strict=True):
        for row, group in enumerate(groups):
            _point(
                panel,
                getattr(group, rate),
                row,
                GREY if group.unknown else COLOURS[0],
                hollow=group.small,
            )
        _finish(panel, title, [two_lines(group.name) for group in groups])
    return figure


def rates_by_stratum(overall: AuditTable, conditional: Conditional) -> Figure:
    groups = _largest([group for group in overall.groups if group.n], len(COLOURS))
    rows = [
        ("Everyone", overall),
        *((" × ".join(s.stratum), s.table) for s in conditional.strata[:MOST_DRAWN]),
    ]
    figure = new_figure(9, 1.5 + len(rows) * (0.14 + 0.11 * len(groups)))
    panel = figure.subplots()
    for index, group in enumerate(groups):
        shift, at = 0.7 * ((index + 0.5) / len(groups) - 0.5), overall.groups.index(group)
        for row, (_, table) in enumerate(rows):
            _point(
                panel,
                table.groups[at].selection_rate,
                row + shift,
                colour(index),
                hollow=table.groups[at].small,
            )
    panel.axhline(0.5, color=GREY, linewidth=0.8)
    _finish(panel, "Selection rate", [clipped(name) for name, _ in rows])
    marks = [panel.plot([], [], "o", color=colour(index))[0] for index in range(len(groups))]
    figure.legend(
        marks, [two_lines(group.name) for group in groups], loc="outside upper center", ncols=2
    )
    return figure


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
                marker="os^"[index],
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


def _largest(groups: Sequence[GroupFigures], most: int) -> list[GroupFigures]:
    kept = {group.group for group in sorted(groups, key=lambda group: -group.n)[:most]}
    return [group for group in groups if group.group in kept]


def _point(panel: Axes, measure: Measure, row: float, tint: str, *, hollow: bool) -> None:
    if isinstance(measure, Estimate):
        panel.plot([measure.low, measure.high], [row, row], color=tint, linewidth=1.5)
        panel.plot(
            measure.value,
            row,
            "o",
            color=tint,
            markerfacecolor="white" if hollow else tint,
            clip_on=False,
        )


def _finish(panel: Axes, title: str, rows: Sequence[str]) -> None:
    panel.set(xlabel=title, ylim=(len(rows) - 0.5, -0.5), xlim=(0, 1), xticks=[0, 0.5, 1])
    panel.set_yticks(range(len(rows)), rows)
    panel.xaxis.set_major_formatter(percent)
    panel.grid()
