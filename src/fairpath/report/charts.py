"""The look that all charts share, the chart of intervals, and their way out as SVG or PDF.

Matplotlib is slow to import and a terminal report never draws, so it comes in only when a figure is
made.
"""

import math
import textwrap
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import KW_ONLY, dataclass
from io import StringIO
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from fairpath.core.intervals import Estimate, Measure
from fairpath.errors import InputError

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

# Okabe and Ito's colours, which stay apart for colour-blind readers.
COLOURS = ("#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#6b5b95", "#999933")
INK, GREY = "#1f2933", "#7b8794"
_MARKERS = "osD^vPX*"
MOST_ROWS = 20  # of a chart of intervals, so that it prints on one page
_NARROW_INCHES = 4.5
_LABEL_LETTERS, _LABEL_LINES = 26, 4
_LINE_INCHES, _SERIES_INCHES, _ROW_PADDING = 0.16, 0.11, 0.13
_TICK_STEPS = 6  # at most, across the figure
_EDGE = 0.1  # of an axis; a figure this near an end is written inwards
# A letter that one lacks is taken from the next.
_FAMILIES = (
    *("DejaVu Sans", "Noto Sans CJK JP", "Noto Sans CJK SC", "IPAGothic", "Hiragino Sans"),
    *("Microsoft YaHei", "Yu Gothic", "Malgun Gothic", "Arial Unicode MS"),
)
_STYLE: dict[Any, Any] = {
    "text.parse_math": False,  # a $ in a user's label is a $
    "svg.fonttype": "none",
    "pdf.fonttype": 42,  # TrueType: publishers refuse Type 3
    "font.size": 9.5,
    "font.sans-serif": ["DejaVu Sans", "Verdana", "Arial"],
    "text.color": INK,
    "axes.labelcolor": INK,
    "axes.edgecolor": GREY,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.titlesize": 10.5,
    "axes.titleweight": "bold",
    "axes.axisbelow": True,
    "grid.color": "#e4e7eb",
    "legend.frameon": False,
    "figure.constrained_layout.use": True,
}


def new_figure(width: float, height: float) -> Figure:
    from matplotlib.figure import Figure

    return Figure(figsize=(width, height))


def percent(share: float, _position: float = 0) -> str:
    return f"{round(share * 100, 6):g}%"


def colour(index: int) -> str:
    return COLOURS[index % len(COLOURS)]


def marker(index: int) -> str:
    return _MARKERS[index % len(_MARKERS)]


def clipped(label: str, most: int = 34) -> str:
    return label if len(label) <= most else label[: most - 1] + "…"


def wrapped(label: str) -> str:
    """A long name on a few lines, narrow enough to leave a phone room for the chart."""
    lines = (
        textwrap.fill(line, _LABEL_LETTERS, max_lines=_LABEL_LINES, placeholder="…")
        for line in label.splitlines()
    )
    return "\n".join(lines)


@dataclass(frozen=True)
class Point:
    row: str
    measure: Measure
    _: KW_ONLY
    series: str = ""  # where a row has several points
    hollow: bool = False
    grey: bool = False
    mark: float | None = None  # a level to compare it with


@dataclass(frozen=True)
class Panel:
    title: str
    points: Sequence[Point]
    _: KW_ONLY
    style: str = ".1%"  # how a value is written
    line: float | None = None  # a level to compare every point with; without one, the axis has 0


