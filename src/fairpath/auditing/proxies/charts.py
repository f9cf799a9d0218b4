"""Charts of proxies and of what leaving them out changes."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

from fairpath.auditing.decisions.charts import two_lines
from fairpath.auditing.proxies.auc import CHANCE
from fairpath.auditing.proxies.leaks import PROXY_AUC, PROXY_IMPORTANCE, Clue
from fairpath.core.intervals import Estimate, Measure
from fairpath.report.charts import GREY, INK, colour, new_figure, percent

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

COLUMNS_DRAWN = 15
_AUC_PADDING = 0.05
_PROXY_COLOUR = colour(5)


def ranked_columns(clues: Sequence[Clue]) -> Figure:
    clues = clues[:COLUMNS_DRAWN]
    figure = new_figure(9, 1.1 + 0.33 * len(clues))
    alone, importance = figure.subplots(1, 2, sharey=True)
    names = [clue.column for clue in clues]
    colours = [_PROXY_COLOUR if clue.proxy else GREY for clue in clues]
    _bars(alone, names, [clue.alone for clue in clues], colours, start=CHANCE)
    _bars(importance, names, [clue.importance for clue in clues], colours)
    lows = [clue.alone.low for clue in clues if isinstance(clue.alone, Estimate)]
    left = min([CHANCE, *lows]) - _AUC_PADDING
    alone.set(title="On its own", xlabel="AUC\n(0.5 is chance)", xlim=(left, 1))
    importance.set(title="With others", xlabel="AUC lost\nwhen shuffled")
    alone.axvline(PROXY_AUC, color=INK, linestyle=":", linewidth=1)
    importance.axvline(PROXY_IMPORTANCE, color=INK, linestyle=":", linewidth=1)
    return figure


def gap_and_accuracy(gaps: Mapping[str, Measure], accuracies: Mapping[str, Measure]) -> Figure:
    figure = new_figure(9, 0.8 + 0.4 * len(gaps))
    panels = figure.subplots(1, 2, sharey=True)
    for index, (title, measures) in enumerate(
        {"Gap in selection": gaps, "Accuracy": accuracies}.items()
    ):
        _bars(
            panels[index], list(measures), list(measures.values()), [colour(index)] * len(measures)
        )
        panels[index].set_xlabel(title)
        panels[index].xaxis.set_major_formatter(percent)
    panels[1].set_xlim(0, 1)
    return figure


def make_ups(crowds: Mapping[str, Mapping[str, Measure]]) -> Figure:
    figure = new_figure(9, 1.3 + 0.4 * len(crowds))
    panel = figure.subplots()
    groups = list(next(iter(crowds.values())))
    starts, bars = [0.0] * len(crowds), []
    for index, group in enumerate(groups):
        shares = [crowd[group].value or 0 for crowd in crowds.values()]
        hatch = "//" if colour(index) in map(colour, range(index)) else None
        bars.append(
            panel.barh(
                list(crowds),
                shares,
                0.7,
                starts,
                color=colour(index),
                edgecolor="white",
                hatch=hatch,
            )
        )
        starts = [start + share for start, share in zip(starts, shares, strict=True)]
    panel.set(xlabel="Share of people", xlim=(0, 1), ylim=(len(crowds) - 0.5, -0.5))
    panel.xaxis.set_major_formatter(percent)
    figure.legend(
        [row[0] for row in bars],
        list(map(two_lines, groups)),
        loc="outside upper center",
        ncols=2,
    )
    return figure


def _bars(
    panel: Axes,
    names: Sequence[str],
    measures: Sequence[Measure],
    colours: Sequence[str],
    start: float = 0,
) -> None:
    for row, measure in enumerate(measures):
        if isinstance(measure, Estimate):
            panel.barh(row, measure.value - start, 0.7, start, color=colours[row])
            panel.hlines(row, measure.low, measure.high, color=INK, linewidth=1)
    panel.set_yticks(range(len(names)), map(two_lines, names))
    panel.set_ylim(len(names) - 0.5, -0.5)
    panel.grid(axis="x")
