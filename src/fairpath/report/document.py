"""What a report says, apart from how a terminal, a page or a notebook shows it."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import KW_ONLY, astuple, dataclass, field
from datetime import date
from enum import IntEnum, auto
from importlib.metadata import version
from typing import TYPE_CHECKING

from fairpath.core.intervals import Estimate, Measure

if TYPE_CHECKING:
    from matplotlib.figure import Figure

SYNTHETIC = "Synthetic data: these figures describe a simulation, not real people."
CAUTIONS = "Before you rely on it"
_SMALLEST_P = 0.001
_MOST_NAMED = 3
_NOISE = 1e-9  # of floating-point arithmetic


@dataclass(frozen=True)
class Grid:
    title: str
    header: Sequence[str]
    rows: Sequence[Sequence[str]]
    note: str = ""
    words: int = 1  # leading columns of words; the rest are figures
    folded: bool = False  # a page shows it on request


@dataclass(frozen=True)
class Chart:
    title: str
    description: str  # stands in for the picture, and under it
    draw: Callable[[], Figure]


class Standing(IntEnum):
    """What a finding amounts to, in the order that a reader should meet them."""

    LEAD = auto()  # advice, or a doubt about the input, that has to be read first
    CLEAR = auto()  # a disparity or fault that chance does not explain
    FLAGGED = auto()  # one that a rule flags, though chance could explain it
    UNSURE = auto()  # neither shown nor ruled out
    MET = auto()  # ruled out
    CONTEXT = auto()  # figures that the answer needs, whatever else was found
    CAUTION = auto()  # what undermines the answer
    DETAIL = auto()


@dataclass(frozen=True)
class Finding:
    """What one test found. `report.findings` ranks these, and words a report's answer from them."""

    text: str
    verdict: str = ""
    _: KW_ONLY
    standing: Standing = Standing.DETAIL
    more: str = ""  # further sentences, which the answer has only for its first finding
    what: str = ""  # the thing that was tested
    who: str = ""  # the group that stands out
    against: str = ""  # the one that it is compared with
    figure: str = ""  # the size, with its unit and interval
    people: int = 0  # in the groups that are compared
    harm: int = 0  # within a standing, the greater harm comes first
    size: float = 0.0  # and then the greater size
    topics: frozenset[object] = frozenset()  # the answer speaks of each only once
    chart: Chart | None = None  # that shows it

    @property
    def in_full(self) -> str:
        return f"{self.text} {self.more}".strip()


Part = str | Finding | Grid | Chart


@dataclass(frozen=True)
class Section:
    title: str
    parts: Sequence[Part]
    brief: bool = False  # also shown in a terminal


@dataclass(frozen=True)
class Document:
    """Every report has one shape: what was examined, the answer, its chart, cautions, detail."""

    title: str
    summary: str  # the answer, in two or three plain sentences
    sections: Sequence[Section]  # the detail
    synthetic: bool = False
    examined: str = ""  # the input and its size; the date and version are added
    lead: Chart | None = None  # the one chart that shows the answer
    cautions: Sequence[str] = ()  # whatever undermines the answer
    terms: Mapping[str, str] = field(default_factory=dict)  # explained where each first appears
    findings: Sequence[Finding] = ()  # ranked, where the answer and cautions come from them

    @property
    def stamp(self) -> str:
        made = f"{date.today().isoformat()} · fairpath {version('fairpath')}"
        return f"{self.examined} · {made}" if self.examined else made

    def parts(self) -> list[Part]:
        detail = [part for section in self.sections for part in section.parts]
        return [self.lead, *detail] if self.lead else detail


def figure(value: float | None, style: str = ".3f") -> str:
    return "–" if value is None else format(value, style)


def interval(measure: Measure, style: str = ".3f") -> str:
    if not isinstance(measure, Estimate):
        return "undefined"
    return f"{measure.value:{style}} ({measure.low:{style}} to {measure.high:{style}})"


def style_beside(threshold: float, *values: float, places: int = 3) -> str:
    """Enough decimal places that no value is rounded onto or across the threshold."""

    def side(value: float) -> int:
        return (value > threshold + _NOISE) - (value < threshold - _NOISE)

    while any(side(round(value, places)) != side(value) for value in map(float, values)):
        places += 1
    return f"z.{places}f"


def ratio_value(measure: Measure, least: float) -> str:
    if not isinstance(measure, Estimate):
        return figure(None)
    return figure(measure.value, style_beside(least, measure.value))


def ratio_interval(measure: Measure, least: float) -> str:
    ends = astuple(measure) if isinstance(measure, Estimate) else ()
    return interval(measure, style_beside(least, *ends))


def amount(measure: Measure) -> str:
    """To about three digits, whatever the unit."""
    size = max(abs(measure.low), abs(measure.high)) if isinstance(measure, Estimate) else 0
    return interval(measure, ",.0f" if size >= 100 else ".2f" if size >= 1 else ".3g")


def points(difference: Estimate, style: str = "z.1f") -> str:
    """A difference between shares, in percentage points."""
    value, low, high = (
        format(100 * share, style) for share in (difference.value, difference.low, difference.high)
    )
    return f"{value} points ({low} to {high})"


def signed_points(change: Measure | None) -> str:
    return points(change, "+.1f") if isinstance(change, Estimate) else figure(None)


def capitalized(text: str) -> str:
    """Unlike `str.capitalize`, this leaves the other letters as they are."""
    return text[:1].upper() + text[1:]


def quoted(label: str) -> str:
    return f"“{label}”"


def first_few(names: Iterable[str]) -> str:
    """A list short enough for a sentence of the answer."""
    shown = list(names)
    if len(shown) > _MOST_NAMED:
        shown[_MOST_NAMED:] = ["others"]
    *others, last = shown
    return f"{', '.join(others)} and {last}" if others else last


def not_drawn(present: Iterable[str], drawn: Collection[str]) -> str:
    """A sentence to end a chart's description, if the chart leaves any group out."""
    others = [quoted(name) for name in present if name not in drawn]
    return f" Not drawn: {first_few(others)}." if others else ""


def p_value(p: float) -> str:
    return f"p < {_SMALLEST_P}" if p < _SMALLEST_P else f"p = {p:.3f}"
