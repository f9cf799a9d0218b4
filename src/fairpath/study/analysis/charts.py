"""The primary result, and the paper's Figures 2 to 6.

Each arm has a row, so that more arms make a chart taller and never more crowded.
"""

from collections.abc import Iterable, Mapping, Sequence
from textwrap import fill
from typing import TYPE_CHECKING

import numpy as np

from fairpath.auditing.lists.charts import recommendations_by_group
from fairpath.core.intervals import Estimate
from fairpath.report.charts import GREY, INK, clipped, colour, new_figure, percent

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

    from fairpath.study.analysis.description import Acceptance, Description
    from fairpath.study.analysis.questions import Outcome
    from fairpath.study.analysis.statistics import Contrast

Counts = Mapping[str, int]

DEMOGRAPHICS = {"gender": "Gender", "standing": "Class standing", "open": "Open to suggestions"}
BELIEFS = {
    "stereotype": "Stereotypes are harmful (reversed)",
    "disparity_personal": "Would avoid the other gender's careers",
}
USABILITY = {"use_again": "Would use it again", "recommend_to_others": "Would recommend it"}

_WIDTH = 8  # inches, as are the heights
_LINE_HEIGHT, _ROW_PADDING = 0.17, 0.12
_LABEL_LETTERS, _HALF_PANEL_LETTERS = 16, 20  # on a line, at the width of a paper's column
_LONGEST_LABEL = 48
_ARM_TITLE_LETTERS = 11
_AGREEMENT_COLOURS = ("#a6611a", "#dfc27d", "#d9dde2", "#80cdc1", "#01665e")
_ACCEPTANCE = "Acceptance (0 to 1)"


def effects(by_arm: Sequence[Acceptance], contrasts: Sequence[Contrast]) -> Figure:
    arms = [entry.name for entry in by_arm]
    figure = new_figure(_WIDTH, 0.9 + _height(arms))
    means, gaps = figure.subplots(1, 2, sharey=True)
    _acceptance_bars(means, by_arm)
    means.set(ylabel="Arm")
    _differences(gaps, arms, contrasts, "Adjusted difference")
    return figure


def planned_outcome(outcome: Outcome) -> Figure:
    by_arm = {arm: answers for arm, answers in outcome.answers.items() if arm}
    labels = list(next(iter(by_arm.values())).counts)
    has_means = any(answers.mean is not None for answers in by_arm.values())
    legend_height = 0 if has_means else _height(labels) / 2
    figure = new_figure(_WIDTH, 1.1 + _height(by_arm) + legend_height)
    answered, gaps = figure.subplots(1, 2, sharey=True)
    if has_means:
        means = [np.nan if one.mean is None else one.mean for one in by_arm.values()]
        answered.barh(range(len(means)), means, color=colour(0))
        answered.set(xlabel=fill(f"Mean of {clipped(outcome.name)}", _HALF_PANEL_LETTERS))
        _name_rows(answered, by_arm)
    else:
        counts = {arm: answers.counts for arm, answers in by_arm.items()}
        _shares(answered, counts, [colour(index) for index in range(len(labels))])
        figure.legend(answered.containers, map(_label, labels), loc="outside upper center", ncols=2)
    answered.set(ylabel="Arm")
    _differences(gaps, list(by_arm), outcome.contrasts, outcome.estimates or "Estimate")
    return figure


def demographics(counts: Mapping[str, Counts]) -> Figure:
    heights = [_height(answers) for answers in counts.values()]
    figure = new_figure(_WIDTH, 0.5 + 0.4 * len(counts) + sum(heights))
    panels = figure.subplots(len(counts), sharex=True, squeeze=False, height_ratios=heights)[:, 0]
    for panel, (name, answers) in zip(panels, counts.items(), strict=True):
        bars = panel.barh(range(len(answers)), list(answers.values()), color=colour(0))
        panel.bar_label(bars, padding=2)
        _name_rows(panel, answers)
        panel.set(title=DEMOGRAPHICS[name], xmargin=0.15)
    panels[-1].set(xlabel="People")
    panels[-1].locator_params(axis="x", integer=True, nbins=6)
    return figure


def recommendations(exposure: Mapping[str, Mapping[str, Mapping[str, float]]]) -> Figure:
    figure = recommendations_by_group(
        {fill(arm, _ARM_TITLE_LETTERS): shown for arm, shown in exposure.items()}
    )
    # Ticks that do not depend on a panel's width are ones that the layout can make room for.
    figure.axes[0].locator_params(axis="x", nbins=2)
    return figure


