"""Charts of ranked lists."""

from collections.abc import Mapping, Sequence
from functools import partial
from textwrap import fill
from typing import TYPE_CHECKING

import numpy as np

from fairpath.auditing.lists.measures import GroupingMeasures, GroupMeasures, ListMeasures
from fairpath.core.gaps import SHOWN
from fairpath.core.intervals import Estimate
from fairpath.core.levelling import KeptExposure
from fairpath.report.charts import (
    COLOURS,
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
)
from fairpath.report.document import Chart, not_drawn

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_MAJORS_DRAWN = 13  # as in the paper's Figure 3
_LABEL = 22  # letters in a line, which leaves room for the bars of a narrow chart


def in_top(length: int) -> str:
    return "in first place" if length == 1 else f"in their top {length}"


def exposure_chart(tables: Mapping[str, GroupingMeasures], length: int) -> Chart:
    """`tables` has each method's measures by the same groups."""
    rates = {
        method: {entry.major: entry.rates for entry in table.exposure}
        for method, table in _without_popular(tables).items()
    }
    first = next(iter(tables.values()))
    drawn = list(first.exposure[0].rates)[: len(COLOURS)] if first.exposure else []
    return Chart(
        f"Recommendations by {first.name}",
        "The most recommended majors. Where a major's bars are equally long, "
        "each group is shown it equally often."
        + not_drawn((group.name for group in first.groups if group.n), drawn),
        partial(recommendations_by_group, rates, length),
    )


def least_shown(tables: Mapping[str, GroupingMeasures]) -> list[KeptExposure]:
    """An entry for each major, the hidden first. Fit alone is the same for every method."""
    entries = {
        entry.major: entry for table in tables.values() for entry in table.kept_exposure or ()
    }
    drawn = (
        entry for table in _without_popular(tables).values() for entry in table.kept_exposure or ()
    )
    hidden = {entry.major for entry in drawn if entry.hidden}
    return sorted(entries.values(), key=lambda entry: (entry.major not in hidden, -entry.by_fit))


def least_shown_chart(tables: Mapping[str, GroupingMeasures], length: int) -> Chart:
    def draw() -> Figure:
        majors, methods = least_shown(tables)[:_MAJORS_DRAWN], _without_popular(tables)
        points = []
        for method, table in methods.items():
            rates = {entry.major: entry.rate for entry in table.kept_exposure or ()}
            for entry in majors:
                row = f"{entry.major} ({entry.group})"
                rate = _without_interval(rates.get(entry.major, 0))
                points.append(Point(row, rate, series=method, mark=entry.by_fit))
        return intervals(Panel(f"Share of the group with the major {in_top(length)}", points))

    return Chart(
        f"Each major's least-shown group, by {next(iter(tables.values())).name}",
        "A black mark is the exposure that fit alone gives the group. "
        "A method left of it takes exposure away.",
        draw,
    )


def _without_interval(value: float) -> Estimate:
    return Estimate(value, value, value)


def right_answer(measures: ListMeasures | GroupMeasures) -> str:
    """What a list must hold to be a hit."""
    return "their own major" if measures.relevant_items is None else "a relevant item"


def hit_rate_chart(table: GroupingMeasures, length: int, focus: Sequence[str]) -> Chart:
    groups = sorted(table.groups, key=lambda group: (group.name not in focus, -group.n))[:MOST_ROWS]
    everyone = [Point(group.name, group.accuracy[length].hit_rate) for group in groups]
    minority = [
        Point(group.name, group.minority_hit_rate, mark=by_fit.value if by_fit else None)
        for group in groups
        for by_fit in [group.minority_hit_rate_by_fit]
    ]
    key = "Lines are 95% intervals."
    if any(point.mark is not None for point in minority):
        key += " For minorities, a black mark is the rate by fit alone."
    key += not_drawn((at.name for at in table.groups if at.n), {at.name for at in groups})
    panels = [Panel("Of everyone", everyone)]
    if groups[0].relevant_items is None:
        panels.append(Panel("Of those in a minority in their major", minority))
    title = f"People with {right_answer(groups[0])} {in_top(length)}, by {table.name}"
    return Chart(title, key, partial(intervals, *panels))


