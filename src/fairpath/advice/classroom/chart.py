"""The majors that a class was shown most."""

from collections import Counter
from typing import TYPE_CHECKING

from fairpath.report.charts import clipped, colour, new_figure
from fairpath.report.document import Chart

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_MOST_BARS, _FEWEST_BARS = 8, 3
_WIDTH, _AXIS_HEIGHT, _BAR_HEIGHT = 7.0, 0.7, 0.26  # inches
_LONGEST_LABEL = 28


def shown_chart(seen: Counter[str], students: int) -> Chart | None:
    """None while too few majors recur for a chart to help."""
    bars = {major: count for major, count in seen.most_common(_MOST_BARS) if count > 1}
    if len(bars) < _FEWEST_BARS:
        return None

    def draw() -> Figure:
        figure = new_figure(_WIDTH, _AXIS_HEIGHT + _BAR_HEIGHT * len(bars))
        axes = figure.subplots()
        labels = [clipped(major, _LONGEST_LABEL) for major in bars]
        drawn = axes.barh(range(len(bars)), list(bars.values()), tick_label=labels, color=colour(0))
        axes.bar_label(drawn, padding=3)
        axes.invert_yaxis()
        axes.locator_params(axis="x", integer=True)
        axes.set_xlabel(f"Students, of {students:,}")
        return figure

    description = f"How many students have each major in their top 3, for {len(bars)} majors."
    return Chart("The majors shown most", description, draw)
