"""US colleges and the certificates, associate's and bachelor's degrees that they award.

colleges.zip holds a file for each state, so a page reads only the state that it shows.
"""

import json
import re
from collections import Counter
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import urlsplit
from zipfile import ZipFile

from fairpath.advice.starter.outlook import LEVEL_NAMES, Level, Source
from fairpath.advice.starter.states import STATES
from fairpath.advice.starter.suggestions import subject_words
from fairpath.tables.table import fold


class Supporting(NamedTuple):
    description: str
    job: str


COLLEGES_SOURCE = Source("College Scorecard", "2026")  # the year of publication
_FIELD = len("51.06")  # of a code
# Codes that train a profession's assistants and have no major of their own. They draw on its
# interests, and lead to other jobs.
SUPPORTING = {
    "13.15": Supporting(
        "Learn to help a teacher run a classroom, and to work with children one by one.",
        "Teaching assistants",
    ),
    "25.03": Supporting(
        "Learn to catalog books and records, and to help people find what they need.",
        "Library technicians",
    ),
    "51.0603": Supporting(
        "Learn to make crowns, bridges and dentures by hand and with digital tools.",
        "Dental laboratory technicians",
    ),
    "51.0802": Supporting(
        "Learn to collect and prepare samples, and to run routine tests in a medical lab.",
        "Medical laboratory assistants",
    ),
    "51.0816": Supporting(
        "Learn to help a speech therapist work with people who have trouble speaking.",
        "Speech-language pathology assistants",
    ),
}
_SMALL_WORDS = {"the", "of", "at", "and", "in", "for", "main", "campus"}
_TITLE_ENDING = re.compile(r"/(Technician|Aide).*|, Other$")


@dataclass(frozen=True, slots=True)
class Programme:
    cip: str  # such as "11.0701"
    title: str
    major: str | None  # the starter's major that it counts as
    level: Level
    degrees: int  # awarded in 2024
    # Medians in US dollars, published for the college's whole field (the code's first four digits).
    earnings: int | None  # a year, four years after graduating
    first_year_earnings: int | None
    debt: int | None
    broader: bool  # whether most of that field's graduates here took other majors
    pooled: bool  # whether the medians are for several of the college's campuses together


@dataclass(frozen=True)
class College:
    id: int  # the federal (IPEDS) unit id
    name: str
    city: str
    state: str  # postal code, a key of STATES
    link: str | None  # a well-formed http(s) address
    control: str | None  # "Public", "Private, nonprofit" or "Private, for-profit"
    net_price: int | None  # average US dollars a year after grants; below 0 if they exceed the cost
    completion_rate: float | None
    programmes: tuple[Programme, ...]  # most degrees first

    @property
    def nicknames(self) -> list[str]:
        """Its initials and its web domain, such as "uta" and "utexas", which people call it by."""
        words = re.findall(r"\w+", fold(self.name).replace("'", ""))
        initials = "".join(word[0] for word in words if word not in _SMALL_WORDS)
        domain = (urlsplit(self.link or "").hostname or "").split(".")[-2:-1]
        return list(dict.fromkeys([*domain, initials]))


@dataclass(frozen=True)
class Offering:
    """One major at one college."""

    college: College
    programmes: tuple[Programme, ...]  # most degrees first

    @property
    def degrees(self) -> int:
        return sum(programme.degrees for programme in self.programmes)

    @property
    def levels(self) -> list[Level]:
        awarded = {programme.level for programme in self.programmes}
        return [level for level in LEVEL_NAMES if level in awarded]

    @property
    def with_earnings(self) -> Programme | None:
        """The largest programme whose graduates' earnings are published."""
        return next((programme for programme in self.programmes if programme.earnings), None)


@dataclass(frozen=True)
class Listing:
    """Enough of a college to find it by name."""

    id: int
    name: str
    city: str
    state: str


def colleges_awarding(major: str, state: str) -> list[Offering]:
    """Those that award the most degrees in it come first. Unknown names give an empty list."""
    if state not in STATES:
        return []
    return list(_offerings_in(state).get(fold(major), ()))


def college_by_id(federal_id: int) -> College | None:
    listing = directory().get(federal_id)
    return _colleges_in(listing.state)[federal_id] if listing else None


def offerings_of(college: College) -> dict[str, Offering]:
    """The starter's majors that a college awards, by name."""
    by_major: dict[str, list[Programme]] = {}
    for programme in college.programmes:
        if programme.major:
            by_major.setdefault(programme.major, []).append(programme)
    return {major: Offering(college, tuple(found)) for major, found in by_major.items()}


def majors_by_code() -> dict[str, str | None]:
    """The starter's major that each programme code counts as."""
    return {code: entry["major"] for code, entry in _codes().items()}


@cache
def directory() -> dict[int, Listing]:
    """Every college, by federal id."""
    listings = (Listing(*row) for row in _read("directory"))
    return {listing.id: listing for listing in listings}


@cache
def _offerings_in(state: str) -> dict[str, list[Offering]]:
    by_major: dict[str, list[Offering]] = {}
    for college in _colleges_in(state).values():
        for major, offering in offerings_of(college).items():
            by_major.setdefault(fold(major), []).append(offering)
    for offerings in by_major.values():
        offerings.sort(key=lambda offering: (-offering.degrees, offering.college.name))
    return by_major


@cache
def _colleges_in(state: str) -> dict[int, College]:
    return {entry["id"]: _college(entry) for entry in _read(state)}


def _college(entry: dict[str, Any]) -> College:
    codes = _codes()
    programmes = tuple(
        Programme(cip, codes[cip]["title"], codes[cip]["major"], *figures)
        for cip, *figures in entry.pop("programmes")
    )
    return College(**entry, programmes=programmes)


@cache
def _codes() -> dict[str, Any]:
    return dict(_read("codes"))


def _read(name: str) -> Any:
    with ZipFile(Path(__file__).with_name("colleges.zip")) as archive:
        return json.loads(archive.read(f"{name}.json"))


def own_name(programme: Programme) -> str | None:
    """A name from its title, if its major's name would mislead."""
    return _TITLE_ENDING.sub("", programme.title) if supporting(programme) else None


def supporting(programme: Programme) -> Supporting | None:
    return next(
        (about for code, about in SUPPORTING.items() if programme.cip.startswith(code)), None
    )


def major_of_its_field(programme: Programme) -> str | None:
    """The major that most programmes of its federal field count as, if there is one."""
    field = programme.cip[:_FIELD]
    majors = [major for code, major in majors_by_code().items() if code.startswith(field)]
    major, count = Counter(majors).most_common(1)[0]
    return major if 2 * count > len(majors) else None


def programmes_called(name: str, college: College) -> list[Programme]:
    """Those of the one title that begins with the name, at its start or after a slash."""
    wanted = subject_words(name)

    def begins_so(title: str) -> bool:
        parts = title.split("/")
        endings = (subject_words(" ".join(parts[start:])) for start in range(len(parts)))
        return any(f"{ending} ".startswith(f"{wanted} ") for ending in endings)

    exact = [one for one in college.programmes if subject_words(one.title) == wanted]
    found = exact or [one for one in college.programmes if begins_so(one.title)]
    if len({one.title for one in found}) > 1:
        return []
    return [replace(one, broader=one.broader or _is_outnumbered(one, college)) for one in found]


def _is_outnumbered(programme: Programme, college: College) -> bool:
    """Pay is published for a whole field, which may be mostly other programmes."""
    in_field = sum(
        other.degrees
        for other in college.programmes
        if other.level == programme.level and other.cip[:_FIELD] == programme.cip[:_FIELD]
    )
    return 2 * programme.degrees < in_field
