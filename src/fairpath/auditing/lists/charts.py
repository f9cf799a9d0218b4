"""Charts of ranked lists."""

from collections.abc import Mapping, Sequence
from textwrap import fill
from typing import TYPE_CHECKING

import numpy as np

from fairpath.auditing.lists.conclusions import SHARE, in_top
from fairpath.core.gaps import SHOWN
from fairpath.core.intervals import Estimate
from fairpath.report.charts import COLOURS, GREY, INK, clipped, colour, new_figure, percent

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from fairpath.auditing.lists.measures import ListMeasures
    from fairpath.core.levelling import KeptExposure

_MAJORS_DRAWN = 13  # as in the paper's Figure 3
_LABEL = 22  # letters in a line, which leaves room for the bars of a narrow chart
_COMPARED = "#c3cad2"
_MARKERS = "osD^vPX*"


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


def exposure_against_fit(
    majors: Sequence[KeptExposure], rates: Mapping[str, Sequence[float]], length: int
) -> Figure:
    """`rates` has each method's exposure of the `majors`, in their order."""
    majors = majors[:_MAJORS_DRAWN]
    rows, height = np.arange(len(majors)), 0.8
    figure = new_figure(9, 1.1 + len(majors) * (0.3 + 0.02 * len(rates)))
    panel = figure.subplots()
    panel.barh(
        rows, [entry.by_fit for entry in majors], height, color=GREY, alpha=0.3, label="fit alone"
    )
    for index, (method, shares) in enumerate(rates.items()):
        lane = height * ((index + 0.5) / len(rates) - 0.5)
        panel.plot(
            shares[: len(majors)],
            rows + lane,
            _marker(index),
            color=colour(index),
            ms=5,
            label=method,
            clip_on=False,
        )
    panel.set_yticks(
        rows,
        [f"{clipped(entry.major, _LABEL)}\n({clipped(entry.group, _LABEL)})" for entry in majors],
    )
    panel.set(ylim=(len(majors) - 0.5, -0.5))
    figure.supxlabel(f"Share of the group with the major {in_top(length)}", fontsize=9.5)
    panel.xaxis.set_major_formatter(percent)
    panel.grid(axis="x")
    figure.legend(loc="outside upper center", ncols=min(len(rates) + 1, 3))
    return figure


def _wrapped(label: str) -> str:
    return fill(clipped(label), _LABEL)


def hits_and_gaps(methods: Mapping[str, ListMeasures], judged: str) -> Figure:
    figure = new_figure(9, 0.6 + 0.38 * len(methods))
    has_gap = bool(methods[judged].gap)
    panels = figure.subplots(1, 2 if has_gap else 1, sharey=True, squeeze=False).ravel()
    beside = {"xytext": (4, 0), "textcoords": "offset points", "va": "center"}
    for row, (name, measures) in enumerate(methods.items()):
        shade = colour(0) if name == judged else _COMPARED
        if isinstance(hits := measures.accuracy[SHOWN].hit_rate, Estimate):
            panels[0].barh(row, hits.value, 0.6, color=shade)
            panels[0].hlines(row, hits.low, hits.high, color=INK)
            panels[0].annotate(f"{hits.value:{SHARE}}", (hits.high, row), **beside)
        if gap := measures.gap.get(SHOWN):
            panels[1].barh(row, gap.value, 0.6, color=shade)
            panels[1].vlines(gap.chance, row - 0.4, row + 0.4, color=INK)
            panels[1].annotate(f"{gap.value:{SHARE}}", (max(gap.value, gap.chance), row), **beside)
    panels[0].set_yticks(range(len(methods)), list(methods))
    panels[0].invert_yaxis()
    labels = (
        f"Own major in top {SHOWN}\n(higher is better)",
        "Gap between groups\n(lower is fairer)",
    )
    for panel, label in zip(panels, labels, strict=False):
        furthest = panel.get_xlim()[1]
        panel.set(xlabel=label, xlim=(0, furthest * 1.4))  # room for the figures
        panel.set_xticks([tick for tick in panel.get_xticks()[:-1:2] if tick <= 1])
        panel.xaxis.set_major_formatter(percent)
    return figure


def _marker(index: int) -> str:
    return _MARKERS[index % len(_MARKERS)]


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
                    fmt=_marker(index),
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
