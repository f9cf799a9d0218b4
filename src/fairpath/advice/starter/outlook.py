"""Where a major leads today: its graduates' earnings and debt, its degrees and its occupations."""

import json
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import Any, Literal

from fairpath.tables.table import fold
from fairpath.translatable import gettext_noop

Level = Literal["certificate", "associate", "bachelor"]  # of an award, shortest first
LEVEL_NAMES: dict[Level, str] = {
    "certificate": gettext_noop("Certificate"),
    "associate": gettext_noop("Associate's degree"),
    "bachelor": gettext_noop("Bachelor's degree"),
}
StudyLevel = Literal["bachelor", "short"]  # four years, or two years or less
AWARDS: dict[StudyLevel, tuple[Level, ...]] = {
    "bachelor": ("bachelor",),
    "short": ("certificate", "associate"),
}


@dataclass(frozen=True)
class Source:
    name: str
    year: str


GRADUATES_SOURCE = Source("College Scorecard", "2026")  # the year of publication
DEGREES_SOURCE = Source("IPEDS, National Center for Education Statistics", "2024")
PAY_SOURCE = Source("Bureau of Labor Statistics", "2025")
GROWTH_SOURCE = Source("Bureau of Labor Statistics", "2024–34")  # also openings and education


@dataclass(frozen=True)
class Graduates:
    """Our own aggregate: the median of colleges' medians, each weighted by its degrees.

    Amounts are US dollars, for students who had federal aid.
    """

    level: Level
    earnings: int  # a year, four years after graduating
    first_year_earnings: int | None
    debt: int | None  # federal loans, among those who borrowed
    colleges: int  # how many colleges' medians `earnings` rests on
    field: str  # the federal field of study that weighs most in the figures
    broader: bool  # whether most graduates behind the figures took other majors of that field


@dataclass(frozen=True)
class Degrees:
    """Awarded in one year in the United States."""

    certificate: int
    associate: int
    bachelor: int
    share_women: float | None  # None if awards are few, or the profession takes a doctorate

    @property
    def total(self) -> int:
        return self.certificate + self.associate + self.bachelor

    @property
    def by_level(self) -> dict[Level, int]:
        """Only the levels that have awards."""
        return {level: count for level in LEVEL_NAMES if (count := getattr(self, level))}


@dataclass(frozen=True)
class Occupation:
    title: str
    code: str
    pay: int | None  # median US dollars a year
    growth: float | None  # in jobs over ten years: 0.05 is 5% more
    openings: int | None  # a year
    education: str | None  # what people usually need to start; not published for a specialty
    needs_graduate_degree: bool
    note: str | None  # a missing figure, a wider group's figures, or experience that it takes


@dataclass(frozen=True)
class Outlook:
    """A major at one study level. `cip_codes` and `colleges_by_state` are for every level."""

    level: StudyLevel  # that the graduates, the notes and the occupations are for
    levels: tuple[StudyLevel, ...]  # at which the major is offered
    graduates: Graduates | None
    graduates_note: str | None  # why there are no figures, or whom they describe
    graduate_school: str | None  # a sentence, where the usual work takes a degree beyond this level
    degrees: Degrees
    occupations: tuple[Occupation, ...]
    cip_codes: tuple[str, ...]  # whole codes and their beginnings; the longest match decides
    colleges_by_state: dict[str, int]  # how many award it, by postal code


def outlook_of(major: str, level: str = "any") -> Outlook | None:
    """The major at that level, with `degrees` counting that level's awards alone.

    "any", or a level at which it is not offered, gives its usual level and counts every award.
    """
    by_level = _by_major_and_level().get(fold(major))
    return by_level.get(level, by_level["any"]) if by_level else None


@cache
def outlooks() -> dict[str, Outlook]:
    """Every major's outlook at its usual level, by its folded name."""
    return {major: by_level["any"] for major, by_level in _by_major_and_level().items()}


def outlooks_at_each_level() -> list[Outlook]:
    """Of every major."""
    return [one for by_level in _by_major_and_level().values() for one in by_level.values()]


@cache
def _by_major_and_level() -> dict[str, dict[str, Outlook]]:
    stored = json.loads(Path(__file__).with_name("outlook.json").read_bytes())
    return {fold(major): _by_level(entry) for major, entry in stored.items()}


def _by_level(entry: dict[str, Any]) -> dict[str, Outlook]:
    offered = {level: _outlook(entry, level) for level in entry["levels"]}
    usual = replace(offered[entry["usual_level"]], degrees=Degrees(**entry["degrees"]))
    return offered | {"any": usual}


def _outlook(entry: dict[str, Any], level: StudyLevel) -> Outlook:
    own = entry["levels"][level]
    return Outlook(
        level=level,
        levels=tuple(entry["levels"]),
        graduates=Graduates(**own["graduates"]) if own["graduates"] else None,
        graduates_note=own["graduates_note"],
        graduate_school=own["graduate_school"],
        degrees=Degrees(**own["degrees"]),
        occupations=tuple(Occupation(**occupation) for occupation in own["occupations"]),
        cip_codes=tuple(entry["cip_codes"]),
        colleges_by_state=entry["colleges_by_state"],
    )
