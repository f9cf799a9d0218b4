"""Charts of a mitigation."""

from typing import TYPE_CHECKING

from fairpath.auditing.mitigation.result import Mitigation
from fairpath.report.charts import GREY, INK, colour, new_figure, percent

if TYPE_CHECKING:
    from matplotlib.figure import Figure


def accuracy_against_gap(result: Mitigation, gap_name: str) -> Figure:
    figure = new_figure(9, 3.8)
    panel = figure.subplots()
    gaps = [point.held_out.gap for point in result.curve]
    accuracies = [point.held_out.accuracy for point in result.curve]
    panel.plot(gaps, accuracies, ".-", color=colour(0), label="Best rule at each margin")
    after, before = result.after, result.before
    panel.plot(after.gap, after.accuracy, "o", color=colour(1), markersize=10, label="This rule")
    panel.plot(before.gap, before.accuracy, "s", color=INK, label="Single threshold")
    panel.axvline(result.goal.allowed_gap, color=GREY, linestyle=":", label="Gap allowed")
    panel.set(xlabel=gap_name, ylabel="Accuracy")
    panel.set_xlim(left=0)
    panel.xaxis.set_major_formatter(percent)
    panel.yaxis.set_major_formatter(percent)
    panel.grid()
    figure.legend(loc="outside upper center", ncols=2)
    return figure