def _without_popular(tables: Mapping[str, GroupingMeasures]) -> Mapping[str, GroupingMeasures]:
    """Popularity's rates of 0% and 100% would squeeze the others in a chart."""
    return {method: table for method, table in tables.items() if method != "popular"} or tables


def recommendations_by_group(
    rates: Mapping[str, Mapping[str, Mapping[str, float]]], length: int = SHOWN
) -> Figure:
    """The paper's Figure 3, from method → major → group → the share shown it."""
    totals: dict[str, float] = {}
    for by_major in rates.values():
        for major, by_group in by_major.items():
            totals[major] = totals.get(major, 0) + sum(by_group.values())
    majors = sorted(totals, key=lambda major: -totals[major])[:_MAJORS_DRAWN]
    groups = list(
        dict.fromkeys(
            group for by_major in rates.values() for shares in by_major.values() for group in shares
        )
    )[: len(COLOURS)]

    columns = min(len(rates), 2)
    labels = list(map(_wrapped, majors))
    lines = 2 if any("\n" in label for label in labels) else 1
    row_height = max(0.08 + 0.08 * len(groups), 0.17 * lines)
    rows = -(-len(rates) // columns)
    figure = new_figure(9, rows * (0.9 + len(majors) * row_height) + 0.4)
    panels = figure.subplots(rows, columns, sharex=True, sharey=True, squeeze=False).ravel()
    height = 0.8 / len(groups)
    for panel, (method, by_major) in zip(panels, rates.items(), strict=False):
        bars = [
            panel.barh(
                np.arange(len(majors)) - 0.4 + height * (index + 0.5),
                [by_major.get(major, {}).get(group, 0) for major in majors],
                height,
                color=colour(index),
            )
            for index, group in enumerate(groups)
        ]
        panel.set(title=method, ylim=(len(majors) - 0.5, -0.5))
        panel.set_yticks(range(len(majors)), labels)
        panel.xaxis.set_major_formatter(percent)
        panel.tick_params(labelbottom=True)
        panel.grid(axis="x")
    for unused in panels[len(rates) :]:
        unused.set_visible(False)
    figure.legend(
        bars, list(map(clipped, groups)), loc="outside upper center", ncols=min(len(groups), 2)
    )
    figure.supxlabel(f"Share of the group with the major {in_top(length)}", fontsize=9.5)
    return figure


def _wrapped(label: str) -> str:
    return fill(clipped(label), _LABEL)


def hits_and_gaps(methods: Mapping[str, ListMeasures], judged: str) -> Figure:
    hits, gaps = [], []
    for name, measures in methods.items():
        hits.append(Point(name, measures.accuracy[SHOWN].hit_rate, grey=name != judged))
        if gap := measures.gap.get(SHOWN):
            gaps.append(
                Point(name, _without_interval(gap.value), grey=name != judged, mark=gap.chance)
            )
    panels = (
        Panel(f"Own major in top {SHOWN}\n(higher is better)", hits),
        Panel("Gap between groups\n(lower is fairer)", gaps),
    )
    return intervals(*(panel for panel in panels if panel.points))


def accuracy_against_gap(methods: Mapping[str, ListMeasures]) -> Figure:
    figure = new_figure(9, 3.8)
    panels = figure.subplots(1, 2, sharex=True)
    for panel, field, title in zip(
        panels,
        ("ndcg", "ndcg_over_majors"),
        ("Over people", "Over majors"),
        strict=True,
    ):
        for index, (method, measures) in enumerate(methods.items()):
            ndcg, gap = getattr(measures.accuracy[SHOWN], field), measures.gap[SHOWN]
            if isinstance(ndcg, Estimate):
                reach = [[ndcg.value - ndcg.low], [ndcg.high - ndcg.value]]
                panel.errorbar(
                    gap.value,
                    ndcg.value,
                    reach,
                    fmt=marker(index),
                    color=colour(index),
                    label=method,
                )
        chance = max(measures.gap[SHOWN].chance for measures in methods.values())
        panel.axvspan(0, chance, color=GREY, alpha=0.18, linewidth=0, label="chance level")
        panel.set(title=title, xlabel=f"Gap at {SHOWN}", ylabel=f"NDCG@{SHOWN}")
        panel.xaxis.set_major_formatter(percent)
        panel.grid()
    figure.legend(*panels[0].get_legend_handles_labels(), loc="outside upper center", ncols=3)
    return figure
