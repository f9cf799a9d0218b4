"""The look that all charts share, and their way out as SVG or PDF.

Matplotlib is slow to import and a terminal report never draws, so it comes in only when a figure is
made.
"""

import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from io import StringIO
from typing import TYPE_CHECKING, Any, NamedTuple

from fairpath.errors import InputError

if TYPE_CHECKING:
    from matplotlib.figure import Figure

# Okabe and Ito's colours, which stay apart for colour-blind readers.
COLOURS = ("#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#6b5b95", "#999933")
INK, GREY = "#1f2933", "#7b8794"
_NARROW_INCHES = 4.5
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


def clipped(label: str, most: int = 34) -> str:
    return label if len(label) <= most else label[: most - 1] + "…"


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