def intervals(*panels: Panel, across: int = 2) -> Figure:
    """Estimates with their intervals, a row for each name. Panels share the rows."""
    points = [point for panel in panels for point in panel.points]
    series = list(dict.fromkeys(point.series for point in points))
    labels = {point.row: wrapped(point.row) for point in points}
    text_heights = np.array([label.count("\n") + 1 for label in labels.values()]) * _LINE_INCHES
    heights = np.maximum(text_heights, max(len(series), 2) * _SERIES_INCHES) + _ROW_PADDING
    middles = dict(zip(labels, heights.cumsum() - heights / 2, strict=True))

    across = min(len(panels), across)
    down = math.ceil(len(panels) / across)
    legend = [wrapped(name) for name in series if name]
    legend_lines = sum(name.count("\n") + 1 for name in legend[::2])
    figure = new_figure(9, down * (0.8 + heights.sum()) + 1.5 * _LINE_INCHES * legend_lines)
    grid = figure.subplots(down, across, sharey=True, squeeze=False).ravel()
    for axes, panel in zip(grid, panels, strict=False):
        for point in panel.points:
            lane = series.index(point.series)
            height = middles[point.row] + (lane - (len(series) - 1) / 2) * _SERIES_INCHES
            _draw_point(axes, point, height, lane)
        _finish_panel(axes, panel, _TICK_STEPS // across)
        for point in () if legend else panel.points:
            _write_value(axes, point.measure.value, middles[point.row], panel.style)
    for unused in grid[len(panels) :]:
        unused.set_visible(False)
    grid[0].set_yticks(list(middles.values()), list(labels.values()))
    grid[0].set_ylim(heights.sum(), -_ROW_PADDING / 2)
    if legend:
        keys = [grid[0].plot([], [], marker(at), color=colour(at))[0] for at in range(len(legend))]
        figure.legend(keys, legend, loc="outside upper center", ncols=2)
    return figure


def _draw_point(axes: Axes, point: Point, height: float, lane: int) -> None:
    if not isinstance(found := point.measure, Estimate):
        return
    tint = GREY if point.grey else colour(lane)
    face = "white" if point.hollow else tint
    axes.plot([found.low, found.high], [height, height], color=tint)
    axes.plot(found.value, height, marker(lane), color=tint, mfc=face, clip_on=False)
    if point.mark is not None:
        axes.plot(point.mark, height, "|", color=INK, markersize=13)


def _write_value(axes: Axes, value: float | None, height: float, style: str) -> None:
    """Above its mark, so on the same side of any line, and on white so that none strikes it."""
    if value is None:
        return
    left, right = axes.get_xlim()
    place = (value - left) / (right - left)
    axes.annotate(
        format(value, style),
        (value, height),
        (0, 6),
        textcoords="offset points",
        ha="left" if place < _EDGE else "right" if place > 1 - _EDGE else "center",
        bbox={"facecolor": "white", "edgecolor": "none", "pad": 0.5},
    )


def _finish_panel(axes: Axes, panel: Panel, steps: int) -> None:
    if panel.line is not None:
        axes.axvline(panel.line, color=GREY, linewidth=1)
    left, right = axes.get_xlim()
    left = 0 if panel.line is None else left
    axes.set(xlabel=wrapped(panel.title), xlim=(left, right))
    axes.locator_params(axis="x", nbins=steps)
    axes.set_xticks([tick for tick in axes.get_xticks() if left <= tick <= right])
    axes.set_xlim(left, right)
    if panel.style.endswith("%"):
        axes.xaxis.set_major_formatter(percent)
    axes.grid()


def narrow(figure: Figure) -> Figure:
    """For a phone, or a column of a paper: the same type on a smaller figure."""
    width, height = figure.get_size_inches()
    figure.set_size_inches(min(width, _NARROW_INCHES), height)
    return figure


@contextmanager
def styled(salt: str, *, embed_fonts: bool = False) -> Iterator[None]:
    """`salt` makes a chart's SVG ids repeatable, and unlike its neighbours' on a page."""
    from matplotlib import font_manager, rc_context

    style: dict[Any, Any] = _STYLE | {"svg.hashsalt": salt}
    if embed_fonts:
        installed = set(font_manager.get_font_names())
        style["font.family"] = [family for family in _FAMILIES if family in installed]
    with rc_context(style), warnings.catch_warnings():
        # Unless fonts are embedded, the reader's browser supplies the letters.
        warnings.filterwarnings("error" if embed_fonts else "ignore", "Glyph .* missing")
        try:
            yield
        except UserWarning as missing:
            raise InputError(
                f"No installed font has every letter of the chart '{salt}': {missing} Install Noto "
                "Sans for that script and delete Matplotlib's font cache, or save figures as svg."
            ) from None


class Pictures(NamedTuple):
    """`<svg>` elements to put inside a page."""

    wide: str
    narrow: str


def as_svgs(draw: Callable[[], Figure], salt: str) -> Pictures:
    with styled(salt):
        figure = draw()
        wide = _as_svg(figure)
    with styled(f"{salt}, narrow"):
        return Pictures(wide, _as_svg(narrow(figure)))


def _as_svg(figure: Figure) -> str:
    text, no_metadata = StringIO(), dict.fromkeys(("Date", "Creator", "Format", "Type"))
    figure.savefig(text, format="svg", metadata=no_metadata)
    return text.getvalue()[text.getvalue().index("<svg") :]
