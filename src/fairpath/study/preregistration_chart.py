"""A plan's power against its size."""

from collections.abc import Callable
from typing import TYPE_CHECKING

import numpy as np

from fairpath.report.charts import GREY, colour, new_figure, percent
from fairpath.study.plan import AnalysisPlan

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_POINTS = 20
_BEYOND = 1.25  # how far the curve runs past the larger of the target and the need


def power_curve(
    power_of: Callable[[int], float | None], plan: AnalysisPlan, fewest: int, needed: int
) -> Figure:
    target = plan.target_size
    steps = np.linspace(fewest, _BEYOND * max(target, needed), _POINTS)
    sizes = sorted({target, *map(int, steps)})
    powers = np.array([power_of(people) for people in sizes], dtype=float)
    figure = new_figure(8, 2.6)
    panel = figure.subplots()
    panel.plot(sizes, powers, color=colour(0))
    at_target = powers[sizes.index(target)]
    panel.plot(target, at_target, "o", color=colour(5), label=f"Target: {target:,} people")
    panel.axhline(plan.power, color=GREY, linestyle="--", label=f"Wanted: {plan.power:.0%}")
    panel.set(xlabel="People analysed, over all arms", ylabel="Power", ylim=(0, 1.05))
    panel.yaxis.set_major_formatter(percent)
    panel.locator_params(axis="x", nbins=5, integer=True)
    figure.legend(loc="outside upper center", ncols=2)
    return figure