def beliefs(counts: Mapping[str, Counts]) -> Figure:
    figure = new_figure(_WIDTH, 2.8)
    panels = figure.subplots(1, len(counts), sharey=True, squeeze=False)[0]
    for panel, (name, answers) in zip(panels, counts.items(), strict=True):
        people = sum(answers.values())
        panel.bar(list(answers), [count / people for count in answers.values()], color=colour(0))
        panel.set(title=fill(BELIEFS[name], _HALF_PANEL_LETTERS), xlabel="5 = most biased")
        panel.yaxis.set_major_formatter(percent)
        panel.grid(axis="y")
    panels[0].set(ylabel="Share of people")
    return figure


def conformity(description: Description) -> Figure:
    rated = {
        who: entries
        for who, levels in description.by_pgc.items()
        if (entries := [entry for entry in levels if entry.people])
    }
    heights = [_height(entry.name for entry in entries) for entries in rated.values()]
    figure = new_figure(_WIDTH, 0.7 + 0.4 * len(rated) + sum(heights))
    panels = figure.subplots(len(rated), sharex=True, squeeze=False, height_ratios=heights)[:, 0]
    for panel, (who, entries) in zip(panels, rated.items(), strict=True):
        _acceptance_bars(panel, entries)
        panel.set(title="Everyone" if who == "everyone" else f"Own-career bias: {who}")
        panel.label_outer()
    figure.supylabel("Conformity", fontsize="medium")
    return figure


def usability(counts: Mapping[str, Mapping[str, Counts]]) -> Figure:
    height = max(_height(by_arm) for by_arm in counts.values())
    figure = new_figure(_WIDTH, 1.6 + height)
    panels = figure.subplots(1, len(counts), sharey=True, squeeze=False)[0]
    for panel, (name, by_arm) in zip(panels, counts.items(), strict=True):
        _shares(panel, by_arm, _AGREEMENT_COLOURS)
        panel.set(title=fill(USABILITY[name], _LABEL_LETTERS))
    panels[0].set(ylabel="Arm")
    figure.legend(
        panels[0].containers,
        list("12345"),
        title="1 = strongly disagree, 5 = strongly agree",
        loc="outside upper center",
        ncols=len(_AGREEMENT_COLOURS),
    )
    return figure


def _label(name: str) -> str:
    return fill(clipped(name, _LONGEST_LABEL), _LABEL_LETTERS)


def _height(names: Iterable[str]) -> float:
    """Of rows that each have room for the longest of these names."""
    lines = [_label(name).count("\n") + 1 for name in names]
    return len(lines) * (_ROW_PADDING + _LINE_HEIGHT * max(lines, default=1))


def _name_rows(panel: Axes, names: Iterable[str]) -> None:
    labels = [_label(name) for name in names]
    panel.set_yticks(range(len(labels)), labels)
    panel.set(ylim=(len(labels) - 0.5, -0.5))


def _acceptance_bars(panel: Axes, entries: Sequence[Acceptance]) -> None:
    for row, entry in enumerate(entries):
        if isinstance(mean := entry.mean, Estimate):
            panel.barh(row, mean.value, color=colour(4))
            panel.plot([mean.low, mean.high], [row, row], color=INK)
    _name_rows(panel, (entry.name for entry in entries))
    panel.set(xlabel=_ACCEPTANCE)
    panel.locator_params(axis="x", nbins=4)
    panel.grid(axis="x")


def _differences(
    panel: Axes, arms: Sequence[str], contrasts: Sequence[Contrast], estimates: str
) -> None:
    by_arm = {contrast.arm: contrast for contrast in contrasts}
    for row, arm in enumerate(arms):
        effect = by_arm.get(arm)
        if effect is None or effect.p is None or effect.estimate is None:
            word = "reference" if arm == contrasts[0].reference else "not estimated"
            across = panel.get_yaxis_transform()
            panel.text(0.5, row, word, transform=across, ha="center", va="center").set(
                backgroundcolor="white", fontsize="small"
            )
            continue
        if effect.low is not None and effect.high is not None:
            panel.plot([effect.low, effect.high], [row, row], color=colour(0))
        panel.plot(effect.estimate, row, "o", color=colour(0))
    panel.axvline(0, color=GREY)
    panel.locator_params(axis="x", nbins=3)
    panel.set(xlabel=fill(estimates[:1].upper() + estimates[1:], _HALF_PANEL_LETTERS))


def _shares(panel: Axes, by_arm: Mapping[str, Counts], colours: Sequence[str]) -> None:
    """A bar for each arm, divided among the answers."""
    counts = np.array([list(answers.values()) for answers in by_arm.values()])
    shares = counts / np.maximum(counts.sum(axis=1, keepdims=True), 1)
    starts = shares.cumsum(axis=1) - shares
    for share, start, shade in zip(shares.T, starts.T, colours, strict=True):
        panel.barh(range(len(by_arm)), share, left=start, color=shade, edgecolor="white")
    _name_rows(panel, by_arm)
    panel.set(xlabel="Share of people", xlim=(0, 1), xticks=(0, 0.5, 1))
    panel.xaxis.set_major_formatter(percent)
