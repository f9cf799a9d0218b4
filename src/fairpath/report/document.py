"""What a report says, apart from how a terminal, a page or a notebook shows it."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date
from importlib.metadata import version
from typing import TYPE_CHECKING

from fairpath.core.intervals import Estimate, Measure

if TYPE_CHECKING:
    from matplotlib.figure import Figure

SYNTHETIC = "Synthetic data: these figures describe a simulation, not real people."
CAUTIONS = "Before you rely on it"
_SMALLEST_P = 0.001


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


@dataclass(frozen=True)
class Finding:
    text: str
    verdict: str = ""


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


def p_value(p: float) -> str:
    return f"p < {_SMALLEST_P}" if p < _SMALLEST_P else f"p = {p:.3f}"
